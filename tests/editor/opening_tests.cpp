// What is on show while a level opens, and the background jobs when the user waits for none of them. .ci/tsan runs
// these under ThreadSanitizer.
#include <future>
#include <nlohmann/json.hpp>

#include "editor/viewport.h"
#include "tests/support/session.h"

namespace lt::test {
namespace {

const BakeSettings kRough{.generator = GeneratorKind::Trace, .cellSize = 2, .bounces = 0, .lines = 128};

/// A viewer whose levels do not finish opening until they are released.
class HeldViewer {
public:
    /// It returns once there is a preview.
    void open(const std::filesystem::path& path) {
        calls_ = 0;
        gate_ = (release_ = {}).get_future();
        bench.live.open(path);
        runUntil([&] { return bench.live.preview() != nullptr; });
        if (!viewport) viewport = std::make_unique<viewer::Viewport>(bench);
    }
    void release() {
        release_.set_value();
        settle();
    }
    void settle() {
        runUntil([&] { return !bench.isBusy(); });
    }
    Image picture() {
        viewport->update(0, {64, 36});
        return viewport->instance().renderer.readPicture();
    }

private:
    void runUntil(const std::function<bool()>& isDone) {
        for (bench.update(true); !isDone(); bench.update(true)) {
            if (!bench.isBusy()) FAIL(bench.message);
            std::this_thread::sleep_for(std::chrono::milliseconds{2});
        }
    }
    /// A level asks twice: before it is read, and when its rooms are known.
    Settings settingsOf(Settings settings) {
        if (++calls_ == 2) gate_.wait();
        settings.bake = kRough;
        settings.render.antiAliasing = settings.render.areaLooks = false;
        settings.render.shadowSize = 256;
        return settings;
    }

