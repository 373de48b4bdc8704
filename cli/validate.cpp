#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/gl/context.h"
#include "cli/console.h"
#include "cli/inputs.h"
#include "scene/tags/side_file.h"
#include "validation/captures/captures.h"
#include "validation/leaks/leaks.h"
#include "validation/report/leak_pictures.h"
#include "validation/timing/timing.h"

namespace lt::cli {
namespace {

void applyAccepted(SceneReport& report, bool isComplete) {
    const SideFile side = readSideFile(report.scene);
    std::ranges::for_each(acceptRulesOf(side), checkKind);
    for (const std::string& id : markAccepted(report.findings, side, report.origin))
        if (isComplete)
            warn(
                fmt::format("{}: it accepts '{}', which is no longer found; remove the entry", side.path.string(), id));
}

void checkScene(SceneReport& report, const std::vector<std::string>& checks, const ValidateOptions& options) {
    const Stopwatch clock;
    const auto wants = [&](const char* check) { return std::ranges::count(checks, check) > 0; };
    report.settings = settingsFor(report.scene, options);
    const OpenedLevel opened = openLevel(report.scene, report.settings, options.bake);
    const Level& level = *opened.level;
    const Tracer& tracer = opened.tracer;
    report.origin = level.scene->origin;
    const Progress progress = progressLine();
    if (wants("leaks")) {
        const Bake bake = bakeFor(level, tracer, report.settings, options.bake);
        report.findings = findLeaks(level, tracer, bake, report.settings, progress);
        for (const Finding& finding : report.findings)
            report.viewpoints.emplace_back(viewpointOf(level, tracer, finding));
        if (!options.report.empty()) report.plan = floorPlanOf(level);
        report.checks.emplace_back("leaks");
        applyAccepted(report, false);
        try {
            if (!options.report.empty() && !report.findings.empty()) {
                const gl::HeadlessContext context;
                drawLeakPictures(level, tracer, bake, report, progress);
            }
        } catch (const MachineError& error) {
            warn(fmt::format("the report has no pictures: {}", error.what()));
        }
    }
    if (wants("timing")) {
        const gl::HeadlessContext context;
        checkTiming(level, tracer, report, progress);
        report.checks.emplace_back("timing");
        applyAccepted(report, wants("leaks"));
    }
    report.seconds = clock.seconds();
}

}  // namespace

int runValidate(const ValidateOptions& options) {
    const std::vector<std::string> checks = choicesIn("--check", options.checks, {"leaks", "timing"});
    if (options.scenes.empty() && options.captures.empty())
        throw InputError{"validate needs a scene: lighttight validate house.glb"};
    if (options.scenes.size() > 1 && !options.bake.empty())
        throw InputError{"--bake is one scene's; validate the scenes one at a time"};
    settingsFor({}, options);  // a wrong flag is no fault of any one scene
    const Json baseline = options.baseline.empty() ? Json{} : readJsonFile(options.baseline);
    Report report;
    if (!options.baseline.empty())
        compareWithBaseline(report, baseline, options.baseline);  // and so is a wrong baseline

    int status = kClean;
    const auto attempt = [&](const std::string& name, const std::function<void(SceneReport&)>& check) {
        SceneReport& scene = report.scenes.emplace_back(SceneReport{name});
        const auto fail = [&](int why, const std::exception& error) {
            status = std::max(status, why);
            scene.failure = error.what();
            printError(error.what());
        };
        try {
            check(scene);
        } catch (const InputError& error) {
            fail(kBadInput, error);
        } catch (const MachineError& error) {
            fail(kMachineCannot, error);
        }
    };
    for (const std::string& scene : options.scenes)
        attempt(scene, [&](SceneReport& result) { checkScene(result, checks, options); });
    if (!options.captures.empty()) {
        attempt(fmt::format("{}", fmt::join(options.captures, " ")), [&](SceneReport& result) {
            std::vector<Capture> captures;
            std::ranges::transform(options.captures, std::back_inserter(captures), openCapture);
            if (captures.size() == 1)
                warn("one capture can be measured but not compared; give a second, at another rate");
            result.settings = settingsFor({}, options);
            checkCaptures(captures, result, progressLine());
            result.checks = {"timing"};
        });
    }

    if (!options.baseline.empty()) compareWithBaseline(report, baseline, options.baseline);
    if (report.scenes.size() > 1 || !report.scenes[0].checks.empty()) print(reportSummary(report));
    if (!options.report.empty()) {
        writeReport(report, options.report);
        if (status == kClean) say("the report is " + (std::filesystem::path{options.report} / "index.html").string());
    }
    return status != kClean ? status : report.fails() ? kFoundErrors : kClean;
}

}  // namespace lt::cli
