#include "assets/town/town.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/console.h"

namespace lt::cli {

int runTown(const Arguments& arguments) {
    if (lowerCase(std::filesystem::path{arguments.output}.extension().string()) != ".glb")
        throw InputError{arguments.output, "give a name that ends in .glb"};
    const town::Town made =
        town::build({arguments.townShare.value_or(1), arguments.seed, arguments.faults.value_or(0)});
    made.scene.write(arguments.output);
    print(fmt::format("{}: {} buildings\n", printable(arguments.output), made.buildings));
    for (const houses::Fault& fault : made.faults) {
        const vec3 at = fault.bounds.centre();
        print(fmt::format("  {} at {:.1f}, {:.1f}, {:.1f}\n", nameOf(fault.kind), at.x, at.y, at.z));
    }
    return kClean;
}

}  // namespace lt::cli
