#pragma once

#include <thread>

#include "editor/workbench.h"
#include "scene/load.h"
#include "tests/support/support.h"

namespace lt::test {

inline const Box kWest{{0, 0, 0}, {4, 2.8f, 4}};
inline const Box kEastRoom{{4.2f, 0, 0}, {8, 2.8f, 4}};
inline const Box kWestWindow{{-0.2f, 1, 1}, {0, 2, 3}};
inline const Box kInnerDoor{{4, 0, 1.5f}, {4.2f, 2.1f, 2.5f}};

/// Two rooms in a row behind one window, and a shed far off with a window of its own.
inline GltfWriter house(bool hasDoorPortal = true) {
    GltfWriter scene;
    scene.part(
        "house",
        shell({kWest.min, kEastRoom.max}, 0.2f, {kWestWindow}).add(pierced({{4, 0, 0}, {4.2f, 2.8f, 4}}, {kInnerDoor})),
        -1);
    scene.part("stool", block({{0.2f, 0, 0.2f}, {0.5f, 0.4f, 0.5f}}), -1);
    scene.part("shed", shell(kWest, 0.2f, {kWestWindow}).moved({0, 0, 40}), -1);
    const vec3 away{0, 0, 40};
    scene.area("west", kWest);
    scene.area("east", kEastRoom);
    scene.area("shed room", {kWest.min + away, kWest.max + away});
    scene.portal("window", kWestWindow);
    scene.portal("shed window", {kWestWindow.min + away, kWestWindow.max + away});
    if (hasDoorPortal) scene.portal("door", kInnerDoor);
    return scene;
}

/// Only a few lines in a thousand reach the sky from the second room, so it takes many to tell its light to 20%.
inline BakeSettings steady(GeneratorKind generator) {
    return {.generator = generator, .cellSize = 1, .lines = 8192};
}

/// The viewer, without its window.
struct Session {
    /// A rough one is for tests that do not read the light.
    explicit Session(const GltfWriter& scene, bool isRough = false) : path{test::save(scene)} {
        if (isRough) bake = {.generator = GeneratorKind::Trace, .cellSize = 2, .bounces = 0, .lines = 128};
        reopened();
    }
    /// Opens the file anew, and gives the settings then in force.
    const Settings& reopened() {
        bench.live.open(path);
        settle();
        return bench.live.settings;
    }
    void runUntil(const std::function<bool()>& isDone) {
        const Stopwatch clock;
        for (bench.update(true); !isDone(); bench.update(true)) {
            if (clock.seconds() > 300) FAIL("it hangs: " << bench.message);
            std::this_thread::sleep_for(std::chrono::milliseconds{2});
        }
    }
    void settle() {
        runUntil([&] { return !bench.isBusy(); });
    }
    void edit(const std::function<void(LevelEditor&)>& change) {
        bench.live.edit("edit", change);
        settle();
    }
    void save() {
        bench.live.save();
        settle();
        REQUIRE(has(bench.message, "Saved"));
    }
    const Level& level() const { return bench.shown.ready->level(); }
    const Scene& scene() const { return bench.shown.ready->scene(); }
    float ambientAt(dvec3 point) const { return bench.shown.bake->read(point, kUp).ambient; }

    std::filesystem::path path;
    BakeSettings bake = steady(GeneratorKind::Trace);
    viewer::Workbench bench{[this](const std::filesystem::path& scene, Settings defaults) {
        defaults.bake = bake;
        return sceneSettings(scene, defaults);
    }};
};

}  // namespace lt::test
