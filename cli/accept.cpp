#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"
#include "cli/check_scene.h"
#include "cli/console.h"
#include "cli/inputs.h"
#include "validation/known/accepted.h"

namespace lt::cli {
namespace {

Json findingsInReport(const AcceptOptions& options) {
    std::error_code unreadable;
    const std::filesystem::path file = std::filesystem::is_directory(options.report, unreadable)
                                           ? reportFiles(options.report)[0]
                                           : std::filesystem::path{options.report};
    const Json report = readJsonFile(file);
    checkReport(report, file);
    Json own = Json::array();
    for (const Json& finding : report["findings"]) {
        const Json scene = finding.is_object() ? finding.value("scene", Json{}) : Json{};
        if (scene.is_string() && std::filesystem::path{scene.get<std::string>()}.filename() ==
                                     std::filesystem::path{options.scene}.filename())
            own.push_back(finding);
    }
    return own;
}

/// Runs the checks that the IDs are from, as their findings' places and sizes are to be recorded.
Json findingsInScene(const AcceptOptions& options) {
    std::set<std::string> checks;
    for (const std::string& id : options.findings)
        checks.insert(isLeak(kindOfId(id).value_or(FindingKind::Crack)) ? "leaks" : "timing");
    ValidateOptions validate{static_cast<const CommonOptions&>(options)};
    validate.checks = fmt::format("{}", fmt::join(checks, ","));
    Report report{{{options.scene}}};
    try {
        checkScene(report.scenes[0], validate);
    } catch (const InputError& error) {
        warn(error.what());
    } catch (const MachineError& error) {
        warn(error.what());
    }
    return reportJson(report)["findings"];
}

}  // namespace

int runAccept(const AcceptOptions& options) {
    if (std::error_code unreadable; !std::filesystem::is_regular_file(options.scene, unreadable))
        throw InputError{options.scene, "there is no such file; give the scene that has the finding"};
    if (options.reason.empty()) throw InputError{"--reason is empty; say why the finding may stay"};
    const AcceptRule rule{options.kind, options.node, options.area, options.reason};
    if (options.findings.empty() && rule.isEmpty())
        throw InputError{"accept needs a finding's ID, or a rule of --kind, --node and --area"};
    checkKind(rule);
    for (const std::string& id : options.findings)
        if (!kindOfId(id))
            throw InputError{
                fmt::format("'{}' is no finding's ID; give one that 'validate' printed, such as crack-1a2b3c4d", id)};
    settingsFor(options.scene, options);  // a wrong flag or side file is an error, and not only a warning below
    const Json findings = options.findings.empty() ? Json{}
                          : options.report.empty() ? findingsInScene(options)
                                                   : findingsInReport(options);

    const FileLock lock = lockSideFile(options.scene);
    SideFile side = readSideFile(options.scene);
    try {
        for (const std::string& id : options.findings)
            if (!accept(side, id, options.reason, findings))
                warn(
                    fmt::format("{}: '{}' is not among its findings, so only that ID is kept; if the run that found it "
                                "had settings of its own, give those too",
                                options.scene, id));
    } catch (const Json::exception&) {
        checkReport({}, options.report);
    }
    if (!rule.isEmpty()) addAcceptRule(side, rule);
    writeSideFile(side);
    print(
        printable(fmt::format("{}: accepts {}", side.path.string(),
                              rule.isEmpty() ? fmt::format("{}", fmt::join(options.findings, ", ")) : describe(rule))) +
        "\n");
    return kClean;
}

}  // namespace lt::cli
