#include "cli/check_scene.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "air/air_cells.h"
#include "base/error.h"
#include "base/gl/context.h"
#include "cli/console.h"
#include "cli/inputs.h"
#include "editor/cached_pictures.h"
#include "validation/known/accepted.h"
#include "validation/leaks/leaks.h"
#include "validation/report/leak_pictures.h"
#include "validation/timing/timing.h"

namespace lt::cli {
namespace {

void applyAccepted(SceneReport& report, bool isComplete) {
    const SideFile side = readSideFile(report.scene);
    std::ranges::for_each(acceptRulesOf(side), checkKind);
    for (const std::string& id : markAccepted(report.findings, side, report.landmarks))
        if (isComplete)
            warn(
                fmt::format("{}: it accepts '{}', which is no longer found; remove the entry", side.path.string(), id));
}

std::vector<std::string> assignmentsOf(const SceneReport& report) {
    const Json own = settingsToJson(sceneSettings(report.scene));
    const Json used = settingsToJson(report.settings);
    std::vector<std::string> assignments;
    for (const auto& [key, value] : used.items())
        if (value != own[key] && key != "validate.pictures")
            assignments.push_back(key + "=" + (value.is_string() ? value.get<std::string>() : value.dump()));
    return assignments;
}

OpenedLevel openToCheck(const SceneReport& report, const ValidateOptions& options, bool checksLeaks) {
    constexpr int kTextureMemory = 256;  // MB; the pictures of a report and of the timing check are small
    SceneSettings settings = report.settings.scene;
    settings.textureMemory = std::min(settings.textureMemory, kTextureMemory);
    const SideFile side = readSideFile(report.scene);
    const SceneFile file{report.scene, settings};
    Scene scene = tagScene(file, side);
    if (const auto cause = checksLeaks || scene.triangleCount() == 0
                               ? whyNothingToCheck(scene, report.settings.validate)
                               : std::nullopt)
        throw InputError{report.scene, "there is nothing to check: " + *cause};
    return openLevel(std::move(scene), side, report.settings, {Cache{report.settings.cache}, file, side}, options.bake);
}

void checkLeaks(const OpenedLevel& opened, SceneReport& report, const ValidateOptions& options) {
    const Level& level = *opened.level;
    const Tracer& tracer = opened.tracer;
    const Progress progress = progressLine();
    Bake bake = bakeFor(opened, report.settings, options.bake, LayerChoice::Lamps);
    // Another command may have left the sun's bounce in the cache, and the pictures must not depend on that.
    if (options.bake.empty()) bake.layers[kLsaoSunLayer] = nullptr;
    report.findings = findLeaks(level, tracer, bake, report.settings, progress);
    report.checks.emplace_back("leaks");
    report.searched = Searched{level.areas->names().size() - 1, kMinGapWidth};
    applyAccepted(report, false);
    for (const Finding& finding : report.findings) report.viewpoints.emplace_back(viewpointOf(level, tracer, finding));
    if (options.report.empty()) return;
    report.plan = floorPlanOf(level);
    try {
        if (report.findings.empty() || report.settings.validate.pictures == 0) return;
        if (findPictures(opened.cache, level, report)) return;
        const gl::HeadlessContext context;
        drawLeakPictures(level, tracer, bake, report, progress);
        keepPictures(opened.cache, level, report);
    } catch (const MachineError& error) {
        warn(fmt::format("the report has no pictures: {}", error.what()));
    }
}

}  // namespace

std::vector<std::string> checksOf(const ValidateOptions& options) {
    return choicesIn("--check", options.checks.value_or("leaks,timing"), {"leaks", "timing"});
}

void checkScene(SceneReport& report, const ValidateOptions& options) {
    const Stopwatch clock;
    const auto wants = [&](const char* check) { return std::ranges::count(checksOf(options), check) > 0; };
    report.settings = settingsFor(report.scene, options);
    report.assignments = assignmentsOf(report);
    const OpenedLevel opened = openToCheck(report, options, wants("leaks"));
    const Level& level = *opened.level;
    report.origin = level.scene->origin;
    report.landmarks = Landmarks{level};
    report.triangles = level.scene->triangleCount();
    report.size = level.scene->bounds.size();
    if (wants("leaks")) checkLeaks(opened, report, options);
    if (wants("timing")) {
        const gl::HeadlessContext context;
        checkTiming(level, opened.tracer, report, progressLine());
        gl::checkErrors("timing the effects");
        // A level need not have any effects, so that fails the run only if this check was asked for by name.
        if (const auto cause = whyNothingWasTimed(report.timing)) {
            if (options.checks) throw InputError{report.scene, *cause};
            warn(report.scene + ": " + *cause);
        } else {
            report.checks.emplace_back("timing");
        }
        applyAccepted(report, wants("leaks"));
    }
    report.seconds = clock.seconds();
}

}  // namespace lt::cli
