#pragma once

#include "level/level.h"
#include "scene/tags/volume_edits.h"

namespace lt {

/// The volumes of an area, the largest first.
std::vector<size_t> volumesOf(const Level& level, AreaId area);
std::vector<Polyhedron> partsOf(const Level& level, AreaId area);
/// The area that one of its volumes stands for, if the scene still has that.
std::optional<AreaId> areaOf(const Level& level, const VolumeRef& volume);

/// An upright edge of a volume, by which its footprint is changed.
struct FootprintCorner {
    Segment edge;        ///< from the floor up
    bool isNew = false;  ///< it is the middle of a wall, and becomes a corner when it is moved
};
std::vector<FootprintCorner> footprintCornersOf(const Volume& volume);

/// Edits areas as whole rooms, however many volumes they take, and keeps the portals and nodes that name them right.
/// An area is given by any of its volumes. Each edit throws InputError if it cannot be done.
class LevelEditor : public VolumeEditor {
public:
    LevelEditor(const Level& level, SideFile& side) : VolumeEditor{*level.scene, side}, level_{level} {}

    /// These three take a volume of any kind.
    void setWholeKeys(const VolumeRef& ref, const Json& keys);
    VolumeRef rename(const VolumeRef& ref, const std::string& name);
    void removeWhole(const VolumeRef& ref);
    /// Removes the areas and their inferred portals, to leave their air for inference.
    void removeForInference(const std::vector<VolumeRef>& areas);

    /// Makes one area of them and of the portals between them. It has the name of the first.
    VolumeRef merge(const std::vector<VolumeRef>& areas);
    /// What lies above the plane becomes a new area, a portal covers the cut, and each portal that the plane runs
    /// across becomes two. Gives the area under it.
    VolumeRef split(const VolumeRef& area, vec4 plane);
    /// The corner keeps its height.
    VolumeRef moveCorner(const VolumeRef& ref, const FootprintCorner& corner, vec3 to);
    /// In the shape of the area.
    VolumeRef addSceneBox(AreaId area, const Look& look);

    /// Whether an area has been removed, and its air left with none.
    bool hasEmptiedRoom() const { return hasEmptiedRoom_; }

private:
    /// The name that an area is to have near a point; empty if it goes.
    using NameAt = std::function<std::string(AreaId, vec3)>;

    AreaId existingArea(const VolumeRef& ref) const;
    VolumeRef refToArea(size_t volume) const { return refTo(*level_.scene, VolumeKind::Area, volume); }
    /// As its volumes have it, without the number that tells namesakes apart.
    std::string drawnName(AreaId area) const;
    /// Brings the portals' `joins` and the nodes' `visArea` into line with the new names of the `changed` areas.
    void retarget(const std::vector<AreaId>& changed, const NameAt& nameAt);
    /// Cuts each portal of the area that the plane runs across. Its halves join the areas of those `names`, the one
    /// under the plane first.
    void splitPortals(AreaId area, vec4 plane, const std::vector<std::string>& names);

    const Level& level_;
    bool hasEmptiedRoom_ = false;
};

}  // namespace lt
