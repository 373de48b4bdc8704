#include "editor/open_level.h"

#include <fmt/format.h>

#include "editor/volume_repair.h"
#include "scene/scene_hash.h"
#include "validation/leaks/leaks.h"

namespace lt {

OpenedLevel openLevel(const SceneFile& file, const SideFile& side, InferScope scope, const Progress& progress) {
    return openLevel(file.tagged(side), side, scope, progress);
}

OpenedLevel openLevel(const Scene& tagged, const SideFile& side, InferScope scope, const Progress& progress) {
    auto scene = std::make_shared<Scene>(tagged);
    if (tagged.areas.empty() && scope != InferScope::Nothing) {  // what names an area cannot hold until there are some
        for (PortalTag& portal : scene->portals) portal.joins.clear();
        for (Instance& instance : scene->instances) instance.forcedArea.clear();
    }
    OpenedLevel opened{resolveLevel(std::move(scene), progress)};
    if (scope == InferScope::Nothing) return opened;
    Inference inference = inferVolumes(*opened.level, opened.tracer, scope, progress);
    if (inference.volumes.empty() && !tagged.areas.empty()) return opened;

    const auto resolveAgain = [&] {
        auto whole = std::make_shared<Scene>(tagged);
        addVolumes(*whole, inference.volumes, side.volumes.size());
        opened = OpenedLevel{resolveLevel(std::move(whole), progress, hashVolumes(tagged))};
    };
    // Inference checks its own work with the leak checks. After the first round it looks only where it has made
    // changes.
    constexpr int kRounds = 4;
    constexpr int kRoundsWithoutJoining = 1;
    resolveAgain();
    std::vector<Box> changed;
    for (int round = 0; round < kRounds && !inference.volumes.empty(); ++round) {
        const std::vector<Finding> faults = findVolumeFaults(*opened.level, opened.tracer, changed, progress);
        changed = repairVolumes(inference, side.volumes.size(), *opened.level, faults, round >= kRoundsWithoutJoining);
        if (changed.empty()) break;
        resolveAgain();
    }
    opened.inference = std::move(inference);
    return opened;
}

std::string describe(const Inference& inference) {
    return fmt::format("inferred {} area{} and {} portal{}", inference.areas, inference.areas == 1 ? "" : "s",
                       inference.portals, inference.portals == 1 ? "" : "s");
}

}  // namespace lt
