#include "cli/commands/check_scene.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "air/air_cells.h"
#include "base/error.h"
#include "base/gl/context.h"
#include "cli/console.h"
#include "cli/inputs.h"
#include "editor/cached_pictures.h"
#include "level/zoning/moving_rooms.h"
#include "scene/hints.h"
#include "validation/known/accepted.h"
#include "validation/leaks/leaks.h"
#include "validation/report/baseline.h"
#include "validation/report/leak_pictures.h"
#include "validation/report/traced_pictures.h"
#include "validation/timing/timing.h"

namespace lt::cli {
namespace {

void applyAccepted(SceneReport& report, bool isComplete) {
    const SideFile side = readSideFile(report.scene);
    std::ranges::for_each(acceptRulesOf(side), checkKind);
    const std::vector<std::string> unused = markAccepted(report.findings, side, report.landmarks);
    if (!isComplete) return;
    for (const std::string& id : unused)
        if (report.sinceBaseline || !isChange(kindOfId(id).value_or(FindingKind::Crack)))
            warn(
                fmt::format("{}: it accepts '{}', which is no longer found; remove the entry", side.path.string(), id));
}

/// Such an entry is from an earlier version, or was written by hand.
void warnOfUnrecordedPlaces(const SceneReport& report) {
    const SideFile side = readSideFile(report.scene);
    for (const Finding& finding : report.findings)
        if (!finding.places.empty() && side.accepted.contains(finding.id) && !side.acceptedFaults.contains(finding.id))
            warn(fmt::format(
                "{}: it accepts '{}' with no record of its places, and so any later ones too; accept it again",
                side.path.string(), finding.id));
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
    Scene scene = file.tagged(side);
    const auto cause =
        checksLeaks || scene.triangleCount() == 0 ? whyNothingToCheck(scene, report.settings.validate) : std::nullopt;
    std::vector<std::string> warnings = scene.warnings;
    if (cause) {
        std::erase_if(warnings, [&](const std::string& warning) { return cause->starts_with(warning); });
    } else {
        const size_t drawn = std::exchange(scene.textureBytes, size_t(report.settings.scene.textureMemory) << 20);
        std::ranges::copy(exportHints(scene), std::back_inserter(warnings));
        scene.textureBytes = drawn;
    }
    warnOfEachKind(scene.path, warnings);
    if (cause) throw InputError{report.scene, "there is nothing to check: " + *cause};
    return openLevel(std::move(scene), side, report.settings, {Cache{report.settings.cache}, file, side}, options.bake);
}

void addPictures(const OpenedLevel& opened, const Bake& bake, const LevelComparison* comparison,
                 SceneReport& report) try {
    const Level& level = *opened.level;
    if (!findPictures(opened.cache, level, report)) {
        const gl::HeadlessContext context;
        drawLeakPictures(level, opened.tracer, bake, report, progressLine());
        keepPictures(opened.cache, level, report);
    }
    for (size_t i = 0; i < report.pictures.size(); ++i) {
        if (const std::optional<DaylightView>& view = report.daylight[i])
            report.pictures[i].daylight = traceDaylight(level, opened.tracer, *view);
        if (comparison && isChange(report.findings[i].kind))
            traceChange(*comparison, report.findings[i], report.pictures[i]);
    }
} catch (const MachineError& error) {
    warn(fmt::format("the report has no pictures: {}", error.what()));
}

void checkLeaks(const OpenedLevel& opened, SceneReport& report, const ValidateOptions& options,
                const std::optional<EarlierScene>& earlier) {
    std::optional<LevelRecord> recorded = earlier && earlier->record ? readRecord(*earlier->record) : std::nullopt;
    if (earlier && earlier->record && !recorded)
        throw InputError{options.baseline,
                         fmt::format("its record of {} is damaged; write a new baseline with --report", report.scene)};
    const Level& level = *opened.level;
    const Tracer& tracer = opened.tracer;
    const Progress progress = progressLine();
    Bake bake = bakeFor(opened, report.settings, options.bake, LayerChoice::Lamps);
    // Another command may have left the sun's bounce in the cache, and the pictures must not depend on that.
    if (options.bake.empty()) bake.layers[kLsaoSunLayer] = nullptr;
    report.findings = findLeaks(level, tracer, bake, report.settings, progress);
    const RoomLight light{level, tracer, bake, report.settings.render};
    const auto comparison = recorded ? std::make_unique<LevelComparison>(std::move(*recorded), light) : nullptr;
    if (earlier) addChanges(report, *earlier, level, comparison.get());
    report.checks.emplace_back("leaks");
    report.searched = Searched{countAllAreas(level) - 1, kMinGapWidth};
    applyAccepted(report, false);
    warnOfUnrecordedPlaces(report);
    // Only the first few get pictures, and known faults must not take those from new ones.
    if (earlier) std::ranges::stable_partition(report.findings, &Finding::failsRun);
    if (options.report.empty()) return;

    for (const Finding& finding : report.findings) {
        report.viewpoints.emplace_back(viewpointOf(level, tracer, finding));
        report.daylight.push_back(daylightThrough(tracer, finding));
    }
    report.plan = floorPlanOf(level);
    LevelRecord& record = report.record.emplace(recordLevel(light, progress));
    if (report.settings.validate.pictures == 0) return;
    addPanoramas(record, light, progress);
    if (!report.findings.empty()) addPictures(opened, bake, comparison.get(), report);
}

}  // namespace

std::vector<std::string> checksOf(const ValidateOptions& options) {
    return choicesIn("--check", options.checks.value_or("leaks,timing"), {"leaks", "timing"});
}

Json baselineOf(const ValidateOptions& options) {
    if (options.baseline.empty()) return {};
    Json baseline = readJsonFile(options.baseline);
    Report none;
    compareWithBaseline(none, baseline, options.baseline);
    return baseline;
}

void checkScene(Report& run, size_t index, const ValidateOptions& options, const Json& baseline) {
    SceneReport& report = run.scenes[index];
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
    if (wants("leaks"))
        checkLeaks(opened, report, options,
                   baseline.is_null() ? std::nullopt : earlierSceneOf(report, run, baseline, options.baseline));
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
