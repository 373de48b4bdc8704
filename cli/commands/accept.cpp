#include <fmt/format.h>

#include <ranges>

#include "base/error.h"
#include "base/text.h"
#include "cli/commands/check_scene.h"
#include "cli/console.h"
#include "cli/inputs.h"
#include "validation/known/accepted.h"

namespace lt::cli {
namespace {

/// Whether a report's path for a scene, written in another folder or on another machine, can stand for this file. The
/// file's path must end in it, or in its last folder and name if it is absolute. It must not be some other file's here.
bool couldBePathOf(const std::filesystem::path& reported, const std::filesystem::path& scene) {
    const std::filesystem::path end =
        reported.has_root_directory() ? reported.parent_path().filename() / reported.filename() : reported;
    std::string tail = "/" + end.lexically_normal().generic_string();
    while (tail.starts_with("/../")) tail.erase(0, 3);
    std::error_code missing;
    return !exists(reported, missing) && absolute(scene).lexically_normal().generic_string().ends_with(tail);
}

Json findingsInReport(const AcceptOptions& options) {
    std::error_code unreadable;
    const std::filesystem::path file = std::filesystem::is_directory(options.report, unreadable)
                                           ? reportFiles(options.report)[0]
                                           : std::filesystem::path{options.report};
    const Json report = readJsonFile(file);
    checkReport(report, file);
    std::map<std::string, Json> byScene;
    for (const char* list : {"scenes", "findings"}) {
        for (const Json& entry : report.value(list, Json::array())) {
            if (!entry.is_object() || !entry.value("scene", Json{}).is_string()) continue;
            Json& own = byScene.try_emplace(entry["scene"], Json::array()).first->second;
            if (entry.contains("id")) own.push_back(entry);
        }
    }
    for (const auto& [scene, findings] : byScene)
        if (isSameFile(scene, options.scene)) return findings;
    const std::string names = fmt::format("{}", fmt::join(std::views::keys(byScene), ", "));
    std::erase_if(byScene, [&](const auto& entry) { return !couldBePathOf(entry.first, options.scene); });
    if (byScene.size() == 1) return byScene.begin()->second;
    throw InputError{file, fmt::format("it is of {:.300}, and not plainly of {}; run this where validate ran, "
                                       "or leave out --report",
                                       names, options.scene)};
}

/// Runs the checks that the IDs are from, as their findings' places and sizes are to be recorded.
Json findingsInScene(const AcceptOptions& options) {
    std::set<std::string> checks;
    for (const std::string& id : options.findings) checks.insert(checkOf(kindOfId(id).value_or(FindingKind::Crack)));
    if (checks.contains("shots") && options.shots.empty())
        throw InputError{"a finding in an engine's pictures needs --shots with their folder, or --report"};
    ValidateOptions validate{static_cast<const CommonOptions&>(options)};
    validate.checks = fmt::format("{}", fmt::join(checks, ","));
    validate.shots = options.shots;
    validate.baseline = options.baseline;
    const Json baseline = baselineOf(validate);
    Report report{{{options.scene}}};
    try {
        checkScene(report, 0, validate, baseline);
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
                                "had a baseline or settings of its own, give those too",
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
