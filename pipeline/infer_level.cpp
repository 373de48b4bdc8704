#include "pipeline/infer_level.h"

#include "air/owners.h"
#include "base/error.h"
#include "scene/scene_hash.h"

namespace lt {

OpenedLevel resolveWith(const Scene& tagged, const SideFile& side, InferScope scope, Inference inference, Known known,
                        const Progress& progress) {
    auto scene = std::make_shared<Scene>(tagged);
    if (scope == InferScope::Nothing || (inference.volumes.empty() && !tagged.areas.empty()))
        return OpenedLevel{resolveLevel(std::move(scene), progress, std::move(known))};
    addVolumes(*scene, inference.volumes, side.volumes.size());
    Level level = resolveLevel(std::move(scene), progress, std::move(known));
    level.savedVolumeHash = hashVolumes(tagged);
    level.hasUnsavedVolumes = true;
    OpenedLevel opened{std::move(level)};
    opened.inference = std::move(inference);
    return opened;
}

OpenedLevel inferAndResolve(const Scene& tagged, const SideFile& side, InferScope scope, const Progress& progress,
                            std::shared_ptr<const Geometry> geometry) try {
    if (scope == InferScope::Nothing) return resolveWith(tagged, side, scope, {}, {std::move(geometry)}, progress);
    auto scene = std::make_shared<Scene>(tagged);
    if (tagged.areas.empty()) {  // what names an area cannot hold until there are some
        for (PortalTag& portal : scene->portals) portal.joins.clear();
        for (Instance& instance : scene->instances) instance.forcedArea.clear();
    }
    report(progress, kFindingAreas, 0);
    const Level asTagged = levelWithAreas(std::move(scene), std::move(geometry));
    auto owners = std::make_shared<const Owners>(
        findOwners(airMapOf(*asTagged.geometry, progress), *asTagged.areas, true, progress));
    Inference inference = inferVolumes(asTagged, *owners, scope, progress);
    if (tagged.areas.empty() || !owners->newRooms.empty() || !inference.volumes.empty()) owners.reset();
    return resolveWith(tagged, side, scope, std::move(inference),
                       {.geometry = asTagged.geometry, .shapes = asTagged.shapes, .owners = owners}, progress);
} catch (const std::bad_alloc&) {
    throwOutOfMemory(MemoryUse::Triangles);
}

}  // namespace lt