    std::atomic<int> calls_ = 0;
    std::promise<void> release_;
    std::future<void> gate_;

public:
    viewer::Workbench bench{
        [this](const std::filesystem::path&, Settings settings) { return settingsOf(std::move(settings)); }};
    std::unique_ptr<viewer::Viewport> viewport;
};

/// Of the green channel.
int brightestOf(const Image& image) {
    int most = 0;
    for (size_t i = 1; i < image.channels.size(); i += 4) most = std::max<int>(most, image.channels[i]);
    return most;
}

GltfWriter taggedRoom(const std::vector<Box>& holes) {
    GltfWriter scene = onGround(shell(kWest, 0.2f, holes));
    scene.area("room", kWest);
    return scene;
}

}  // namespace

TEST_CASE("a level is drawn before it has rooms and the camera stays when they arrive", "[threads]") {
    needOpenGl();
    HeldViewer viewer;
    viewer.open(save(taggedRoom({})));
    CHECK(!viewer.bench.live.ready());
    const std::shared_ptr<const viewer::ReadyLevel> preview = viewer.viewport->instance().ready;
    const vec3 eye{dvec3{2, 1.5, 2} - preview->scene().origin};
    viewer.viewport->moveCamera(lookAt(eye, eye + kEast), true);
    CHECK(brightestOf(viewer.picture()) > 50);

    viewer.release();
    CHECK(brightestOf(viewer.picture()) == 0);  // the room is sealed
    CHECK(viewer.viewport->camera().position == eye);
    CHECK(viewer.bench.shown.ready->level().geometry == preview->level().geometry);
    CHECK(!viewer.bench.live.preview());
}

TEST_CASE("an opening that is cancelled leaves the level and its edits", "[threads]") {
    needOpenGl();
    HeldViewer viewer;
    viewer.open(save(taggedRoom({})));
    viewer.release();
    viewer.bench.live.edit("rename",
                           [](LevelEditor& editor) { editor.rename({VolumeKind::Area, "room", "room"}, "den"); });
    viewer.settle();
    const std::shared_ptr<const viewer::ReadyLevel> edited = viewer.bench.shown.ready;

    viewer.open(save(house()));
    viewer.picture();
    CHECK(viewer.viewport->instance().ready->scene().path != edited->scene().path);
    viewer.bench.live.cancelOpening();
    viewer.release();
    viewer.picture();
    CHECK((viewer.viewport->instance().ready == edited && viewer.bench.live.hasUnsavedEdits()));
}

TEST_CASE("the camera stays where it was after a plug", "[threads]") {
    needOpenGl();
    Session session{taggedRoom({{{1, 1, -0.2f}, {1.02f, 1.8f, 0}}}), true};
    session.bench.checkLeaks();
    session.settle();
    const std::vector<Finding> findings = session.bench.findings.value_or(std::vector<Finding>{});
    REQUIRE(findings.size() == 1);
    session.bench.live.settings.render.shadowSize = 256;
    viewer::Viewport viewport{session.bench};
    const auto eye = [&] {
        viewport.update(0, {16, 9});
        return dvec3{viewport.camera().position} + session.scene().origin;
    };
    viewport.moveCamera(lookAt({1, 0.5f, 0.3f}, {0, 0, 0}), true);
    const dvec3 before = eye();

    const std::filesystem::path plugged = scratch("plugged.glb");
    session.bench.plug(findings[0].id, plugged);
    session.settle();
    CHECK(session.scene().path == plugged);
    CHECK(session.bench.findings.value_or(findings).empty());
    CHECK(distance(eye(), before) < 1e-4);
    session.reopened();  // the control: any other file has a camera of its own
    CHECK(distance(eye(), before) > 1);
}

TEST_CASE("jobs that overtake each other end in the light of the last edit", "[slow][threads]") {
    constexpr int kActions = 60;
    Session session{house(), true};
    viewer::Workbench& bench = session.bench;
    const VolumeRef window{VolumeKind::Portal, "window", "window"};
    const auto setOpen = [&](bool isOpen) {
        bench.live.edit("edit", [=](LevelEditor& editor) { editor.setKeys(window, {{"open", isOpen}}); });
    };
    const std::vector<std::function<void()>> actions{[&] { setOpen(false); },
                                                     [&] { bench.checkLeaks(); },
                                                     [&] { bench.live.undo(); },
                                                     [&] { bench.prepareForEdits(); },
                                                     [&] { bench.live.redo(); },
                                                     [&] { bench.plainBake(); },
                                                     [&] { bench.live.save(); },
                                                     [&] { bench.rebake(); },
                                                     [&] { bench.live.exportTo(scratch("exported.glb"), false); },
                                                     [&] { setOpen(true); },
                                                     [&] {
                                                         bench.live.settings.render.sunElevation =
                                                             20 + std::fmod(bench.live.settings.render.sunElevation + 7,
                                                                            40.0f);
                                                     },
                                                     [&] { bench.cancelBake(); },
                                                     [&] { bench.live.inferAgain({}); },
                                                     [&] { bench.live.open(session.path); }};
    Random random{1};
    for (size_t i = 0; i < kActions; ++i) {
        actions[i % actions.size()]();
        for (uint frames = random.bits() % 16; frames > 0; --frames) {
            bench.update(true);
            bench.progress();
            std::this_thread::sleep_for(std::chrono::milliseconds{3});
        }
    }
    session.settle();
    for (const bool isOpen : {true, false, true}) {
        setOpen(isOpen);
        session.settle();
        bench.checkLeaks();  // which starts a bake that was cancelled again
        session.settle();
        CHECK(bench.shown.ready == bench.live.ready());
        CHECK((session.ambientAt({1, 0, 2}) > 0) == isOpen);
    }
}

TEST_CASE("the control for ThreadSanitizer writes on two threads at once", "[.][race]") {
    int shared = 0;
    viewer::Task task;
    task.start([&](const Progress&, const viewer::Task::Post&) { shared = 1; });
    shared = 2;
    while (task.isRunning()) task.deliver();
    CHECK(shared > 0);
}

}  // namespace lt::test
