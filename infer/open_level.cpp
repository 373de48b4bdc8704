#include "infer/open_level.h"

#include <fmt/format.h>

namespace lt {

OpenedLevel openLevel(const SceneFile& file, SideFile& side, bool infers, const Progress& progress) {
    const auto resolve = [&] { return resolveLevel(std::make_shared<Scene>(file.tagged(side)), progress); };
    auto scene = std::make_shared<Scene>(file.tagged(side));
    if (!infers || !scene->areas.empty()) return {resolveLevel(std::move(scene), progress)};

    // What names an area cannot hold until there are some.
    for (PortalTag& portal : scene->portals) portal.joins.clear();
    for (Instance& instance : scene->instances) instance.forcedArea.clear();
    Inference inference = inferVolumes(resolveLevel(std::move(scene), progress), progress);
    side.volumes.insert(side.volumes.end(), inference.volumes.begin(), inference.volumes.end());
    return {resolve(), std::move(inference)};
}

std::string describe(const Inference& inference) {
    return fmt::format("inferred {} area{} and {} portal{}", inference.areas, inference.areas == 1 ? "" : "s",
                       inference.portals, inference.portals == 1 ? "" : "s");
}

}  // namespace lt
