#include <thread>
#include "base/error.h"
#include "cli/bench/bench.h"
#include "editor/viewport.h"

namespace lt::cli {

namespace {

/// The viewer's own workbench and viewport, with no window to wait for.
class Session {
public:
    /// It returns once there is something to draw, which may be a preview.
    Session(const std::filesystem::path& scene, const Settings& settings, ivec2 size)
        : bench{[&settings](const std::filesystem::path&, const Settings&) { return settings; }}, size_{size} {
        bench.live.open(scene);
        const auto hasLevel = [&] { return bench.shown.ready || bench.live.preview(); };
        runUntil(hasLevel);
        if (!hasLevel()) throw InputError{bench.message};
        viewport = std::make_unique<viewer::Viewport>(bench);
    }

    void drawFrame(double seconds) {
        bench.update(true);
        if (viewport && !bench.shown.ready && !bench.live.preview()) throw InputError{bench.message};
        if (viewport && viewport->update(seconds, size_)) glFinish();
    }
    /// Or until there is nothing left to do. Time stands still.
    void runUntil(const std::function<bool()>& isDone) {
        do {
            std::this_thread::sleep_for(std::chrono::microseconds{200});
            drawFrame(0);
        } while (!isDone() && (bench.isBusy() || bench.isPreparing()));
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

/// In milliseconds from the edit.
struct EditTimes {
    double zoned, started, shown, finished;
};

EditTimes timeEdit(Session& session, const std::function<void(VolumeEditor&)>& change) {
    viewer::Workbench& bench = session.bench;
    const auto before = bench.shown.ready;
    const Stopwatch clock;
    const auto timeUntil = [&](const std::function<bool()>& isDone) {
        if (!isDone()) session.runUntil(isDone);
        return 1e3 * clock.seconds();
    };
    bench.live.edit("bench", change);
    return {timeUntil([&] { return bench.live.ready() != before; }),
            timeUntil([&] { return bench.progress().first == "bouncing" || bench.shown.ready != before; }),
            timeUntil([&] { return bench.shown.ready != before; }), timeUntil([] { return false; })};
}

}  // namespace

void benchStart(const std::filesystem::path& scene, const Settings& settings, ivec2 size, Figures& figures) {
    constexpr int kFrames = 30;
    const Stopwatch clock;
    Session session{scene, settings, size};
    session.drawFrame(0);
    figures.add("start/to a first picture", clock.seconds(), "s");
    session.runUntil([&] { return session.bench.shown.ready != nullptr; });
    figures.add("start/to a picture with rooms", clock.seconds(), "s");
    session.runUntil([&] { return session.bench.shown.bake != nullptr; });
    figures.add("start/to a picture with light", clock.seconds(), "s");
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
    constexpr size_t kMaxMoved = 2;
    constexpr float kMove = 0.2f;
    Session session{scene, settings, size};
    session.finish();
    session.bench.prepareForEdits();
    session.finish();

    const std::shared_ptr<const viewer::ReadyLevel> opened = session.bench.shown.ready;
    const std::vector<PortalTag>& portals = opened->scene().portals;
    std::vector<EditTimes> closed, moved;
    for (size_t i = 0; i < portals.size(); i += (portals.size() + kMaxPortals - 1) / kMaxPortals) {
        if (!portals[i].open) continue;
        const VolumeRef portal = refTo(opened->scene(), VolumeKind::Portal, i);
        closed.push_back(timeEdit(session, [&](VolumeEditor& editor) { editor.setKeys(portal, {{"open", false}}); }));
        if (moved.size() == kMaxMoved) continue;
        Placement placement = placementOf(portals[i].volume);
        placement.centre.y += kMove;
        moved.push_back(timeEdit(session, [&](VolumeEditor& editor) { editor.place(portal, placement); }));
    }
    if (closed.empty()) return;
    const auto median = [](std::vector<EditTimes> times, double EditTimes::* time) {
        std::ranges::sort(times, {}, time);
        return times[times.size() / 2].*time;
    };
    figures.add("edit/portals closed", double(closed.size()), "");
    figures.add("edit/to the zoning, median", median(closed, &EditTimes::zoned), "ms");
    figures.add("edit/to the first pass, median", median(closed, &EditTimes::started), "ms");
    figures.add("edit/to a picture, median", median(closed, &EditTimes::shown), "ms");
    figures.add("edit/to a picture, first", closed.front().shown, "ms");
    figures.add("edit/to a picture, worst", std::ranges::max(closed, {}, &EditTimes::shown).shown, "ms");
    figures.add("edit/to a finished bake, median", median(closed, &EditTimes::finished), "ms");
    figures.add("edit/a move, to the zoning", median(moved, &EditTimes::zoned), "ms");
    figures.add("edit/a move, to a picture", median(moved, &EditTimes::shown), "ms");
}

}  // namespace lt::cli
