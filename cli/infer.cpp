#include <fmt/format.h>

#include "base/text.h"
#include "cli/console.h"
#include "cli/inputs.h"
#include "editor/open_level.h"
#include "render/playback/area_looks.h"
#include "scene/gltf/export.h"

namespace lt::cli {

int runInfer(const Arguments& arguments) {
    Settings settings = settingsFor(arguments.scene, arguments);
    checkExportPath(arguments.scene, arguments.output, arguments.overwrite);
    const Progress progress = progressLine();
    const SceneFile file{arguments.scene, settings.scene};
    SideFile side = readSideFile(arguments.scene);

    const OpenedLevel opened = lt::openLevel(file, side, InferScope::Everything, progress);
    const Tracer& tracer = opened.tracer;
    const Level& level = tracer.level();
    for (const std::string& warning : level.warnings) warn(arguments.scene + ": " + warning);

    // A look needs only each area's median, which few lines give, and in a large level coarse cells.
    constexpr float kMostFaces = 25000;
    float surface = 0;
    for (const Facet& facet : level.facets) surface += triangleOf(facet).area();
    settings.bake.cellSize =
        std::clamp(std::sqrt(surface / kMostFaces), settings.bake.cellSize == kAuto ? 1 : settings.bake.cellSize, 8.0f);
    if (settings.bake.lines == kAuto) settings.bake.lines = 128;
    settings.bake.visAreas = true;
    const Json boxes = tracer.level().areas->parts().empty()
                           ? Json::array()
                           : inferSceneBoxes(tracer.level(), bakeAloud(tracer, settings.bake).bake);
    side.volumes.insert(side.volumes.end(), boxes.begin(), boxes.end());

    exportScene(arguments.scene, settings.scene, side, arguments.output,
                arguments.named ? TagStyle::Names : TagStyle::Extensions);
    print(fmt::format("{}: {}, with {} scene box{}\n", printable(arguments.output),
                      describe(opened.inference.value_or(Inference{})), boxes.size(), boxes.size() == 1 ? "" : "es"));
    return kClean;
}

}  // namespace lt::cli
