#include "base/text.h"
#include "cli/console.h"
#include "cli/inputs.h"
#include "engines/engine_export.h"

namespace lt::cli {

int runExport(const ExportOptions& options) {
    Settings settings = settingsFor(options.scene, options);
    const ExportTarget target{options.engine == "godot" ? Engine::Godot : Engine::Three, options.output, options.name,
                              options.inPlace};
    const SceneFile file{options.scene, settings.scene};
    checkExportTarget(target, file);
    const OpenedLevel opened = openLevel(file, settings, options.bake);
    const Level& level = *opened.level;
    // As in the viewer, since a room with no exposure of its own would be too dark to walk through.
    settings = settingsFor(options.scene, options, {.render = {.areaLooks = level.scene->sceneBoxes.empty()}});
    const Bake bake = bakeFor(opened, settings, options.bake, LayerChoice::All);
    const ExportResult result =
        exportForEngine(target, file, level, opened.tracer, bake, settings.render, progressLine());
    for (const std::string& warning : result.warnings) warn(warning);
    print(printable(result.opens.string()) + "\n");
    if (target.inPlace) return kClean;
    if (target.engine == Engine::Godot)
        say(result.hasStarter ? "Open it in Godot 4.6." : "Give that folder to a LighttightLevel node.");
    else
        say(result.hasStarter ? "To see it, run 'npm start' in its folder."
                              : "Give that folder to LighttightLevel.load.");
    return kClean;
}

}  // namespace lt::cli
