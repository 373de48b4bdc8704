#include "validation/report/leak_pictures.h"

#include "render/lighting/reference_image.h"
#include "render/renderer.h"
#include "validation/leaks/air.h"

namespace lt {

Viewpoint viewpointOf(const Level& level, const Tracer& tracer, const Finding& finding) {
    const vec3 start = finding.trail.empty() ? finding.position + vec3{0, 0, 1} : finding.trail.front();
    const vec3 back = finding.trail.size() > 1 && distance(start, finding.trail[1]) > 1e-4f
                          ? normalize(start - finding.trail[1])
                          : vec3{0, 0, 1};
    // A thin wall is fixed on its bright side, and shows on its dark one.
    const vec3 target =
        finding.kind == FindingKind::ThinWall && finding.trail.size() > 1 ? finding.trail[1] : finding.position;
    const vec3 before = target + back * std::min(0.25f, 0.5f * tracer.trace(target + back * kLift, back).distance);
    const AreaMap& map = *level.areas;
    const float wanted = std::clamp(finding.bounds.empty() ? 0 : 1.3f * length(finding.bounds.size()), 2.0f, 5.0f);
    Viewpoint best{start, target};
    float bestScore = -kInfinity;
    Random random{1};
    for (int i = 0; i < 64; ++i) {
        const vec3 direction = randomDirection(back, random);
        const float away = std::min(wanted, 0.85f * tracer.trace(before, direction).distance);
        const vec3 eye = before + direction * away;
        const float clearance =
            std::min({tracer.trace(eye, {0, 1, 0}).distance, tracer.trace(eye, {0, -1, 0}).distance, 0.8f});
        const float score = 2 * away / wanted + 2 * dot(direction, back) - 0.7f * std::abs(direction.y) + clearance +
                            2 * float(map.placeAt(eye).area == map.placeAt(start).area);
        if (score > bestScore) best.eye = eye;
        bestScore = std::max(bestScore, score);
    }
    return best;
}

void drawLeakPictures(const Level& level, const Tracer& tracer, const Bake& bake, SceneReport& report,
                      const Progress& progress) {
    constexpr ivec2 kSize{300, 200};
    constexpr int kPaths = 12;
    const size_t count = std::min(size_t(report.settings.validate.pictures), report.viewpoints.size());
    if (count == 0) return;
    Renderer renderer{level};
    renderer.setBake(bake);
    const Reference reference{level, tracer, ReferenceKind::Physical, report.settings.bake};
    const auto pose = std::make_shared<Pose>(poseAt(*level.scene, 0));
    report.pictures.resize(count);
    for (size_t i = 0; i < count; ++i) {
        lt::report(progress, "drawing the findings", float(i) / float(count));
        const std::optional<Viewpoint>& viewpoint = report.viewpoints[i];
        if (!viewpoint) continue;
        Frame frame{.camera = lookAt(viewpoint->eye, viewpoint->target, 1.1f), .pose = pose};
        RenderSettings settings{.normalPush = report.settings.render.normalPush};
        renderer.draw(frame, settings, View::Ambient, kSize);
        const SurfaceImage surfaces = renderer.readSurfaces();
        ReferenceImage traced{reference, surfaces};
        traced.addPaths(kPaths);
        const FloatImage ambient = traced.ambient();

        // One exposure for both, by the brighter of the two at a typical pixel.
        std::vector<float> values{1};
        for (size_t p = 0; p < surfaces.pixels.size(); ++p)
            if (!surfaces.pixels[p].isSky())
                values.push_back(std::max(surfaces.pixels[p].ambient, ambient.channels[4 * p]));
        std::ranges::sort(values);
        settings.exposure =
            std::log2(0.25f / std::max(values[values.size() * 6 / 10], 5 * report.settings.validate.minAmbient));
        renderer.draw(frame, settings, View::Ambient, kSize);
        report.pictures[i].bake = renderer.readPicture();
        renderer.showTraced(ambient, View::Reference);
        report.pictures[i].reference = renderer.readPicture();
        renderer.showTraced(traced.error(ambient, report.settings.validate.minAmbient), View::Error);
        report.pictures[i].error = renderer.readPicture();
    }
}

}  // namespace lt
