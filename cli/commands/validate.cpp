#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "cli/commands/check_scene.h"
#include "cli/console.h"
#include "cli/inputs.h"
#include "validation/captures/captures.h"
#include "validation/report/baseline.h"

namespace lt::cli {
namespace {

void checkReportFolder(const ValidateOptions& options) {
    checkExtension(options.report, "a folder for three files");
    std::vector<std::filesystem::path> inputs{options.settingsFiles.begin(), options.settingsFiles.end()};
    for (const std::string& scene : options.scenes) {
        inputs.emplace_back(scene);
        std::ranges::copy(sideFilePaths(scene), std::back_inserter(inputs));
    }
    inputs.emplace_back(options.bake);
    for (const std::filesystem::path& file : reportFiles(options.report)) {
        checkOutput(file, inputs);
        if (isSameFile(file, options.baseline))
            warn(options.baseline + ": the new report replaces this baseline, so its errors are known in the next run");
    }
}

void checkFootage(SceneReport& report, const ValidateOptions& options) {
    report.settings = settingsFor({}, options);
    std::ranges::for_each(checkCaptures(captureRequestOf(options.footage), report, progressLine()), warn);
    report.checks = {"timing"};
}

}  // namespace

int runValidate(const ValidateOptions& options) {
    // What is wrong with the flags or the baseline is no fault of any one scene, and is said before the work.
    checksOf(options);
    captureRequestOf(options.footage);
    if (options.scenes.empty() && options.footage.captures.empty())
        throw InputError{"validate needs a scene: lighttight validate house.glb"};
    if (options.scenes.size() > 1 && !options.bake.empty())
        throw InputError{"--bake is one scene's; validate the scenes one at a time"};
    if (options.scenes.size() != 1 && !options.shots.empty())
        throw InputError{
            "--shots needs the one scene that the pictures show: lighttight validate house.glb --shots DIR"};
    settingsFor({}, options);
    const Json baseline = baselineOf(options);
    Report report{.baseline = options.baseline};
    const auto compare = [&] {
        return options.baseline.empty() ? std::vector<std::string>{}
                                        : compareWithBaseline(report, baseline, options.baseline);
    };
    if (!options.report.empty()) checkReportFolder(options);

    for (const std::string& scene : options.scenes) report.scenes.push_back({scene});
    if (!options.footage.captures.empty())
        report.scenes.push_back({fmt::format("{}", fmt::join(options.footage.captures, " "))});
    for (SceneReport& scene : report.scenes) scene.failure = "the run was ended before this was checked";
    int status = kClean;
    for (size_t i = 0; i < report.scenes.size(); ++i) {
        if (i > 0 && !options.report.empty()) {  // the system may end a process that takes too much memory
            compare();
            writeReport(report, options.report);
        }
        SceneReport& scene = report.scenes[i];
        try {
            i < options.scenes.size() ? checkScene(report, i, options, baseline) : checkFootage(scene, options);
            scene.failure.reset();
        } catch (const std::exception& error) {
            const Failure failure = failureOf(error);
            status = std::max(status, int(failure.cause));
            scene.failure =
                failure.cause == Failure::Cause::Input ? failure.message : scene.scene + ": " + failure.message;
            printError(*scene.failure);
        }
    }

    std::ranges::for_each(compare(), warn);
    const auto summarise = [&] {
        if (report.scenes.size() > 1 || !report.scenes[0].checks.empty()) print(reportSummary(report));
    };
    // Whichever of the report and the summary cannot be written, the other still is.
    try {
        if (!options.report.empty()) writeReport(report, options.report);
    } catch (const std::exception&) {
        summarise();
        throw;
    }
    summarise();
    if (!options.report.empty() && status == kClean) say("the report is " + reportFiles(options.report)[2].string());
    return status != kClean ? status : report.fails() ? kFoundErrors : kClean;
}

}  // namespace lt::cli
