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
        {38.5f,
         [](float t) {
             return swinging({33, 6, -90}, giantAt(t) * vec3{1, 0, 1} + vec3{4, -2, 3},
                             1 - smoothstep(34.2f, 34.5f, t));
         }},
        // The crypt by its torches, and then its door sinks and lets the day in.
        {46,
         [](float t) {
             return lookAt({1.2f + 0.1f * (t - 38), -4.3f, 34.5f - 0.5f * (t - 38)},
                           mix(vec3{-1, -4, 20}, vec3{-9, -4.2f, 23.5f}, smoothstep(38.0f, 43.0f, t)));
         }},
        {53, [](float t) { return lookAt(runnerAt(t) + vec3{-1.6f, 0.3f, -4.5f}, runnerAt(t) + vec3{1, 3.4f, 10}); }},
        {kLoopSeconds, [](float t) { return lookAt({2.6f - 0.12f * (t - 53), 1.6f, 31}, {-2.5f, 4.2f, 6}); }},
    };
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
    out.animate(node, "translation", times, positions);
    out.animate(node, "rotation", times, rotations);
}

}  // namespace lt::demos::shrine
