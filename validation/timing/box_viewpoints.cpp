#include "level/trace/sampling.h"
#include "validation/timing/replay.h"

namespace lt {
namespace {

/// The fraction of a camera's picture that is distant, and the fraction that is a near surface of some size.
vec2 fractionsSeen(const Tracer& tracer, const Camera& camera, float farDistance) {
    constexpr ivec2 kRays{8, 5};
    vec2 fractions{0};
    for (int i = 0; i < kRays.x * kRays.y; ++i) {
        const Camera::Ray ray = camera.rayThrough(vec2{i % kRays.x, i / kRays.x} + 0.5f, kRays);
        const Hit hit = tracer.trace(ray.from, ray.direction);
        const float depth = hit.distance * dot(ray.direction, camera.forward());
        if (!hit.isBack()) fractions += vec2{depth > 1.15f * farDistance, depth > 0.3f && depth < farDistance};
    }
    return fractions / float(kRays.x * kRays.y);
}

}  // namespace

std::vector<BoxViewpoint> findBoxViewpoints(const Level& level, const Tracer& tracer, const SceneBoxes& boxes) {
    constexpr int kPlaces = 10;
    constexpr int kDirections = 16;
    const Scene& scene = *level.scene;
    std::vector<BoxViewpoint> viewpoints;
    for (int box = SceneBoxes::kNone; box < int(scene.sceneBoxes.size()); ++box) {
        const bool outside = box == SceneBoxes::kNone;
        Box around = outside ? level.bounds : boundsOf(scene.sceneBoxes[box].volume.triangles);
        for (size_t i = 0; outside && i < scene.sceneBoxes.size(); ++i)
            around.add(boundsOf(scene.sceneBoxes[i].volume.triangles));
        around = around.grown(outside ? 2 : 0);
        const float farDistance = (outside ? Look{} : scene.sceneBoxes[box].look).farDistance;

        Random random{1};
        float bestContrast = -1;
        for (int tries = 0, places = 0; tries < 2000 && places < kPlaces; ++tries) {
            vec3 eye = around.min + around.size() * vec3{random.unit(), random.unit(), random.unit()};
            const float height = tracer.trace(eye, {0, -1, 0}).distance;
            if (const vec3 standing = eye - vec3{0, height - 1.6f, 0};
                height > 1.6f && height < kInfinity && boxes.choose(standing, SceneBoxes::kNone) == box)
                eye = standing;
            if (boxes.choose(eye, SceneBoxes::kNone) != box || !tracer.isAir(eye)) continue;
            ++places;
            std::vector<std::pair<vec2, Camera>> views;
            for (int i = 0; i < kDirections; ++i) {
                const Camera camera = lookAt(eye, eye + (i == 0 ? vec3{0, -1, -0.2f} : randomDirection(random)));
                views.emplace_back(fractionsSeen(tracer, camera, farDistance), camera);
            }
            const auto bright = std::ranges::max(views, {}, [](const auto& view) { return view.first.x; });
            const auto dark = std::ranges::max(views, {}, [](const auto& view) { return view.first.y - view.first.x; });
            const float contrast = bright.first.x - dark.first.x + 0.1f * dark.first.y;
            if (contrast <= bestContrast) continue;
            if (std::exchange(bestContrast, contrast) >= 0) viewpoints.pop_back();
            viewpoints.push_back({box, bright.second, dark.second});
        }
    }
    return viewpoints;
}

}  // namespace lt
