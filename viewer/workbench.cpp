#include "viewer/workbench.h"

#include <fmt/core.h>

#include "base/gl/context.h"
#include "scene/load.h"
#include "scene/side_file.h"
#include "validation/leaks/leaks.h"
#include "validation/timing/timing.h"

namespace lt::viewer {
namespace {

std::filesystem::file_time_type changedAt(const std::filesystem::path& path) {
    std::error_code missing;
    return last_write_time(path, missing);
}

}  // namespace

Workbench::Workbench(std::shared_ptr<const Tracer> level, const Settings& chosen, SettingsFor settingsFor)
    : settingsFor_{std::move(settingsFor)} {
    adopt(std::move(level), chosen, true);
}

void Workbench::adopt(std::shared_ptr<const Tracer> level, const Settings& chosen, bool isNew) {
    tracer = std::move(level);
    const Scene& scene = *tracer->level().scene;
    if (isNew) {
        settings = chosen;
        settings.render.areaLooks |= scene.sceneBoxes.empty();
    }
    wantsCheck_ = !isNew && findings.has_value();
    loadedWith_ = chosen.scene;
    loadedAt_ = changedAt(scene.path);
    message.clear();
    bake = nullptr;
    findings.reset();
    checking_.cancel();
    timedWith_.clear();
    rebake();
}

void Workbench::open(const std::filesystem::path& path) {
    load(path, {});
}

void Workbench::load(const std::filesystem::path& path, const std::optional<Settings>& kept) {
    loading_.start([this, path, kept, settingsFor = settingsFor_](const Progress& progress, const Task::Post& post) {
        report(progress, "loading", 0);
        const Settings chosen = kept ? *kept : settingsFor(path);
        const auto level =
            std::make_shared<Tracer>(resolveLevel(std::make_shared<Scene>(loadScene(path, chosen.scene)), progress));
        post([=, this] { adopt(level, chosen, !kept); });
    });
}

void Workbench::rebake() {
    finished_.clear();
    startBake();
}

void Workbench::startBake() {
    bakedWith_ = settings.bake;
    if (const auto done = finished_.find(bakedWith_.visAreas);
        done != finished_.end() && done->second.settings == bakedWith_) {
        baking_.cancel();
        bake = done->second.bake;
        bakeSummary = done->second.summary;
        return;
    }
    bakeSummary = "The bake is not finished.";
    baking_.start([this, level = tracer, chosen = bakedWith_](const Progress& progress, const Task::Post& post) {
        const BakeHooks hooks{
            progress,
            [&](Bake snapshot) { post([this, light = std::make_shared<Bake>(std::move(snapshot))] { bake = light; }); },
            [&](const std::string& warning) { post([this, warning] { message = warning; }); }};
        BakeResult result = bakeLevel(*level, chosen, hooks);
        const std::string summary =
            fmt::format("{} cells, {} bounces, {:.1f} s with the {}", result.bake.layout->cellCount, result.bounces,
                        result.seconds, result.generator == GeneratorKind::Sweep ? "sweep" : "trace generator");
        post([this, done = Finished{chosen, std::make_shared<Bake>(std::move(result.bake)), summary}] {
            finished_[done.settings.visAreas] = done;
            bake = done.bake;
            bakeSummary = done.summary;
        });
    });
}

void Workbench::checkLeaks() {
    wantsCheck_ = true;
    if (!isBaking()) startBake();  // it may have been cancelled
}

void Workbench::startCheck() {
    wantsCheck_ = false;
    checking_.start(
        [this, level = tracer, light = bake, chosen = settings](const Progress& progress, const Task::Post& post) {
            std::vector<Finding> found = findLeaks(*level, *light, chosen, progress);
            const SideFile side = readSideFile(level->level().scene->path);
            for (Finding& finding : found)
                if (side.accepted.contains(finding.id)) finding.accepted = side.accepted[finding.id].get<std::string>();
            post([this, found] { findings = found; });
        });
}

void Workbench::watchTiming() {
    const RenderSettings& r = settings.render;
    const std::string inputs =
        fmt::format("{} {} {} {} {} {} {}", int(r.timing), int(r.history), r.shutterTime, r.cameraBlur, r.boneBlur,
                    int(settings.validate.blurPolicy), settings.validate.rateTolerance);
    if (std::exchange(timedWith_, inputs) == inputs) return;
    timing.reset();
    timing_.start([this, level = tracer, chosen = settings](const Progress& progress, const Task::Post& post) {
        report(progress, "timing", 0);
        const gl::HeadlessContext context;
        SceneReport result{.settings = chosen};
        checkTiming(*level, result, progress, {{15}, {60}});
        post([this, result] { timing = result; });
    });
}

void Workbench::accept(Finding& finding, const std::string& reason) {
    try {
        SideFile side = readSideFile(tracer->level().scene->path);
        side.accepted[finding.id] = reason;
        writeSideFile(side);
        finding.accepted = reason;
    } catch (const std::runtime_error& error) {
        message = error.what();
    }
}

void Workbench::update(bool settled) {
    for (Task* task : {&loading_, &baking_, &checking_, &timing_})
        if (const std::string error = task->deliver(); !error.empty()) message = error;
    if (!settled) return;

    const std::filesystem::path path = tracer->level().scene->path;
    bool reloads = std::exchange(loadedWith_, settings.scene) != settings.scene;
    if (sinceFileLook_.seconds() > 1) {
        sinceFileLook_ = {};
        const auto changed = changedAt(path);
        reloads |= std::exchange(loadedAt_, changed) != changed;
    }
    if (reloads) load(path, settings);
    if (settings.bake != bakedWith_) {
        wantsCheck_ |= findings.has_value() || checking_.isRunning();
        checking_.cancel();
        startBake();
    }
    if (wantsCheck_ && !isBaking()) {
        const auto done = finished_.find(bakedWith_.visAreas);
        done != finished_.end() && done->second.bake == bake ? startCheck() : void(wantsCheck_ = false);
    }
}

Stage Workbench::stage() const {
    return settings.bake.visAreas           ? Stage::VisAreas
           : settings.render.normalPush > 0 ? Stage::NormalPush
                                            : Stage::PlainCells;
}

void Workbench::setStage(Stage stage) {
    settings.bake.visAreas = stage == Stage::VisAreas;
    settings.render.normalPush = stage == Stage::NormalPush ? 1 : 0;
}

std::pair<std::string, float> Workbench::progress() const {
    for (const Task* task : {&loading_, &baking_, &checking_})
        if (task->isRunning())
            return task->progress().first.empty() ? std::pair{std::string{"starting"}, 0.0f} : task->progress();
    return {};
}

}  // namespace lt::viewer
