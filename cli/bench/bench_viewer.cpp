#include <thread>
#include "base/error.h"
#include "cli/bench/bench.h"
#include "editor/viewport.h"

namespace lt::cli {

namespace {

/// The viewer's own workbench and viewport, with no window to wait for.
class Session {
public:
    /// It returns once the level is open, and need not be lit yet.
    Session(const std::filesystem::path& scene, const Settings& settings, ivec2 size)
        : bench{[&settings](const std::filesystem::path&, const Settings&) { return settings; }}, size_{size} {
        bench.live.open(scene);
        runUntil([&] { return bench.shown.ready != nullptr; });
        if (!bench.shown.ready) throw InputError{bench.message};
        viewport = std::make_unique<viewer::Viewport>(bench);
    }

    void drawFrame(double seconds) {
        bench.update(true);
        if (viewport && viewport->update(seconds, size_)) glFinish();
    }
    /// Or until there is nothing left to do. Time stands still.
    void runUntil(const std::function<bool()>& isDone) {
        do {
            std::this_thread::sleep_for(std::chrono::microseconds{200});
            drawFrame(0);
        } while (!isDone() && bench.isBusy());
    }
    void finish() {
        runUntil([] { return false; });
        if (!bench.shown.bake) throw MachineError{bench.message};
    }

    viewer::Workbench bench;
    std::unique_ptr<viewer::Viewport> viewport;

private:
    ivec2 size_;
};

}  // namespace

void benchStart(const std::filesystem::path& scene, const Settings& settings, ivec2 size, Figures& figures) {
    constexpr int kFrames = 30;
    const Stopwatch clock;
    Session session{scene, settings, size};
    figures.add("start/to an open level", clock.seconds(), "s");
    session.drawFrame(0);
    figures.add("start/to a first picture", clock.seconds(), "s");
    session.finish();
    figures.add("start/to a finished picture", clock.seconds(), "s");

    viewer::Viewport& viewport = *session.viewport;
    const auto turn = [&] {
        const Stopwatch watch;
        for (int i = 0; i < kFrames; ++i) {
            Camera camera = viewport.camera();
            camera.rotation = angleAxis(i % 8 < 4 ? 0.01f : -0.01f, vec3{0, 1, 0}) * camera.rotation;
            viewport.moveCamera(camera);
            session.drawFrame(1.0 / 60);
        }
        return watch.seconds() / kFrames;
    };
    turn();  // the picture's size settles
    figures.add("moving/a frame", 1e3 * turn(), "ms");
    figures.add("moving/the picture's width", std::floor(viewport.scale() * float(size.x)), "px");
}

void benchEdit(const std::filesystem::path& scene, const Settings& settings, ivec2 size, Figures& figures) {
    constexpr size_t kMaxPortals = 8;
    Session session{scene, settings, size};
    viewer::Workbench& bench = session.bench;
    session.finish();

    std::vector<double> shown, finished;
    const std::shared_ptr<const viewer::ReadyLevel> opened = bench.shown.ready;
    const std::vector<PortalTag>& portals = opened->scene().portals;
    for (size_t i = 0; i < portals.size(); i += (portals.size() + kMaxPortals - 1) / kMaxPortals) {
        if (!portals[i].open) continue;
        const auto before = bench.shown.ready;
        const Stopwatch clock;
        bench.live.edit("close", [&](VolumeEditor& editor) {
            editor.setKeys(refTo(opened->scene(), VolumeKind::Portal, i), {{"open", false}});
        });
        session.runUntil([&] { return bench.shown.ready != before; });
        shown.push_back(clock.seconds() * 1e3);
        session.finish();
        finished.push_back(clock.seconds() * 1e3);
        bench.live.undo();
        session.finish();
    }
    if (shown.empty()) return;
    std::ranges::sort(shown);
    std::ranges::sort(finished);
    figures.add("edit/portals closed", double(shown.size()), "");
    figures.add("edit/to a picture, median", shown[shown.size() / 2], "ms");
    figures.add("edit/to a picture, worst", shown.back(), "ms");
    figures.add("edit/to a finished bake, median", finished[finished.size() / 2], "ms");
}

}  // namespace lt::cli
