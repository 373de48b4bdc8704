#include "validation/report/leak_pictures.h"

#include "level/doors.h"
#include "render/lighting/reference_image.h"
#include "render/renderer.h"

namespace lt {
namespace {

constexpr ivec2 kWorkLightSize{720, 480};

/// The part of a segment that is before the camera, in pixels.
void addProjected(Segment segment, const Camera& camera, LeakPictures::Lines& lines) {
    constexpr float kNearest = 0.05f;
    const auto depthOf = [&](vec3 point) { return dot(point - camera.position, camera.forward()); };
    const vec2 depths{depthOf(segment.from), depthOf(segment.to)};
    if (std::max(depths.x, depths.y) <= kNearest) return;
    if (std::min(depths.x, depths.y) < kNearest)
        (depths.x < kNearest ? segment.from : segment.to) = segment.at((kNearest - depths.x) / (depths.y - depths.x));
    lines.push_back({camera.project(segment.from, kWorkLightSize), camera.project(segment.to, kWorkLightSize)});
}

void markFault(const Level& level, const Tracer& tracer, const Finding& finding, const Camera& camera,
               LeakPictures& pictures) {
    constexpr int kStretches = 16;
    constexpr float kOnSurface = 0.1f;
    pictures.position = camera.project(finding.position, kWorkLightSize);
    for (const Segment& line : finding.gap) addProjected(line, camera, pictures.gap);
    for (const Segment& edge : outlineOfNodes(level, finding)) {
        const auto isHidden = [&](int stretch) {
            const vec3 offset = edge.at((float(stretch) + 0.5f) / kStretches) - camera.position;
            return tracer.trace(camera.position, normalize(offset)).distance < length(offset) - kOnSurface;
        };
        for (int first = 0, last = 1; first < kStretches; first = last++) {
            const bool hidden = isHidden(first);
            while (last < kStretches && isHidden(last) == hidden) ++last;
            addProjected({edge.at(float(first) / kStretches), edge.at(float(last) / kStretches)}, camera,
                         hidden ? pictures.hiddenOutline : pictures.outline);
        }
    }
}

}  // namespace

void drawLeakPictures(const Level& level, const Tracer& tracer, const Bake& bake, SceneReport& report,
                      const Progress& progress) {
    constexpr ivec2 kSize{300, 200};
    constexpr int kPaths = 12;
    constexpr int kShadowSize = 1024;
    const size_t count = std::min(size_t(report.settings.validate.pictures), report.viewpoints.size());
    if (count == 0) return;
    Renderer renderer{level};
    renderer.setBake(bake);
    const auto pose = std::make_shared<Pose>(poseAt(*level.scene, 0));
    DoorDriver driver{level};
    for (size_t door = 0; door < level.leaves.size(); ++door) driver.chosen[door] = 0;
    const std::vector<float> doors = driver.drive(*pose);
    const Tracer shut = tracer.withDoors(doors);
    report.pictures.resize(count);
    for (size_t i = 0; i < count; ++i) {
        lt::report(progress, "drawing the findings", float(i) / float(count));
        const std::optional<Viewpoint>& viewpoint = report.viewpoints[i];
        if (!viewpoint) continue;
        Frame frame{.camera = lookAt(viewpoint->eye, viewpoint->target), .pose = pose, .doors = doors};
        RenderSettings settings = report.settings.render;
        settings.shadowSize = std::min(settings.shadowSize, kShadowSize);
        renderer.draw(frame, settings, viewFor(report.findings[i]), kWorkLightSize);
        report.pictures[i].workLight = renderer.readPicture();
        markFault(level, tracer, report.findings[i], frame.camera, report.pictures[i]);

        renderer.draw(frame, settings, View::Ambient, kSize);
        const SurfaceImage surfaces = renderer.readSurfaces();
        ReferenceImage traced{level, shut, ReferenceKind::Physical, report.settings, View::Ambient, surfaces};
        traced.addPaths(kPaths);
        const FloatImage ambient = traced.values();

        // One exposure for both, by the brighter of the two at a typical pixel.
        std::vector<float> values{1};
        for (size_t p = 0; p < surfaces.pixels.size(); ++p)
            if (!surfaces.pixels[p].isSky())
                values.push_back(std::max(surfaces.pixels[p].baked, ambient.channels[4 * p]));
        std::ranges::sort(values);
        settings.exposure =
            std::log2(0.25f / std::max(values[values.size() * 6 / 10], 5 * report.settings.validate.minAmbient));
        renderer.draw(frame, settings, View::Ambient, kSize);
        report.pictures[i].bake = renderer.readPicture();
        renderer.showTraced(ambient, View::Reference);
        report.pictures[i].reference = renderer.readPicture();
        renderer.showTraced(traced.error(ambient, report.settings.validate.minAmbient), View::AmbientError);
        report.pictures[i].error = renderer.readPicture();
    }
}

}  // namespace lt
