#include <fmt/format.h>

#include "base/text.h"
#include "cli/console.h"
#include "cli/inputs.h"
#include "infer/open_level.h"
#include "render/playback/area_looks.h"
#include "scene/gltf/export.h"

namespace lt::cli {

int runInfer(const Arguments& arguments) {
    Settings settings = settingsFor(arguments.scene, arguments);
    checkExportPath(arguments.scene, arguments.output, arguments.overwrite);
    const Progress progress = progressLine();
    const SceneFile file{arguments.scene, settings.scene};
    SideFile side = readSideFile(arguments.scene);
    const auto add = [&](const Json& volumes) {
        side.volumes.insert(side.volumes.end(), volumes.begin(), volumes.end());
    };

    auto [level, inference] = lt::openLevel(file, side, true, progress);
    const Inference found = inference ? std::move(*inference) : inferVolumes(level, progress);
    if (!inference && !found.volumes.empty()) {
        add(found.volumes);
        level = lt::openLevel(file, side, false, progress).level;
    }
    for (const std::string& warning : level.warnings) warn(arguments.scene + ": " + warning);

    // A look needs only each area's median, which few lines give, and in a large level coarse cells.
    constexpr float kMostFaces = 25000;
    float surface = 0;
    for (const Facet& facet : level.facets) surface += triangleOf(facet).area();
    settings.bake.cellSize = std::clamp(std::sqrt(surface / kMostFaces), settings.bake.cellSize, 8.0f);
    if (settings.bake.lines == kAuto) settings.bake.lines = 128;
    settings.bake.visAreas = true;
    const Tracer tracer{std::move(level)};
    const Json boxes = tracer.level().areas->parts().empty()
                           ? Json::array()
                           : inferSceneBoxes(tracer.level(), bakeAloud(tracer, settings.bake).bake);
    add(boxes);

    exportScene(arguments.scene, settings.scene, side, arguments.output,
                arguments.named ? TagStyle::Names : TagStyle::Extensions);
    print(fmt::format("{}: {}, with {} scene box{}\n", printable(arguments.output), describe(found), boxes.size(),
                      boxes.size() == 1 ? "" : "es"));
    return kClean;
}

}  // namespace lt::cli
