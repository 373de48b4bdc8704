#include "editor/open_level.h"

#include <fmt/format.h>

#include "editor/volume_repair.h"
#include "validation/leaks/leaks.h"

namespace lt {

OpenedLevel openLevel(const SceneFile& file, SideFile& side, InferScope scope, const Progress& progress) {
    auto scene = std::make_shared<Scene>(file.tagged(side));
    const uint64_t savedVolumeHash = hashVolumes(*scene);
    const bool isUntagged = scene->areas.empty();
    if (isUntagged && scope != InferScope::Nothing) {  // what names an area cannot hold until there are some
        for (PortalTag& portal : scene->portals) portal.joins.clear();
        for (Instance& instance : scene->instances) instance.forcedArea.clear();
    }
    Tracer tagged{resolveLevel(std::move(scene), progress)};
    if (scope == InferScope::Nothing) return {std::move(tagged)};

    Inference inference = inferVolumes(tagged, scope, progress);
    if (inference.volumes.empty() && !isUntagged) return {std::move(tagged)};
    const auto resolveWith = [&](const Json& volumes) {
        SideFile whole = side;
        whole.volumes.insert(whole.volumes.end(), volumes.begin(), volumes.end());
        Level level = resolveLevel(std::make_shared<Scene>(file.tagged(whole)), progress);
        level.savedVolumeHash = savedVolumeHash;
        level.hasUnsavedVolumes = true;
        return Tracer{std::move(level)};
    };
    // Inference checks its own work with the leak checks. After the first round it looks only where it has made
    // changes.
    constexpr int kRounds = 4;
    constexpr int kRoundsWithoutJoining = 1;
    Tracer tracer = resolveWith(inference.volumes);
    std::vector<Box> changed;
    for (int round = 0; round < kRounds && !inference.volumes.empty(); ++round) {
        const std::vector<Finding> faults = findVolumeFaults(tracer, changed, progress);
        changed = repairVolumes(inference, side.volumes.size(), tracer.level(), faults, round >= kRoundsWithoutJoining);
        if (changed.empty()) break;
        tracer = resolveWith(inference.volumes);
    }
    side.volumes.insert(side.volumes.end(), inference.volumes.begin(), inference.volumes.end());
    return {std::move(tracer), std::move(inference)};
}

std::string describe(const Inference& inference) {
    return fmt::format("inferred {} area{} and {} portal{}", inference.areas, inference.areas == 1 ? "" : "s",
                       inference.portals, inference.portals == 1 ? "" : "s");
}

}  // namespace lt
