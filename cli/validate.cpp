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
    for (const std::string& id : markAccepted(report.findings, side, report.origin))
        if (isComplete)
            warn(
                fmt::format("{}: it accepts '{}', which is no longer found; remove the entry", side.path.string(), id));
}

void checkScene(SceneReport& report, const std::vector<std::string>& checks, const Arguments& arguments) {
    const Stopwatch clock;
    const auto wants = [&](const char* check) { return std::ranges::count(checks, check) > 0; };
    report.settings = settingsFor(report.scene, arguments);
    const Tracer tracer{openLevel(report.scene, report.settings, arguments.bake)};
    report.origin = tracer.level().scene->origin;
    const Progress progress = progressLine();
    if (wants("leaks")) {
        const Bake bake = bakeFor(tracer, report.settings, arguments);
        report.findings = findLeaks(tracer, bake, report.settings, progress);
        for (const Finding& finding : report.findings) report.viewpoints.emplace_back(viewpointOf(tracer, finding));
        report.checks.emplace_back("leaks");
        applyAccepted(report, false);
        try {
            if (!arguments.report.empty() && !report.findings.empty()) {
                const gl::HeadlessContext context;
                drawLeakPictures(tracer, bake, report, progress);
            }
        } catch (const MachineError& error) {
            warn(fmt::format("the report has no pictures: {}", error.what()));
        }
    }
    if (wants("timing")) {
        const gl::HeadlessContext context;
        checkTiming(tracer, report, progress);
        report.checks.emplace_back("timing");
        applyAccepted(report, wants("leaks"));
    }
    report.seconds = clock.seconds();
}

}  // namespace

int runValidate(const Arguments& arguments) {
    const std::vector<std::string> checks = choicesIn("--check", arguments.checks, {"leaks", "timing"});
    if (arguments.scenes.empty() && arguments.captures.empty())
        throw InputError{"validate needs a scene: lighttight validate house.glb"};
    if (arguments.scenes.size() > 1 && !arguments.bake.empty())
        throw InputError{"--bake is one scene's; validate the scenes one at a time"};
    settingsFor({}, arguments);  // a wrong flag is no fault of any one scene
    const Json baseline = arguments.baseline.empty() ? Json{} : readJsonFile(arguments.baseline);
    Report report;
    if (!arguments.baseline.empty())
        compareWithBaseline(report, baseline, arguments.baseline);  // and so is a wrong baseline

    int status = kClean;
    const auto attempt = [&](const std::string& name, const std::function<void(SceneReport&)>& check) {
        SceneReport& scene = report.scenes.emplace_back(SceneReport{name});
        const auto fail = [&](int why, const std::exception& error) {
            status = std::max(status, why);
            scene.failure = error.what();
            complain(error.what());
        };
        try {
            check(scene);
        } catch (const InputError& error) {
            fail(kBadInput, error);
        } catch (const MachineError& error) {
            fail(kMachineCannot, error);
        }
    };
    for (const std::string& scene : arguments.scenes)
        attempt(scene, [&](SceneReport& result) { checkScene(result, checks, arguments); });
    if (!arguments.captures.empty()) {
        attempt(fmt::format("{}", fmt::join(arguments.captures, " ")), [&](SceneReport& result) {
            std::vector<Capture> captures;
            std::ranges::transform(arguments.captures, std::back_inserter(captures), openCapture);
            if (captures.size() == 1)
                warn("one capture can be measured but not compared; give a second, at another rate");
            result.settings = settingsFor({}, arguments);
            checkCaptures(captures, result, progressLine());
            result.checks = {"timing"};
        });
    }

    if (!arguments.baseline.empty()) compareWithBaseline(report, baseline, arguments.baseline);
    if (report.scenes.size() > 1 || !report.scenes[0].checks.empty()) print(reportSummary(report));
    if (!arguments.report.empty()) {
        writeReport(report, arguments.report);
        if (status == kClean) say("the report is " + (std::filesystem::path{arguments.report} / "index.html").string());
    }
    return status != kClean ? status : report.fails() ? kFoundErrors : kClean;
}

}  // namespace lt::cli
