#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "validation/finding.h"

namespace lt::cli {

int runAccept(const AcceptOptions& options) {
    if (std::error_code unreadable; !std::filesystem::is_regular_file(options.scene, unreadable))
        throw InputError{options.scene, "there is no such file; give the scene that has the finding"};
    if (options.reason.empty()) throw InputError{"--reason is empty; say why the finding may stay"};
    const AcceptRule rule{options.kind, options.node, options.area, options.reason};
    if (options.findings.empty() && rule.isEmpty())
        throw InputError{"accept needs a finding's ID, or a rule of --kind, --node and --area"};
    checkKind(rule);
    SideFile side = readSideFile(options.scene);
    for (const std::string& id : options.findings) side.accepted[id] = options.reason;
    if (!rule.isEmpty()) addAcceptRule(side, rule);
    writeSideFile(side);
    print(
        printable(fmt::format("{}: accepts {}", side.path.string(),
                              rule.isEmpty() ? fmt::format("{}", fmt::join(options.findings, ", ")) : describe(rule))) +
        "\n");
    return kClean;
}

}  // namespace lt::cli
