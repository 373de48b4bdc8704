#include "pipeline/preview_level.h"

#include "base/error.h"
#include "level/lights/lamp_placing.h"

namespace lt {

Level previewLevel(const Scene& tagged) try {
    // These may name areas that are yet to be inferred.
    auto scene = std::make_shared<Scene>(tagged);
    scene->portals.clear();
    for (Instance& instance : scene->instances) instance.forcedArea.clear();
    const Level withAreas = levelWithAreas(scene);

    auto bare = std::make_shared<Scene>(*scene);
    bare->areas.clear();
    bare->sceneBoxes.clear();  // they expose for rooms that are dark
    bare->lamps.clear();
    Level level{.scene = std::move(bare),
                .geometry = withAreas.geometry,
                .areas = std::make_shared<AreaMap>(),
                .air = std::make_shared<PlaneTree>(),
                .cellSizes = {std::nullopt},
                .inferredAreas = {false},
                .forcedAreas = withAreas.forcedAreas,
                .sides = SharedList{Table<Sides>(withAreas.geometry->surfaces.size(), Sides{})},
                .bounds = withAreas.bounds};
    placeLamps(level);
    return level;
} catch (const std::bad_alloc&) {
    throwOutOfMemory(MemoryUse::Triangles);
}

}  // namespace lt
