#include <fmt/format.h>

#include "base/text.h"
#include "cli/console.h"
#include "cli/inputs.h"
#include "pipeline/open_level.h"
#include "render/playback/area_looks.h"
#include "scene/gltf/export.h"

namespace lt::cli {

std::string inferInto(SideFile& side, const SceneFile& file, Settings settings) {
    const Scene tagged = tagScene(file, side);
    const OpenedLevel opened =
        lt::openLevel(tagged, side, InferScope::Everything, progressLine(), {Cache{settings.cache}, file, side});
    const Level& level = *opened.level;
    const Tracer& tracer = opened.tracer;
    announce(level, {}, tagged.warnings.size());

    // A look needs only each area's median, which few lines give, and in a large level coarse cells.
    constexpr float kMaxFaces = 25000;
    constexpr int kMaxAreaCells = 4000;
    float surface = 0;
    for (const Facet& facet : level.geometry->facets) surface += triangleOf(facet).area();
    settings.bake.cellSize =
        std::clamp(std::sqrt(surface / kMaxFaces), settings.bake.cellSize == kAuto ? 1 : settings.bake.cellSize, 8.0f);
    if (settings.bake.maxAreaCells == 0) settings.bake.maxAreaCells = kMaxAreaCells;
    if (settings.bake.lines == kAuto) settings.bake.lines = 128;
    settings.bake.visAreas = true;
    std::vector<NewVolume> boxes;
    if (!level.areas->parts().empty())
        boxes = inferSceneBoxes(level, tracer, bakeFor(opened, settings, {}, LayerChoice::All), settings.render);
    const Inference inference = opened.inference.value_or(Inference{});
    addVolumes(side, *level.scene, inference.volumes);
    addVolumes(side, *level.scene, boxes);
    return fmt::format("{}, with {} scene box{}", describe(inference), boxes.size(), boxes.size() == 1 ? "" : "es");
}

int runInfer(const InferOptions& options) {
    const Settings settings = settingsFor(options.scene, options);
    const SceneFile file{options.scene, settings.scene};
    checkExportPath(file, options.output, options.overwrite);
    SideFile side = readSideFile(options.scene);
    const std::string summary = inferInto(side, file, settings);
    for (const std::string& warning :
         exportScene(file, side, options.output, options.named ? TagStyle::Names : TagStyle::Extensions))
        warn(warning);
    print(fmt::format("{}: {}\n", printable(options.output), summary));
    return kClean;
}

}  // namespace lt::cli
