#include "assets/town/town.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "cli/commands/commands.h"
#include "cli/console.h"

namespace lt::cli {

int runTown(const TownOptions& options) {
    if (lowerCase(std::filesystem::path{options.output}.extension().string()) != ".glb")
        throw InputError{options.output, "give a name that ends in .glb"};
    const town::Town made = town::build(
        {options.town.fraction.value_or(1), options.town.seed, options.town.faults.value_or(0), options.town.doors});
    made.scene.write(options.output);
    print(fmt::format("{}: {} buildings\n", printable(options.output), made.buildings));
    for (const houses::Fault& fault : made.faults) {
        const vec3 at = fault.bounds.centre();
        print(fmt::format("  {} at {:.1f}, {:.1f}, {:.1f}\n", nameOf(fault.kind), at.x, at.y, at.z));
    }
    return kClean;
}

}  // namespace lt::cli
