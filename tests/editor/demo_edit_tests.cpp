// Every volume of every demo is edited as the Edit panel does it, and the picture from where "Go there" stands follows.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/files.h"
#include "editor/viewport.h"
#include "tests/support/session.h"

namespace lt::test {
namespace {

class DemoSession {
public:
    /// With no bounces, a bake is quick, and differs from the last only by the light of the portal that was closed.
    DemoSession(const std::string& demo, bool visAreas)
        : bench{[=](const std::filesystem::path& scene, Settings defaults) {
              Settings settings = sceneSettings(scene, std::move(defaults));
              settings.bake = {.generator = GeneratorKind::Trace, .cellSize = 8, .bounces = 0, .lines = 128};
              settings.bake.visAreas = visAreas;
              settings.bake.colorLayers = settings.render.antiAliasing = settings.render.contactShadows = false;
              settings.render.areaLooks = false;
              settings.render.shadowSize = 256;
              return settings;
          }} {
        needOpenGl();
        bench.live.open(assetPath(fmt::format("{0}/{0}.glb", demo)));
        settle(true);
        original_ = bench.live.ready();
        viewport_ = std::make_unique<viewer::Viewport>(bench);
        viewport_->setPaused(true);
    }

    const Scene& scene() const { return original_->scene(); }

    /// Makes the edit, gives the edited level to `check`, and undoes it. Unless it `bakes`, the light is not waited
    /// for.
    void tryEdit(const std::function<void(LevelEditor&)>& edit, bool bakes,
                 const std::function<void(const Level&)>& check) {
        bench.live.edit("edit", edit);
        settle(bakes);
        check(bench.shown.ready->level());
        if (bench.live.hasUnsavedEdits()) bench.live.undo();
        settle(bakes);
        CHECK((!bench.live.hasUnsavedEdits() && bench.shown.ready->sceneHash == original_->sceneHash));
    }

    /// The most by which such an edit changes a channel of the picture.
    int changeOf(
        const VolumeRef& volume, View view, const std::function<void(LevelEditor&)>& edit,
        const std::function<void(const Level&)>& check = [](const Level&) {}) {
        viewer::Viewport& viewport = *viewport_;
        viewport.view = view;
        viewport.moveCamera(
            viewer::cameraFor(original_->level(), original_->tracer(), SceneBoxes{scene().sceneBoxes}, volume), true);
        const Image before = picture();
        int most = 0;
        tryEdit(edit, view != View::Areas, [&](const Level& edited) {
            check(edited);
            const Image after = picture();
            for (size_t i = 0; i < before.channels.size(); ++i)
                most = std::max(most, std::abs(before.channels[i] - after.channels[i]));
        });
        return most;
    }

    viewer::Workbench bench;

private:
    void settle(bool bakes) {
        for (bench.update(true); bench.isBusy() || bench.shown.ready != bench.live.ready(); bench.update(true)) {
            if (!bakes) bench.cancelBake();
            std::this_thread::sleep_for(std::chrono::milliseconds{2});
        }
        REQUIRE((bench.shown.bake || !bakes));
    }
    Image picture() {
        viewer::Viewport& viewport = *viewport_;
        for (int frame = 0; frame < 2 || viewport.instance().player.blendProgress() < 1 || viewport.scale() < 1;
             ++frame)
            viewport.update(0.5, {64, 36});
        return viewport.instance().renderer.readPicture();
    }

    std::shared_ptr<const viewer::ReadyLevel> original_;
    std::unique_ptr<viewer::Viewport> viewport_;
};

constexpr int kVisibleChange = 13;  // 5% of a channel

}  // namespace

TEST_CASE("every scene box of a demo changes the picture in it", "[slow]") {
    const std::string demo = GENERATE("shrine", "townhouse");
    INFO(demo);
    DemoSession session{demo, false};  // or a sealed room would be black in any look
    const Scene& scene = session.scene();
    REQUIRE(!scene.sceneBoxes.empty());
    for (size_t i = 0; i < scene.sceneBoxes.size(); ++i) {
        const VolumeRef box = refTo(scene, VolumeKind::SceneBox, i);
        INFO(box.name);
        CHECK(session.changeOf(box, View::Final,
                               [&](LevelEditor& editor) { editor.setKeys(box, {{"exposure", -4}}); }) > kVisibleChange);
    }
}

TEST_CASE("every area of a demo is split and every portal is closed", "[slow]") {
    const std::string demo = GENERATE("shrine", "townhouse", "leaky-house");
    INFO(demo);
    DemoSession session{demo, true};
    const std::shared_ptr<const viewer::ReadyLevel> ready = session.bench.live.ready();
    const Level& level = ready->level();
    const Scene& scene = session.scene();
    REQUIRE((scene.sceneBoxes.empty() || demo != "leaky-house"));  // or the test above leaves some out
    // The control: with no edit the picture stays as it is.
    CHECK(session.changeOf(refTo(scene, VolumeKind::Portal, 0), View::Ambient, [](LevelEditor&) {}) == 0);
    // A portal between dark rooms, or in a solid wall, has no light to lose. So each must close, and one must darken
    // its room.
    const auto close = [&](LevelEditor& editor, size_t portal) {
        editor.setKeys(refTo(scene, VolumeKind::Portal, portal), {{"open", false}});
    };
    bool hasDarkened = false;
    for (size_t i = 0; i < scene.portals.size() && !hasDarkened; ++i)
        hasDarkened = session.changeOf(refTo(scene, VolumeKind::Portal, i), View::Ambient,
                                       [&](LevelEditor& editor) { close(editor, i); }) > 0;
    CHECK(hasDarkened);
    session.tryEdit(
        [&](LevelEditor& editor) {
            for (size_t i = 0; i < scene.portals.size(); ++i) close(editor, i);
        },
        false,
        [](const Level& closed) { CHECK(std::ranges::none_of(closed.areas->portals(), &Portal::isOpenAtFirst)); });
    for (size_t area = 1; area < level.areas->names().size(); ++area) {
        const size_t volume = volumesOf(level, AreaId(area)).front();
        const VolumeRef room = refTo(scene, VolumeKind::Area, volume);
        const Placement box = placementOf(scene.areas[volume].volume);
        const vec3 across = box.axes[box.size.x >= box.size.z ? 0 : 2];
        INFO(room.name);
        CHECK(session.changeOf(
                  room, View::Areas,
                  [&](LevelEditor& editor) { editor.split(room, {across, -dot(across, box.centre)}); },
                  [&](const Level& split) { CHECK(roomsOf(split) > roomsOf(level)); }) > kVisibleChange);
    }
}

}  // namespace lt::test
