#include <fmt/core.h>

#include "air/owners.h"
#include "base/error.h"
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
    forgetAir(*opened.level);
    std::string summary;
    const Bake bake = bakeFor(opened, settings, {}, LayerChoice::All, &summary);
    std::string bytes;
    try {
        bytes = encodeBake(bake);
    } catch (const BakeFileError& error) {
        throw InputError{options.output, error.what()};
    }
    writeFileAtomically(options.output, bytes);
    print(fmt::format("{}: {} cells, {}, {} kB\n", printable(options.output), bake.layout->cellCount, summary,
                      (bytes.size() + 999) / 1000));
    return kClean;
}

}  // namespace lt::cli
