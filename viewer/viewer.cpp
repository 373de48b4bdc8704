#include "viewer/viewer.h"
#include <fmt/core.h>
#include "base/error.h"
#include "base/gl/context.h"
#include "base/text.h"
#include "viewer/actions.h"
#include "viewer/controls.h"
#include "viewer/overlays/overlays.h"
#include "viewer/panels/panels.h"
#include "viewer/selection.h"
#include "viewer/ui.h"

namespace lt::viewer {
namespace {

/// Scripts and tests can wait on it.
std::string titleOf(const Ui& ui) {
    const Workbench& bench = ui.bench;
    std::string state = bench.isBaking() ? "baking"
                        : bench.isBusy() || ui.inspector.isBusy() || ui.shot.isBusy() || ui.viewport.isPlayingMove() ||
                                ui.viewport.isSwingingDoors()
                            ? "working"
                            : "ready";
    if (bench.findings && state == "ready")
        state = fmt::format("errors: {}", std::ranges::count_if(*bench.findings, &Finding::failsRun));
    return printable(fmt::format("{}{} ({}) - Lighttight", ui.picture.ready().scene().path.filename().string(),
                                 bench.live.hasUnsavedEdits() ? "*" : "", state));
}

/// Says whether there was something to show before the window was closed.
bool awaitLevel(Window& window, Workbench& bench) {
    for (bench.update(true); !bench.shown.ready && !bench.live.preview(); bench.update(true)) {
        if (!bench.isBusy()) throw InputError{bench.message};
        window.beginFrame(gl::isSoftwareRenderer() ? 0.25 : 0.05);
        drawProgress(bench);
        window.endFrame();
        if (window.wasAskedToClose) return false;
    }
    return true;
}

void keepPreferences(Ui& ui, const Window& window) {
    ui.layout.windowSize = {window.size().x, window.size().y};
    try {
        writePreferences(ui.layout);
    } catch (const std::runtime_error& error) {
        ui.bench.message = error.what();
    }
}

void noteView(Ui& ui) {
    const Player& player = ui.viewport.instance().player;
    const Scene& scene = ui.picture.ready().scene();
    const std::string key = Preferences::keyOf(scene.path);
    const auto [eye, target, yFov] = bookmarkOf(player.steeredCamera(), scene.origin);
    ui.layout.views[key] = {eye.x, eye.y, eye.z, target.x, target.y, target.z, yFov};
    if (!player.cameraName().empty()) ui.layout.views.erase(key);
}

void restoreView(const Preferences& layout, Viewport& viewport) {
    const Scene& scene = viewport.instance().ready->scene();
    const auto known = layout.views.find(Preferences::keyOf(scene.path));
    if (known == layout.views.end()) return;
    const std::array<double, 7>& v = known->second;
    const Bookmark view{{v[0], v[1], v[2]}, {v[3], v[4], v[5]}, float(v[6])};
    // The level may have been moved since.
    const float reach = 10 * length(viewport.instance().ready->level().bounds.size()) + 100;
    if (distance(view.eye, scene.origin) < reach && view.eye != view.target && view.yFov > 0 && view.yFov < kPi)
        viewport.moveCamera(cameraAt(view, scene.origin), true);
}

void selectLampOfFinding(Ui& ui) {
    const std::optional<Finding>& fault = ui.triage.fault();
    const std::string now = fault ? fmt::format("{} {}", fault->id, ui.triage.place()) : "";
    if (std::exchange(ui.lampsFinding, now) == now || !fault) return;
    ui.lamps.select(ui.lamps.lampOf(*fault).value_or(""));
}

void followShot(Ui& ui) {
    if (!ui.shot.update(ui.bench.shots, ui.triage.fault(), ui.bench.message) || !ui.shot.pictures) return;
    const std::array images{&ui.shot.pictures->engine, &ui.shot.pictures->reference};
    for (size_t i = 0; i < images.size(); ++i) {
        fitImage(ui.shotTextures[i], "a shot", GL_RGBA8, {images[i]->width, images[i]->height});
        ui.shotTextures[i].write(GL_UNSIGNED_BYTE, images[i]->channels.data());
    }
}

/// No panel is shown with a preview, as it has no rooms to edit or check. Says whether the picture is changing.
bool runPreviewFrame(Ui& ui, Window& window, double seconds) {
    drawPreviewBar(ui);
    drawDialog(ui.dialogs, ui.bench, window.pressedKeys);
    const bool changed = ui.viewport.update(seconds, ui.picture.size * ImGui::GetIO().DisplayFramebufferScale.x);
    drawPreview(ui.picture);
    applyPreviewControls(ui, window, float(seconds));
    return changed || ui.viewport.instance().isMoving();
}

/// Says whether the picture is changing.
bool runFrame(Ui& ui, Window& window, double seconds) {
    if (window.wasAskedToClose) quit(ui);
    if (ui.bench.live.preview()) {
        ui.bench.update(true);
        if (ui.bench.live.preview()) return runPreviewFrame(ui, window, seconds);
        if (!ui.bench.shown.ready) throw InputError{ui.bench.message};
    }
    ui.viewport.followLevel();  // the panels must not find a preview there
    if (!window.droppedFiles.empty() && !ui.bench.takeAsSky(window.droppedFiles.front()) &&
        !ui.bench.takeAsShots(window.droppedFiles.front()))
        openScene(ui.dialogs, ui.bench.live, window.droppedFiles.front());
    drawPanels(ui);
    const bool hadDialog = ui.dialogs.shown != Dialog::None;
    drawDialog(ui.dialogs, ui.bench, window.pressedKeys);
    if (hadDialog) window.pressedKeys.clear();
    if (ui.showsHelp) drawHelp(ui);

    const bool settled = !ImGui::IsAnyItemActive() && ui.picture.drag.kind < DragState::Kind::Arrow;
    const Player& player = ui.viewport.instance().player;
    if (settled) ui.bench.followTime(player.animationTime(), player.paused);
    ui.bench.update(settled);
    if (ui.bench.live.preview()) {
        drawPreview(ui.picture);
        return true;
    }
    if (ui.layout.shows(Tab::Edit)) ui.bench.prepareForEdits();
    followSelection(ui.selection, settled);
    ui.looks.update(settled);
    ui.lamps.update(settled);
    ui.tour.update();
    ui.inspector.doors = ui.viewport.doors();
    ui.inspector.lampFactors = ui.viewport.instance().player.lampFactors;
    ui.inspector.update(ui.layout.shows(Tab::Lists));
    const bool changed = ui.viewport.update(seconds, ui.picture.size * ImGui::GetIO().DisplayFramebufferScale.x);
    ui.triage.update();
    followShot(ui);
    selectLampOfFinding(ui);
    followFile(ui.outliner);
    drawPictures(ui);
    ui.tour.drawCaption();
    applyControls(ui, window, float(seconds));
    return changed || ui.viewport.instance().isMoving() || ui.viewport.isPlayingMove();
}

/// `onOpened` is called once the first level has its rooms.
void runFrames(Ui& ui, Window& window, std::function<void()> onOpened) {
    std::string title;
    std::filesystem::path remembered;
    Stopwatch clock;
    Stopwatch sinceChange;
    int saves = 0;
    while (!ui.quits || ui.bench.isKeeping()) {
        // A software renderer would take its frames from the cores that bake.
        const bool awaitsResults = (ui.bench.isBusy() || ui.inspector.isBusy()) && !gl::isSoftwareRenderer();
        window.beginFrame(sinceChange.seconds() > 0.3 && !awaitsResults ? 0.1 : 0);
        if (runFrame(ui, window, std::exchange(clock, {}).seconds())) sinceChange = {};
        if (onOpened && ui.bench.shown.ready) std::exchange(onOpened, nullptr)();
        if (const std::string now = titleOf(ui); std::exchange(title, now) != now) window.setTitle(title);
        window.endFrame();
        const std::filesystem::path& path = ui.picture.ready().scene().path;
        const bool isOther = remembered != path;
        if (isOther && !remembered.empty()) {
            ui.showsInvitation = false;
            if (ui.picture.ready().pluggedFrom != remembered) restoreView(ui.layout, ui.viewport);
        }
        if (isOther) ui.layout.remember(remembered = path);
        noteView(ui);
        if (std::exchange(saves, ui.bench.live.saveCount()) != ui.bench.live.saveCount() || isOther)
            keepPreferences(ui, window);
    }
    keepPreferences(ui, window);
}

}  // namespace

void show(Opening opening) {
    Preferences layout;
    std::string failure;
    try {
        layout = readPreferences();
    } catch (const InputError& error) {
        failure = error.what();
    }
    Window window{opening.size.value_or(ivec2{layout.windowSize[0], layout.windowSize[1]})};
    Workbench bench{opening.settingsFor};
    bench.given = std::move(opening.bake);
    bench.live.open(opening.path, std::exchange(opening.file, nullptr));
    if (!awaitLevel(window, bench)) return;

    Viewport viewport{bench};
    viewport.view = opening.view;
    if (!opening.isDefault) restoreView(layout, viewport);
    opening.aimCamera(viewport.instance().ready->scene(), viewport.instance().player);
    Ui ui{bench, viewport, layout};
    ui.showsInvitation = opening.isDefault;
    try {
        runFrames(ui, window, [&] {
            if (!failure.empty()) bench.message = failure;
            opening.onOpened(*bench.shown.ready);
            if (!opening.shots.empty() && bench.takeAsShots(opening.shots)) layout.goTo(Tab::Leaks);
        });
    } catch (const std::exception&) {
        if (const auto rescued = bench.live.rescue())
            opening.warn(fmt::format("your unsaved edits are in {}; to use them, take its last ending off its name",
                                     rescued->string()));
        throw;
    }
}

}  // namespace lt::viewer
