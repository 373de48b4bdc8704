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
    for (const std::string& id : unused) {
        const FindingKind kind = kindOfId(id).value_or(FindingKind::Crack);
        if ((isChange(kind) && !report.sinceBaseline) || (isOfShots(kind) && !report.shots)) continue;
        warn(fmt::format("{}: it accepts '{}', which is no longer found; remove the entry", side.path.string(), id));
    }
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

/// The checks of a level's light, and their evidence for the report.
class LightChecks {
public:
    LightChecks(const OpenedLevel& opened, SceneReport& report, const ValidateOptions& options)
        : opened_{opened}, level_{*opened.level}, report_{report}, options_{options} {}

    void checkLeaks(const std::optional<EarlierScene>& earlier) {
        std::optional<LevelRecord> recorded = earlier && earlier->record ? readRecord(*earlier->record) : std::nullopt;
        if (earlier && earlier->record && !recorded)
            throw InputError{
                options_.baseline,
                fmt::format("its record of {} is damaged; write a new baseline with --report", report_.scene)};
        report_.findings = leaks();
        light_.emplace(level_, opened_.tracer, bake_, report_.settings.render);
        if (recorded) comparison_ = std::make_unique<LevelComparison>(std::move(*recorded), *light_);
        if (earlier) addChanges(report_, *earlier, level_, comparison_.get());
        report_.checks.emplace_back("leaks");
        report_.searched = Searched{countAllAreas(level_) - 1, kMinGapWidth};
    }

    void checkShots() {
        const LevelFaults faults = [&]() -> const std::vector<Finding>& { return leaks(); };
        shots_.emplace(level_, opened_.tracer, options_.shots, report_.settings, faults, progressLine());
        for (const std::string& warning : shots_->warnings()) warn(options_.shots + ": " + warning);
        addFindings(report_.findings, shots_->findings(), report_.origin);
        report_.checks.emplace_back("shots");
        report_.shots = shots_->facts();
    }

    void addEvidence() {
        for (const Finding& finding : report_.findings) {
            report_.viewpoints.emplace_back(isOfShots(finding.kind) ? Viewpoint{finding.trail[0], finding.trail[1]}
                                                                    : viewpointOf(level_, opened_.tracer, finding));
            report_.daylight.push_back(daylightThrough(opened_.tracer, finding));
        }
        report_.plan = floorPlanOf(level_);
        const bool wantsPictures = report_.settings.validate.pictures > 0;
        if (light_) {
            LevelRecord& record = report_.record.emplace(recordLevel(*light_, progressLine()));
            if (wantsPictures) addPanoramas(record, *light_, progressLine());
            if (wantsPictures && !report_.findings.empty()) addLeakPictures();
        }
        if (shots_) addShotPictures(*shots_, level_, report_, progressLine());
    }

private:
    /// The level's own, which the check of shots may also ask for.
    const std::vector<Finding>& leaks() {
        if (leaks_) return *leaks_;
        bake_ = bakeFor(opened_, report_.settings, options_.bake, LayerChoice::Lamps);
        // Another command may have left the sun's bounce in the cache, and the pictures must not depend on that.
        if (options_.bake.empty()) bake_.layers[kLsaoSunLayer] = nullptr;
        return leaks_.emplace(findLeaks(level_, opened_.tracer, bake_, report_.settings, progressLine()));
    }

    void addLeakPictures() try {
        if (!findPictures(opened_.cache, level_, report_)) {
            const gl::HeadlessContext context;
            drawLeakPictures(level_, opened_.tracer, bake_, report_, progressLine());
            keepPictures(opened_.cache, level_, report_);
        }
        for (size_t i = 0; i < report_.pictures.size(); ++i) {
            if (const std::optional<DaylightView>& view = report_.daylight[i])
                report_.pictures[i].daylight = traceDaylight(level_, opened_.tracer, *view);
            if (comparison_ && isChange(report_.findings[i].kind))
                traceChange(*comparison_, report_.findings[i], report_.pictures[i]);
        }
    } catch (const MachineError& error) {
        warn(fmt::format("the report has no pictures: {}", error.what()));
    }

    const OpenedLevel& opened_;
    const Level& level_;
    SceneReport& report_;
    const ValidateOptions& options_;
    Bake bake_;
    std::optional<std::vector<Finding>> leaks_;
    std::optional<RoomLight> light_;
    std::unique_ptr<LevelComparison> comparison_;
    std::optional<ShotCheck> shots_;
};

}  // namespace

std::vector<std::string> checksOf(const ValidateOptions& options) {
    if (options.shots.empty())
        return choicesIn("--check", options.checks.value_or("leaks,timing"), {"leaks", "timing"});
    return choicesIn("--check", options.checks.value_or("shots") + ",shots", {"leaks", "timing", "shots"});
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
    const bool checksLight = wants("leaks") || wants("shots");
    if (wants("shots")) readShotList(options.shots);  // what is wrong with it is said before the work
    const OpenedLevel opened = openToCheck(report, options, checksLight);
    const Level& level = *opened.level;
    report.origin = level.scene->origin;
    report.landmarks = Landmarks{level};
    report.triangles = level.scene->triangleCount();
    report.size = level.scene->bounds.size();
    if (checksLight) {
        LightChecks checks{opened, report, options};
        const auto earlier =
            baseline.is_null() ? std::nullopt : earlierSceneOf(report, run, baseline, options.baseline);
        if (wants("leaks")) checks.checkLeaks(earlier);
        if (wants("shots")) checks.checkShots();
        applyAccepted(report, false);
        warnOfUnrecordedPlaces(report);
        // Only the first few get pictures, and known faults must not take those from new ones.
        if (earlier) std::ranges::stable_partition(report.findings, &Finding::failsRun);
        if (!options.report.empty()) checks.addEvidence();
    }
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
