#include <nlohmann/json.hpp>

#include "assets/shrine/parts.h"
#include "render/camera.h"

namespace lt::demos::shrine {
namespace {

using glm::smoothstep;

struct Shot {
    float end;
    std::function<Camera(float)> cameraAt;
};

/// Looks at the target or, as `up` nears 1, high into the sky over it.
Camera swinging(vec3 eye, vec3 target, float up) {
    return lookAt(eye, target + vec3{0, 2.5f * distance(eye, target) * up, 0});
}

std::vector<Shot> shots() {
    return {
        // Out of the dark hall behind the runner: the outside is white, and settles.
        {10.5f, [](float t) { return lookAt({0.9f, 1.7f, runnerAt(t).z + 5.5f}, {0, 2.7f, runnerAt(t).z - 6}); }},
        // The valley has no afterglow, so this swing leaves none.
        {17,
         [](float t) {
             return swinging({-44 + 0.9f * (t - 10), 7, -70}, {0, -3, -30 - 1.5f * (t - 10)},
                             1 - smoothstep(11.2f, 11.5f, t));
         }},
        {22.5f,
         [](float t) {
             return lookAt(runnerAt(t) + vec3{1.3f, 0.2f, 4.2f}, mix(runnerAt(t), giantAt(t), 0.5f) + vec3{0, 1, 0});
         }},
        {28.5f,
         [](float t) {
             return lookAt({8 + 0.8f * (t - 22), 2.5f, -87}, mix(giantAt(t), runnerAt(t), 0.4f) + vec3{0, 2.5f, 0});
         }},
        {33,
         [](float t) {
             const vec3 hand = (runnerAt(t - 1.0f / 6) + runnerAt(t + 1.0f / 6)) / 2.0f;  // half a shake apart
             return lookAt(hand + vec3{7, -1, 8}, hand + vec3{-1.5f, 0.5f, 0});
         }},
        // The plain has one, so this swing does.
        {36.5f,
         [](float t) {
             return swinging({33, 6, -90}, giantAt(t) * vec3{1, 0, 1} + vec3{4, -2, 3},
                             1 - smoothstep(34.2f, 34.5f, t));
         }},
        // The crypt by its torches, and then its door sinks and lets the day in.
        {46,
         [](float t) {
             return lookAt({2.2f, -4.2f, glm::mix(32.0f, 25.6f, smoothstep(37.0f, 44.0f, t))},
                           mix(vec3{-1, -4, 20}, vec3{-9, -4, 24.8f}, smoothstep(38.0f, 42.0f, t)));
         }},
        {53, [](float t) { return lookAt(runnerAt(t) + vec3{-1.6f, 0.3f, -4.5f}, runnerAt(t) + vec3{1, 3.4f, 10}); }},
        {kLoopSeconds, [](float t) { return lookAt({2.6f - 0.12f * (t - 53), 1.6f, 31}, {-2.5f, 4.2f, 6}); }},
    };
}

Json captions() {
    const auto caption = [](double from, double to, const char* text) {
        return Json{{"from", from}, {"to", to}, {"text", text}};
    };
    Json wipe = caption(36.6, 41.4, "Plain cells let the daylight through the crypt's walls. Lighttight does not.");
    wipe["wipe"] = true;
    return {caption(0.3, 5, "Lighttight bakes light room by room, so none comes through a wall."),
            caption(5.2, 10.4, "Seen from a dark hall, the outside blinds. Then the eye settles."),
            caption(11.6, 16.8, "The sky's light and the sun's bounce are baked. The sun's shadows are drawn live."),
            caption(17.4, 22.3, "What moves takes its light from the same cells as the ground that it stands on."),
            caption(23, 28.3, "The blurs and the glow are timed in seconds, so they look the same at any frame rate."),
            caption(29, 32.8, "Press R to walk here yourself, or W A S D to fly."),
            caption(33.1, 36.4, "Each place has its own look. Here, light leaves an afterglow."),
            wipe,
            caption(41.5, 46, "A door lets the day in, with no new bake."),
            caption(46.6, 52.6, "Press L to search a level for cracks and leaks. Each finding shows where to fix it."),
            caption(53.4, 59.4, "Now try a level of your own: drop a .glb or .gltf on this window.")};
}

}  // namespace

void addTour(GltfWriter& out) {
    constexpr float kKeysASecond = 30;
    constexpr float kCutSeconds = 0.001f;
    std::vector<float> times;
    std::vector<vec4> positions;
    std::vector<vec4> rotations;
    const auto key = [&](float time, const Camera& camera) {
        times.push_back(time);
        positions.emplace_back(camera.position, 0);
        rotations.push_back(xyzw(camera.rotation));
    };
    float start = 0;
    for (const Shot& shot : shots()) {
        for (int i = 0; start + float(i) / kKeysASecond < shot.end - 0.01f; ++i)
            key(start + float(i) / kKeysASecond, shot.cameraAt(start + float(i) / kKeysASecond));
        key(shot.end - kCutSeconds, shot.cameraAt(shot.end - kCutSeconds));
        start = shot.end;
    }
    const Camera first = shots().front().cameraAt(0);
    key(kLoopSeconds, first);
    const int node = out.camera("tour", first.position, first.position + first.forward());
    out.patch(node, Json{{"extras", {{"captions", captions()}}}}.dump());
    out.animate(node, "translation", times, positions);
    out.animate(node, "rotation", times, rotations);
}

}  // namespace lt::demos::shrine
