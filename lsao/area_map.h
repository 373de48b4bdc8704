#pragma once

#include <string>
#include <vector>

#include "geometry/box_tree.h"
#include "geometry/plane_tree.h"
#include "geometry/polyhedron.h"
#include "lsao/fences.h"

namespace lt {

/// Local to one level and its bake; across files, areas go by name.
enum class AreaId : uint16_t { Exterior = 0 };

/// An index into AreaMap::portals().
enum PortalId : uint16_t {};
constexpr PortalId kNoPortal{0xffff};
constexpr size_t kMaxAreas = 0xfff0;
constexpr size_t kMaxPortals = 0x7ff0;

/// In a tree of the air, in place of an area.
constexpr int kSolidAir = 0xfffd;
constexpr int kHiddenAir = 0xfffe;

/// How far a volume reaches past its faces for air of its own, and how far back it yields air beyond a wall.
constexpr float kGrowth = 0.1f;

/// How far in front of a surface its air is looked for.
constexpr float kLift = 0.002f;

/// One closed part of an area's volumes.
struct AreaPart {
    AreaId area;
    Polyhedron shape;
    /// Inference made it. It only names a room, whose air is the area's wherever the shape ends.
    bool isHandle = false;

    /// The bounds of all that it can claim.
    Box reach() const { return shape.bounds().grown(2 * kGrowth); }
};

struct Portal {
    std::string name;
    AreaId back = AreaId::Exterior;   ///< on the frame's -z side
    AreaId front = AreaId::Exterior;  ///< on its +z side; the same as `back` if the portal joins nothing
    bool open = true;                 ///< a door is baked open
    std::vector<Polyhedron> parts;
    /// The box round the parts. Its z axis runs through the opening.
    mat3 axes{1};
    vec3 centre{0};
    vec3 halfSize{0};
    /// The range of z that the wall, or a door leaf, takes up. The two areas meet in its middle.
    vec2 throat{0};
    /// If it is a door, how open it is at first, from 0 to 1.
    std::optional<float> firstOpening;
    /// Inference made it. It leaves alone any third area's air that it holds.
    bool isInferred = false;

    bool joinsAreas() const { return back != front; }
    bool passesLight() const { return open && joinsAreas(); }
    bool isOpenAtFirst() const { return open && firstOpening != 0.0f; }
    bool contains(vec3 point) const;
    Box bounds() const;
    vec3 toLocal(vec3 point) const { return (point - centre) * axes; }
    vec3 toWorld(vec3 local) const { return centre + axes * local; }
    float middle() const { return (throat.x + throat.y) / 2; }
};

/// Whose cells a point reads.
struct Place {
    AreaId area = AreaId::Exterior;
    PortalId portal = kNoPortal;  ///< set in a doorway, where the two areas' cells are blended
    bool isHidden = false;        ///< it is in hidden space, which is dark; `area` is then the exterior

    bool operator==(const Place&) const = default;
};

/// Which area each point of space belongs to. It needs no scene. Portals and drawn volumes have the first say, and a
/// tree of the air has the rest. Its fences are the level's triangles that stand near a drawn volume's faces or in a
/// portal.
class AreaMap {
public:
    /// The strength of an area's hold on a point, weakest first.
    enum class Hold {
        None,
        Drawn,    ///< in the volume, but cut off from its inside
        Trapped,  ///< near the volume, cut off from it and from the outside too: behind a wardrobe
        Reached,  ///< outside the volume, which grows to it
        Inside,
    };
    struct Claim {
        Place place;
        Hold hold = Hold::None;
        std::optional<PortalId> inferredPortal;  ///< if that is what claims the point
    };

    AreaMap() = default;
    /// It has no tree of the air yet. A map that is much `like` it saves time, and changes nothing.
    AreaMap(std::vector<std::string> areaNames, std::vector<AreaPart> parts, std::vector<Portal> portals, Fences fences,
            const AreaMap* like = nullptr);

    void setAir(PlaneTree air) { air_ = std::make_shared<const PlaneTree>(std::move(air)); }
    void shareAirOf(const AreaMap& other) { air_ = other.air_; }
    /// Swaps the areas at a portal's two ends.
    void reverse(PortalId portal) { std::swap(portals_[portal].back, portals_[portal].front); }

    /// By AreaId, so "exterior" comes first.
    const std::vector<std::string>& names() const { return names_; }
    const std::string& name(AreaId area) const { return names_[size_t(area)]; }
    const std::vector<AreaPart>& parts() const { return parts_; }
    const std::vector<Portal>& portals() const { return portals_; }
    /// The portals that are doors, in rising order. A door's number is its index here.
    const std::vector<PortalId>& doors() const { return doors_; }
    std::optional<uint16_t> doorOf(PortalId portal) const;
    const Portal& portalOf(size_t door) const { return portals_[doors_[door]]; }
    /// By door.
    std::vector<float> firstOpenings() const;
    const Fences& fences() const { return fences_; }
    /// It gives the area of the air at a point, or kHiddenAir. In a solid it may give any.
    const PlaneTree& air() const { return *air_; }
    /// Over the parts' reach.
    const BoxTree& partTree() const { return partTree_; }
    const BoxTree& portalTree() const { return portalTree_; }

    /// Whether a drawn volume could claim a point of the box.
    bool isNearDrawn(const Box& box) const {
        return partTree_.any(box, [&](uint part) { return !parts_[part].isHandle; });
    }
    /// What the portals and the drawn volumes say.
    Claim claimAt(vec3 point) const;
    /// The place of a point with that claim, to which a tree of the air gives `number`.
    Place placeOf(const Claim& claim, int number) const;
    Place placeAt(vec3 point) const { return placeOf(claimAt(point), air_->at(point)); }
    /// The place of a surface: that of the air in front of it.
    Place placeBefore(vec3 point, vec3 normal) const { return placeAt(point + normal * kLift); }

    /// A portal that holds the point and joins two areas, or kNoPortal.
    PortalId portalAt(vec3 point) const;

    bool encloses(const AreaPart& outer, const AreaPart& inner) const;

    /// The first portal whose boundary the segment crosses, and at what fraction of its length.
    std::optional<std::pair<PortalId, float>> firstPortalOn(const Segment& segment, bool mustJoinAreas) const;

    /// Whether the segment crosses neither a fence nor a portal's boundary.
    bool isClear(vec3 from, vec3 to) const;

private:
    Claim claimInPortal(PortalId index, vec3 point) const;
    Hold holdOf(const AreaPart& part, vec3 point, float height) const;

    std::vector<std::string> names_{"exterior"};
    std::vector<AreaPart> parts_;
    std::vector<Portal> portals_;
    std::vector<PortalId> doors_;
    Fences fences_;
    std::shared_ptr<const PlaneTree> air_ = std::make_shared<const PlaneTree>();
    BoxTree partTree_;
    BoxTree portalTree_;
};

}  // namespace lt
