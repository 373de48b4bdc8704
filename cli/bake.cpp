#include <fmt/core.h>

#include "base/files.h"
#include "base/text.h"
#include "cli/console.h"
#include "cli/inputs.h"
#include "lsao/bake_file.h"

namespace lt::cli {

int runBake(const BakeOptions& options) {
    const Settings settings = settingsFor(options.scene, options);
    checkExtension(options.output, "a bake, whose name ends in .lsao");
    const OpenedLevel opened = [&] {
        const SceneFile file{options.scene, settings.scene};
        protectInputs(options.output, file, options);
        return openLevel(file, settings);
    }();
    const Level& level = *opened.level;
    const Tracer& tracer = opened.tracer;
    BakeResult result = bakeWithProgress(level, tracer, settings.bake);
    std::string layers;
    for (const auto& [name, seconds] : bakeColorWithProgress(result.bake, level, tracer, settings).layerSeconds)
        layers += fmt::format(", {:.2f} s for {}", seconds, name);
    const std::string bytes = encodeBake(result.bake);
    writeFileAtomically(options.output, bytes);
    print(fmt::format("{}: {} cells, {} bounces, {:.2f} s with the {} generator{}, {} kB\n", printable(options.output),
                      result.bake.layout->cellCount, result.bounces, result.seconds,
                      result.generator == GeneratorKind::Sweep ? "sweep" : "trace", layers,
                      (bytes.size() + 999) / 1000));
    return kClean;
}

}  // namespace lt::cli
