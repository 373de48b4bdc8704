#include "pipeline/resolve_level.h"

#include "air/kept_owners.h"
#include "air/owner_trees.h"
#include "base/error.h"
#include "level/lights/lamp_placing.h"
#include "level/zoning/moving_rooms.h"
#include "level/zoning/sides.h"
#include "level/zoning/zoning_change.h"
#include "pipeline/infer_level.h"
#include "pipeline/packed_zoning.h"

namespace lt {
namespace {

std::vector<MovingRoom> resolveMovingRooms(const Level& level) {
    std::vector<MovingRoom> rooms;
    size_t areas = level.areas->names().size();
    size_t portals = level.areas->portals().size();
    for (auto& [room, scene] : findMovingGroups(*level.scene)) {
        room.level = inferAndResolve(scene, {}, InferScope::NewRooms, {}, {}).level;
        const AreaMap& map = *room.level->areas;
        if (map.names().size() == 1 || areas + map.names().size() > kMaxAreas ||
            portals + map.portals().size() > kMaxPortals)
            continue;
        room.firstArea = uint(std::exchange(areas, areas + map.names().size() - 1));
        room.firstPortal = uint(std::exchange(portals, portals + map.portals().size()));
        for (const PlacedLamp& lamp : room.level->lamps)
            if (lamp.area != AreaId::Exterior) room.lampNodes.push_back(scene.lamps[lamp.index].node);
        rooms.push_back(std::move(room));
    }
    return rooms;
}

/// In place of setAir(), for areas that claim the same air as the earlier level's.
void keepAir(Level& level, const Level& earlier) {
    const auto map = std::make_shared<AreaMap>(*level.areas);
    for (size_t i = 0; i < map->portals().size(); ++i)
        if (map->portals()[i].isInferred && map->portals()[i].back != earlier.areas->portals()[i].back)
            map->reverse(PortalId(i));
    map->shareAirOf(*earlier.areas);
    level.areas = map;
    level.air = earlier.air;
    // Its areas may have other names, so these must not pass for the earlier level's.
    level.airBranches =
        std::make_shared<AirBranches>(AirBranches{earlier.airBranches->axes, earlier.airBranches->list});
    level.owners = earlier.owners;
}

}  // namespace

Level resolveLevel(std::shared_ptr<const Scene> scene, const Progress& progress, Known known) try {
    report(progress, kFindingAreas, 0);
    if (known.earlier && known.earlier->geometry == known.geometry) known.shapes = known.earlier->shapes;
    Level level =
        levelWithAreas(std::move(scene), std::move(known.geometry), std::move(known.areas), known.shapes.get());
    if (known.zoning.empty() || !unpackZoning(level, known.zoning)) {
        const Level* earlier = known.earlier && known.earlier->geometry == level.geometry ? known.earlier : nullptr;
        if (earlier && claimSameAir(*earlier->areas, *level.areas)) {
            keepAir(level, *earlier);
        } else {
            const AirMap& map = airMapOf(*level.geometry, progress);
            level.owners->found = std::move(known.owners);
            if (earlier)
                level.owners->found =
                    std::make_shared<Owners>(ownersAfterEdit(map, *level.areas, ownersOf(*earlier), *earlier->areas));
            ownersOf(level, partOf(progress, 0.1f, 0.6f));
            setAir(level, ownerTrees(level, earlier));
        }
        report(progress, kFindingAreas, 0.6f);
        classifySides(level, earlier);
    }
    level.movingRooms = resolveMovingRooms(level);
    placeLamps(level);
    return level;
} catch (const std::bad_alloc&) {
    throwOutOfMemory(MemoryUse::Triangles);
}

}  // namespace lt
