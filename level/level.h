#pragma once

#include <array>
#include <functional>
#include <memory>

#include "base/progress.h"
#include "level/geometry.h"
#include "level/lights/daylight.h"
#include "level/lights/fittings.h"
#include "level/zoning/leaves.h"
#include "lsao/cells.h"

namespace lt {

struct AirBranches;
struct AirTrees;
struct Level;
struct Owners;
class VolumeShapes;
class ZoningChange;

struct OwnersOnDemand {
    std::mutex mutex;
    std::shared_ptr<const Owners> found;
};

/// Things that move as one and enclose air, such as a lift's cabin. They are a level of their own, which stays where
/// they are at rest, and all that asks about it is taken there.
struct MovingRoom {
    std::string name;
    int node = 0;  ///< one that moves with it
    std::shared_ptr<const Level> level;
    std::map<size_t, InstanceId> walls;  ///< from the scene's instances to its level's static ones
    std::vector<int> lampNodes;          ///< of the lamps inside it
    /// Its rooms and portals are numbered after the outer level's own, from these.
    uint firstArea = 0;
    uint firstPortal = 0;

    bool holdsLamp(int lampNode) const { return std::ranges::count(lampNodes, lampNode) > 0; }
};

/// A geometry with its zoning: which areas there are, what the portals join, and whose the air and each side of a
/// surface are. resolveLevel() makes it whole, and it does not change after that. An edit gives a new one.
struct Level {
    std::shared_ptr<const Scene> scene;
    std::shared_ptr<const Geometry> geometry;
    std::shared_ptr<const AreaMap> areas;
    std::shared_ptr<const VolumeShapes> shapes;  ///< what those were made from; null if they are a stored bake's
    /// The area of the air at each point, whatever the volumes and portals claim; or kHiddenAir, or kSolidAir.
    std::shared_ptr<const PlaneTree> air;
    std::shared_ptr<const AirBranches> airBranches;
    /// What that tree was made from, for ownersOf(). A level from the cache has none until they are asked for.
    std::shared_ptr<OwnersOnDemand> owners = std::make_shared<OwnersOnDemand>();
    std::vector<std::optional<float>> cellSizes;     ///< by area
    std::vector<bool> inferredAreas;                 ///< by area: no person drew any of its volumes
    std::vector<AreaId> volumeAreas;                 ///< by the scene's area volumes
    std::vector<std::optional<AreaId>> forcedAreas;  ///< by instance
    SharedTable<Sides> sides;                        ///< by surface
    SharedTable<Cut> cuts;
    size_t cutsOfEdits = 0;  ///< how many of them edits have added; those that these replace are still there
    SharedTable<Facet> portalFaces;
    /// From the level that it is an edit of, if it has kept that one's cuts.
    std::shared_ptr<const ZoningChange> change;
    std::vector<PlacedLamp> lamps;  ///< as they are at time 0
    std::optional<Sun> sun;         ///< likewise
    Fittings fittings;
    std::vector<Leaves> leaves;  ///< by door
    std::vector<MovingRoom> movingRooms;
    Box bounds;  ///< of the surfaces and portals
    /// Of the volumes in the user's files. Those inferred on opening are left out, so a bake outlives better inference.
    uint64_t savedVolumeHash = 0;
    bool hasUnsavedVolumes = false;
    std::vector<std::string> warnings;

    uint64_t surfaceHash() const { return geometry->hashFor(*scene); }
    /// hashScene() of its scene.
    uint64_t sceneHash() const;

    /// Nothing where the side faces hidden space.
    std::optional<Place> placeAt(SideCode code, vec3 point) const {
        code = SideCodes{cuts.data()}.codeAt(code, point);
        return code == kHiddenArea ? std::nullopt : std::optional{SideCodes::decode(code)};
    }

    /// `surface` is one of the geometry's.
    const Sides& sidesOf(const Surface& surface) const { return sides[&surface - geometry->surfaces.data()]; }
    /// With its sides.
    Facet facetAt(size_t index) const {
        Facet facet = geometry->facets[index];
        const Sides& own = sides[geometry->facetSurfaces[index]];
        facet.front = own[0];
        facet.back = own[1];
        return facet;
    }

    /// Whether inference made the portal, and no person has changed it since.
    bool isInferredPortal(PortalId portal) const { return areas->portals()[portal].isInferred; }
    /// For messages.
    const std::string& portalNode(PortalId portal) const {
        return portal < scene->portals.size() ? scene->portals[portal].volume.node : areas->portals()[portal].name;
    }

    /// Calls `visit` with triangles that cover one side of a surface, each in one place, but for its hidden parts.
    void forEachPatch(const Surface& surface, int side, const std::function<void(const Triangle&, Place)>& visit) const;
};

/// All that `info` needs to know of a scene's tags.
struct LevelSummary {
    std::shared_ptr<const AreaMap> areas;
    Box bounds;
    std::vector<std::string> warnings;
};
/// Much faster than resolving the level. Throws InputError for a name that no area has.
LevelSummary summariseLevel(std::shared_ptr<const Scene> scene);

/// The first step of resolving: a level with its geometry, areas and portals. It shares the `earlier` geometry if that
/// fits. With `stored`, it takes that bake's areas and portals, which may hold inferred ones besides the scene's own.
/// The `shapes` of a level with that geometry save time.
Level levelWithAreas(std::shared_ptr<const Scene> scene, std::shared_ptr<const Geometry> earlier = {},
                     std::shared_ptr<const AreaMap> stored = {}, const VolumeShapes* shapes = nullptr);

/// The second step. The areas get the tree without solids.
void setAir(Level& level, AirTrees air);

/// The level with another tagging of its file, if that differs only in its scene boxes. This takes next to no time.
std::optional<Level> withOtherSceneBoxes(const Level& level, std::shared_ptr<const Scene> scene);

}  // namespace lt
