#include "editor/workbench.h"
#include <fmt/format.h>
#include "air/owners.h"
#include "bake/bake_memory.h"
#include "bake/color/color_baker.h"
#include "bake/parts/ledges.h"
#include "base/error.h"
#include "base/text.h"
#include "level/lights/direct_light.h"
#include "level/lights/lamp_placing.h"
#include "pipeline/stored_bake.h"
#include "validation/known/accepted.h"
#include "validation/leaks/leaks.h"
#include "validation/timing/timing.h"

namespace lt::viewer {
namespace {

std::string summaryOf(const BakeResult& result) {
    const uint cells = result.bake.layout->cellCount;
    return fmt::format(
        "{} cells, {} bounces, {:.2f} s with the {}",
        result.keptCells > 0 ? fmt::format("{} of {}", cells - result.keptCells, cells) : std::to_string(cells),
        result.bounces, result.seconds, result.generator == GeneratorKind::Sweep ? "sweep" : "trace generator");
}

}  // namespace

void Workbench::followLevel() {
    const std::shared_ptr<const ReadyLevel> old = std::exchange(level_, live.ready());
    const bool isOther = !old || old->scene().path != level_->scene().path;
    timedWith_.clear();
    if (isOther) {
        findings.reset();
        checking_.cancel();
        wantsCheck_ = !level_->pluggedFrom.empty();
        preparing_.cancel();
        planner_ = std::make_shared<CellPlanner>();
        shotFolder_.clear();
        shots = nullptr;
        wantedExport_.reset();
        finished_.clear();
        keptSave_ = 0;
    }
    if (!isOther && old->sceneHash != level_->sceneHash) followNames(*old);
    if (isOther || old->scene().origin != level_->scene().origin) shown = {level_};
    if (isOther || old->sceneHash != level_->sceneHash || old->file != level_->file ||
        old->recipe.lamps != level_->recipe.lamps)
        recheck();
    startBake();
}

void Workbench::followNames(const ReadyLevel& old) {
    for (auto& [stage, done] : finished_) {
        if (done.bake->surfaceHash + done.bake->volumeHash != old.sceneHash) continue;
        if (std::optional<Bake> renamed = withOtherNames(*done.bake, old.level(), level_->level()))
            done.bake = std::make_shared<Bake>(std::move(*renamed));
    }
}

// It opens the level as the next run will, which puts its zoning into the cache too.
void Workbench::keepSavedBake() {
    const Finished* done = finishedBake();
    if (!done || done->layerInputs != coloredWith_ || live.saveCount() == 0 || live.hasUnsavedEdits()) return;
    const bool isNewSave = std::exchange(keptSave_, live.saveCount()) != live.saveCount();
    if (!isNewSave && (keptBake_.lock() == done->bake || sourceTime_ != 0)) return;
    keptBake_ = done->bake;
    const Cache cache{live.settings.cache};
    if (!cache.isOn()) return;
    keeping_.start([level = level_, bake = done->bake, cache](const Progress& progress, const Task::Post&) {
        const SideFile side = readSideFile(level->scene().path);
        const OpenedLevel opened = openLevel(level->file->tagged(side), side, scopeFor(level->recipe.settings),
                                             progress, {cache, *level->file, side}, level->level().geometry);
        if (const std::optional<Bake> own = withOtherNames(*bake, level->level(), *opened.level))
            opened.cache.keepAsSaved(*opened.level, *own);
    });
}

std::shared_ptr<const Bake> Workbench::plainBake() {
    if (plain_.ready == level_) return plain_.bake;
    if (isBaking()) return nullptr;
    plain_ = {level_};
    Settings chosen = live.settings;
    chosen.bake.visAreas = false;
    chosen.bake.generator = GeneratorKind::Trace;
    chosen.bake.lines = 128;
    chosen.bake.bounces = 2;
    bakingPlain_.start([this, level = level_, chosen](const Progress& progress, const Task::Post& post) {
        std::optional<Bake> bake = level->opened.cache.findBake(level->level(), chosen.bake);
        if (!bake) {
            bake = bakeLevel(level->level(), level->tracer(), chosen.bake, {progress}).bake;
            level->opened.cache.keep(level->level(), *bake);
        }
        post([this, light = std::make_shared<Bake>(std::move(*bake))] { plain_.bake = light; });
    });
    return nullptr;
}

void Workbench::prepareForEdits() {
    if (!level_ || isBaking() || prepared_.lock() == level_->level().geometry) return;
    prepared_ = level_->level().geometry;
    preparing_.start(
        [level = level_, planner = planner_, chosen = bakedWith_](const Progress& progress, const Task::Post&) {
            ownersOf(level->level(), progress);
            planner->planFor(level, chosen);
        });
}

const Workbench::Finished* Workbench::finishedBake() const {
    const auto done = finished_.find(stageOfBake(bakedWith_));
    if (done == finished_.end() || done->second.settings != bakedWith_) return nullptr;
    const Bake& bake = *done->second.bake;
    return bake.surfaceHash + bake.volumeHash == level_->sceneHash && bake.origin == level_->scene().origin
               ? &done->second
               : nullptr;
}

void Workbench::rebake() {
    finished_.clear();
    bakesAfresh_ = true;
    recheck();
    startBake();
}

Workbench::LayerInputs Workbench::layerInputs() const {
    const RenderSettings& settings = live.settings.render;
    const Daylight day = daylightOf(settings, level_->level().sun);
    return {day.sunLayerHash(), settings.lampIntensity, sourceTime_, level_->recipe.lamps, level_->recipe.nodes};
}

bool Workbench::takeAsSky(const std::filesystem::path& file) {
    if (const std::string extension = lowerCase(file.extension().string()); extension != ".hdr" && extension != ".exr")
        return false;
    try {
        loadSkyImage(absolute(file));
        RenderSettings& settings = live.settings.render;
        settings.sky = absolute(file).string();
        settings.sunAzimuth = settings.sunElevation = settings.sunIntensity = kAutoSun;  // the picture has its own sun
    } catch (const InputError& error) {
        message = error.what();
    }
    return true;
}

void Workbench::followTime(double time, bool isPaused) {
    if (!level_ || isBaking() || time == sourceTime_ || !hasMovingLights(level_->level())) return;
    if (isPaused || !lampsStayInTheirAreas(level_->level(), time, sourceTime_)) sourceTime_ = time;
}

void Workbench::startBake() {
    bakedWith_ = live.settings.bake;
    coloredWith_ = layerInputs();
    const Finished* done = finishedBake();
    if (!done) {
        bakeSummary = "The bake is not finished.";
        return bakeInBackground({});
    }
    baking_.cancel();
    shown = {level_, done->bake};
    bakeSummary = done->summary;
    if (done->layerInputs != coloredWith_ || done->file.lock() != level_->file) bakeInBackground(*done);
}

void Workbench::bakeInBackground(std::optional<Finished> done) {
    auto earlier =
        finished_.contains(stageOfBake(live.settings.bake)) ? finished_[stageOfBake(live.settings.bake)].bake : nullptr;
    // Light that is on show gives way only to light that has bounced, or rooms would blink.
    const int firstSnapshot = shown.bake ? 3 : 1;
    baking_.start(
        [this, level = level_, chosen = live.settings, done = std::move(done), earlier, firstSnapshot,
         planner = planner_, inputs = coloredWith_, stored = std::exchange(given, nullptr),
         isAfresh = std::exchange(bakesAfresh_, false)](const Progress& progress, const Task::Post& post) mutable {
            const auto warn = [&](const std::string& warning) { post([this, warning] { message = warning; }); };
            const auto show = [&](Bake snapshot) {
                post([this, level, light = std::make_shared<Bake>(std::move(snapshot))] { shown = {level, light}; });
            };
            BakeHooks hooks{progress, show, warn, firstSnapshot};
            hooks.plan = [&] { return planner->planFor(level, chosen.bake); };
            try {
                if (chosen.bake.generator != GeneratorKind::Trace) {
                    keepOpenGl();
                    thread_local BakeMemory memory;  // made after the context, so that it goes first
                    hooks.memory = &memory;
                }
            } catch (const MachineError& error) {
                warn(error.what());
            }
            const auto finish = [&] {
                post([this, level, result = *done] {
                    finished_[stageOfBake(result.settings)] = result;
                    shown = {level, result.bake};
                    bakeSummary = result.summary;
                });
            };
            try {
                if (!chosen.render.sky.empty()) loadSkyImage(chosen.render.sky);
            } catch (const InputError& error) {
                warn(error.what());
            }
            if (done && !fitsLedges(*done->bake, level->tracer())) {
                done.reset();
                earlier = nullptr;
            }
            if (auto found =
                    done || isAfresh ? std::nullopt : findStoredBake(level->opened, chosen.bake, stored.get(), warn)) {
                done = {chosen.bake, std::make_shared<Bake>(std::move(found->bake)), found->summary};
                done->isWhole = found->isWhole;
                finish();
            }
            const std::shared_ptr<const Bake> kept = done ? done->bake : nullptr;
            if (!done) {
                BakeResult result = bakeLevel(level->level(), level->tracer(), chosen.bake, hooks, earlier.get());
                const std::string summary = summaryOf(result);
                done = {chosen.bake, std::make_shared<Bake>(std::move(result.bake)), summary};
                done->isWhole = result.keptCells == 0;
                finish();
            }
            // Each layer is kept as it is finished, so that a sun which moves on does not undo the lamps' layer.
            for (const LayerChoice layers : {LayerChoice::Lamps, LayerChoice::All}) {
                Bake colored = *done->bake;
                bakeColorLayers(colored, level->level(), level->tracer(), chosen, hooks,
                                {.choice = layers, .time = inputs.time, .earlier = kept ? nullptr : earlier.get()});
                if (colored.layers != done->bake->layers || colored.movingRooms != done->bake->movingRooms)
                    done->bake = std::make_shared<Bake>(std::move(colored));
                done->layerInputs = layers == LayerChoice::All ? std::optional{inputs} : std::nullopt;
                done->file = level->file;
                finish();
            }
            if (done->bake != kept && done->isWhole && inputs.time == 0)
                level->opened.cache.keep(level->level(), *done->bake);
        });
}

void Workbench::checkLeaks() {
    wantsCheck_ = true;
    if (!isBaking()) startBake();  // it may have been cancelled
}

void Workbench::recheck() {
    wantsCheck_ |= findings.has_value() || checking_.isRunning();
    checking_.cancel();
}

void Workbench::startCheck() {
    wantsCheck_ = false;
    if (!finishedBake()) return findings.reset();
    if (const auto cause = whyNothingToCheck(level_->scene(), live.settings.validate)) {
        message = "The leak check has nothing to examine: " + *cause;
        return findings.reset();
    }
    checking_.start([this, lit = shown, chosen = live.settings, folder = shotFolder_](const Progress& progress,
                                                                                      const Task::Post& post) {
        const Level& level = lit.ready->level();
        const std::vector<Finding> leaks = findLeaks(level, lit.ready->tracer(), *lit.bake, chosen, progress);
        std::vector<Finding> found = leaks;
        std::shared_ptr<const CheckedShots> checked;
        std::string said;
        try {
            if (!folder.empty()) {
                checked = std::make_shared<CheckedShots>(lit.ready, folder, chosen, leaks, progress);
                addFindings(found, checked->check.findings(), level.scene->origin);
                said = fmt::format("{}", fmt::join(checked->check.warnings(), ". "));
            }
        } catch (const InputError& error) {
            said = error.what();
        }
        post([this, found, checked, said, landmarks = lit.ready->landmarks()] {
            findings = found;
            checkedLandmarks_ = landmarks;
            shots = checked;
            if (!said.empty()) message = said;
        });
    });
}

bool Workbench::takeAsShots(const std::filesystem::path& path) {
    const bool isList = path.filename() == shotListFiles({})[0];
    if (std::error_code unreadable; !isList && !is_directory(path, unreadable)) return false;
    shotFolder_ = isList ? absolute(path).parent_path() : path;
    checking_.cancel();
    checkLeaks();
    return true;
}

void Workbench::plug(const std::string& crackId, const std::filesystem::path& output) {
    if (!findings) return;
    live.plugInto(output, *findings, crackId);
}

void Workbench::exportFor(ExportTarget target) {
    wantedExport_ = std::move(target);
    if (!isBaking()) startBake();  // it may have been cancelled
}

void Workbench::startExport(ExportTarget target) {
    wantedExport_.reset();
    if (const Finished* done = finishedBake(); !done || done->layerInputs != coloredWith_) {
        message = "Nothing was exported, as the bake is not finished.";
        return;
    }
    exporting_.start([this, target = std::move(target), lit = shown, chosen = live.settings.render](
                         const Progress& progress, const Task::Post& post) {
        const ReadyLevel& ready = *lit.ready;
        const ExportResult result =
            exportForEngine(target, *ready.file, ready.level(), ready.tracer(), *lit.bake, chosen, progress);
        std::string said = "Exported " + result.opens.string();
        for (const std::string& warning : result.warnings) said += ". " + warning;
        post([this, said] { message = said; });
    });
}

void Workbench::watchTiming() {
    const RenderSettings& r = live.settings.render;
    const ValidateSettings& v = live.settings.validate;
    const std::string inputs =
        fmt::format("{} {} {} {} {} {} {} {}", int(r.timing), int(r.history), r.shutterTime, r.cameraBlur, r.boneBlur,
                    int(v.blurPolicy), v.referenceRate, v.rateTolerance);
    if (std::exchange(timedWith_, inputs) == inputs) return;
    timing.reset();
    timing_.start([this, level = level_, chosen = live.settings](const Progress& progress, const Task::Post& post) {
        report(progress, "timing", 0);
        keepOpenGl();
        SceneReport result{.settings = chosen};
        checkTiming(level->level(), level->tracer(), result, progress, {{15}, {60}});
        post([this, result] { timing = result; });
    });
}

void Workbench::update(bool settled) {
    live.update(settled);
    if (!live.ready()) return;
    for (Task* task : {&baking_, &checking_, &timing_, &exporting_, &keeping_, &bakingPlain_, &preparing_})
        if (const std::string error = task->deliver(); !error.empty()) message = error;
    if (level_ != live.ready()) followLevel();
    if (!isBaking() && shown.ready != level_) shown = {level_};  // its bake failed, or was stopped
    if (findings) markAccepted(*findings, live.document().side(), checkedLandmarks_);
    if (!settled) return;

    if (live.settings.bake != bakedWith_) {
        recheck();
        startBake();
    } else if (const LayerInputs inputs = layerInputs(); inputs != coloredWith_ && finishedBake()) {
        if (inputs.lampIntensity != coloredWith_.lampIntensity)
            recheck();  // the checks count the lamps, and not the sun
        startBake();
    }
    if (std::exchange(checkedWith_, live.settings.validate) != live.settings.validate) recheck();
    if (wantsCheck_ && !isBaking() && !live.isBehind()) startCheck();
    if (wantedExport_ && !isBaking() && !live.isBehind()) startExport(*wantedExport_);
    if (!isBaking() && !live.isBehind()) keepSavedBake();
}

Stage Workbench::stage() const {
    return live.settings.bake.visAreas           ? stageOfBake(live.settings.bake)
           : live.settings.render.normalPush > 0 ? Stage::NormalPush
                                                 : Stage::PlainCells;
}

void Workbench::setStage(Stage stage) {
    live.settings.bake.visAreas = stage >= Stage::VisAreas;
    live.settings.bake.splitAtWalls = stage != Stage::VisAreas;
    live.settings.render.normalPush = stage == Stage::NormalPush ? 1 : 0;
}

std::pair<std::string, float> Workbench::progress() const {
    for (const Task* task : {&live.loading(), &live.exporting(), &exporting_, &baking_, &checking_})
        if (task->isRunning()) return task->progress();
    return {};
}

}  // namespace lt::viewer
