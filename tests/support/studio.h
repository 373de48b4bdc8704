#pragma once

#include "render/playback/player.h"
#include "render/renderer.h"
#include "tests/support/support.h"
#include "validation/timing/luma.h"

namespace lt::test {

/// A level with a player and a renderer. Its sky is black and its sun is off until a test says otherwise, so that
/// unlit cards are all that shows.
struct Studio {
    explicit Studio(Level resolved)
        : level{std::move(resolved)}, tracer{level}, player{level, tracer}, renderer{(needOpenGl(), level)} {}
    explicit Studio(const GltfWriter& scene) : Studio{open(scene)} {}

    /// In the scene's own coordinates.
    Camera aimed(vec3 eye, vec3 target) const {
        return lookAt(eye - vec3{level.scene->origin}, target - vec3{level.scene->origin});
    }

    Luma draw(Frame frame, View view = View::Final) {
        if (!frame.pose) frame.pose = rest;
        renderer.draw(frame, settings, view, size);
        return Luma{renderer.readValues()};
    }
    Luma frameAt(double time, View view = View::Final) { return draw(player.advanceTo(time, settings), view); }

    const Level level;
    const Tracer tracer;
    Player player;
    Renderer renderer;
    std::shared_ptr<const Pose> rest = std::make_shared<Pose>(restPose(*level.scene));
    RenderSettings settings{.sunIntensity = 0, .skyIntensity = 0, .antiAliasing = false, .shadowSize = 256};
    ivec2 size{160, 90};
};

inline float brightest(const Luma& picture) {
    return std::ranges::max(picture.values);
}

inline float middleOf(const Luma& picture) {
    return picture.at(picture.size / 2);
}

inline int card(GltfWriter& scene, const std::string& name, const Box& box, float brightness = 1) {
    return scene.part(
        name, block(box),
        scene.material({.color = vec3{brightness}, .more = R"({"extensions": {"KHR_materials_unlit": {}}})"}));
}

}  // namespace lt::test
