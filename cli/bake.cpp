#include <fmt/core.h>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "cli/console.h"
#include "cli/inputs.h"
#include "lsao/bake_file.h"

namespace lt::cli {

int runBake(const Arguments& arguments) {
    const Settings settings = settingsFor(arguments.scene, arguments);
    const std::string ending = lowerCase(std::filesystem::path{arguments.output}.extension().string());
    if (ending == ".gltf" || ending == ".glb")
        throw InputError{arguments.output, "a bake is not a scene; give it a name that ends in .lsao"};

    const Tracer tracer{openLevel(arguments.scene, settings)};
    const BakeResult result = bakeAloud(tracer, settings.bake);
    const std::string bytes = encodeBake(result.bake);
    writeFileAtomically(arguments.output, bytes);
    print(fmt::format("{}: {} cells, {} bounces, {:.2f} s with the {} generator, {} kB\n", printable(arguments.output),
                      result.bake.layout->cellCount, result.bounces, result.seconds,
                      result.generator == GeneratorKind::Sweep ? "sweep" : "trace", (bytes.size() + 999) / 1000));
    return kClean;
}

}  // namespace lt::cli
