#include "validation/leaks/air.h"
#include "validation/timing/replay.h"

namespace lt {
namespace {

/// The share of a camera's picture that is distant, and the share that is a near surface of some size.
vec2 sharesSeen(const Tracer& tracer, const Camera& camera, float farDistance) {
    constexpr ivec2 kLines{8, 5};
    vec2 shares{0};
    for (int i = 0; i < kLines.x * kLines.y; ++i) {
        const Camera::Ray ray = camera.rayThrough(vec2{i % kLines.x, i / kLines.x} + 0.5f, kLines);
        const Sight sight = tracer.look(ray.from, ray.direction);
        const float depth = sight.distance * dot(ray.direction, camera.forward());
        if (!sight.isBack()) shares += vec2{depth > 1.15f * farDistance, depth > 0.3f && depth < farDistance};
    }
    return shares / float(kLines.x * kLines.y);
}

}  // namespace

std::vector<Stand> findStands(const Level& level, const Tracer& tracer, const SceneBoxes& boxes) {
    constexpr int kPlaces = 10;
    constexpr int kDirections = 16;
    const Scene& scene = *level.scene;
    std::vector<Stand> stands;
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
            const float height = tracer.look(eye, {0, -1, 0}).distance;
            if (const vec3 standing = eye - vec3{0, height - 1.6f, 0};
                height > 1.6f && height < kInfinity && boxes.choose(standing, SceneBoxes::kNone) == box)
                eye = standing;
            if (boxes.choose(eye, SceneBoxes::kNone) != box || !tracer.isAir(eye)) continue;
            ++places;
            std::vector<std::pair<vec2, Camera>> views;
            for (int i = 0; i < kDirections; ++i) {
                const Camera camera = lookAt(eye, eye + (i == 0 ? vec3{0, -1, -0.2f} : randomDirection(random)));
                views.emplace_back(sharesSeen(tracer, camera, farDistance), camera);
            }
            const auto bright = std::ranges::max(views, {}, [](const auto& view) { return view.first.x; });
            const auto dark = std::ranges::max(views, {}, [](const auto& view) { return view.first.y - view.first.x; });
            const float contrast = bright.first.x - dark.first.x + 0.1f * dark.first.y;
            if (contrast <= bestContrast) continue;
            if (std::exchange(bestContrast, contrast) >= 0) stands.pop_back();
            stands.push_back({box, bright.second, dark.second});
        }
    }
    return stands;
}

}  // namespace lt
