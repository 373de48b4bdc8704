#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "scene/tags/side_file.h"

namespace lt::cli {

int runAccept(const AcceptOptions& options) {
    if (std::error_code unreadable; !std::filesystem::is_regular_file(options.scene, unreadable))
        throw InputError{options.scene, "there is no such file; give the scene that has the finding"};
    if (options.reason.empty()) throw InputError{"--reason is empty; say why the finding may stay"};
    SideFile side = readSideFile(options.scene);
    side.accepted[options.finding] = options.reason;
    writeSideFile(side);
    print(printable(fmt::format("{}: accepts {}", side.path.string(), options.finding)) + "\n");
    return kClean;
}

}  // namespace lt::cli
