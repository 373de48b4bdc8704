#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "scene/tags/side_file.h"

namespace lt::cli {

int runAccept(const Arguments& arguments) {
    if (std::error_code unreadable; !std::filesystem::is_regular_file(arguments.scene, unreadable))
        throw InputError{arguments.scene, "there is no such file; give the scene that has the finding"};
    if (arguments.reason.empty()) throw InputError{"--reason is empty; say why the finding may stay"};
    SideFile side = readSideFile(arguments.scene);
    side.accepted[arguments.finding] = arguments.reason;
    writeSideFile(side);
    print(printable(fmt::format("{}: accepts {}", side.path.string(), arguments.finding)) + "\n");
    return kClean;
}

}  // namespace lt::cli
