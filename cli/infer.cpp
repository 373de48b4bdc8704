#include <fmt/format.h>

#include "base/text.h"
#include "cli/console.h"
#include "cli/inputs.h"
#include "editor/open_level.h"
#include "render/playback/area_looks.h"
#include "scene/gltf/export.h"

namespace lt::cli {

int runInfer(const InferOptions& options) {
    Settings settings = settingsFor(options.scene, options);
    checkExportPath(options.scene, options.output, options.overwrite);
    const Progress progress = progressLine();
    const SceneFile file{options.scene, settings.scene};
    SideFile side = readSideFile(options.scene);

    const OpenedLevel opened = lt::openLevel(file, side, InferScope::Everything, progress);
    const Level& level = *opened.level;
    const Tracer& tracer = opened.tracer;
    for (const std::string& warning : level.warnings) warn(options.scene + ": " + warning);

    // A look needs only each area's median, which few lines give, and in a large level coarse cells.
    constexpr float kMaxFaces = 25000;
    float surface = 0;
    for (const Facet& facet : level.facets) surface += triangleOf(facet).area();
    settings.bake.cellSize =
        std::clamp(std::sqrt(surface / kMaxFaces), settings.bake.cellSize == kAuto ? 1 : settings.bake.cellSize, 8.0f);
    if (settings.bake.lines == kAuto) settings.bake.lines = 128;
    settings.bake.visAreas = true;
    std::vector<NewVolume> boxes;
    if (!level.areas->parts().empty())
        boxes = inferSceneBoxes(level, bakeWithProgress(level, tracer, settings.bake).bake);
    const Inference inference = opened.inference.value_or(Inference{});
    addVolumes(side, *level.scene, inference.volumes);
    addVolumes(side, *level.scene, boxes);

    exportScene(options.scene, settings.scene, side, options.output,
                options.named ? TagStyle::Names : TagStyle::Extensions);
    print(fmt::format("{}: {}, with {} scene box{}\n", printable(options.output), describe(inference), boxes.size(),
                      boxes.size() == 1 ? "" : "es"));
    return kClean;
}

}  // namespace lt::cli
