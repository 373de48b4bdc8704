#include "validation/report/leak_pictures.h"

#include "level/zoning/doors.h"
#include "render/lighting/reference_image.h"
#include "render/renderer.h"
#include "validation/leaks/moving_leaks.h"

namespace lt {
namespace {

constexpr ivec2 kWorkLightSize{720, 480};

/// The part of a segment that is before the camera, in pixels.
void addProjected(Segment segment, const Camera& camera, LeakPictures::Lines& lines) {
    constexpr float kNearest = 0.05f;
    const auto depthOf = [&](vec3 point) { return dot(point - camera.position, camera.forward()); };
    const vec2 depths{depthOf(segment.from), depthOf(segment.to)};
    if (std::max(depths.x, depths.y) <= kNearest) return;
    if (std::min(depths.x, depths.y) < kNearest) {
        vec3& nearEnd = depths.x < kNearest ? segment.from : segment.to;
        nearEnd = segment.at((kNearest - depths.x) / (depths.y - depths.x));
    }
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

/// The reference is only noise where the few paths of a picture must find a fine crack.
bool spoilsAmbient(const Finding& finding, const ValidateSettings& settings) {
    if (finding.kind == FindingKind::Crack) return finding.stops >= settings.crackStops;
    return finding.kind <= FindingKind::ThinWall;
}

/// Whether enough of a picture differs from its usual colour for anyone to see something in it.
bool showsSomething(const Image& image) {
    constexpr int kVisibleSteps = 16;
    constexpr size_t kOneIn = 200;
    const size_t pixels = image.channels.size() / 4;
    for (size_t channel = 0; channel < 3; ++channel) {
        std::vector<uint8_t> values(pixels);
        for (size_t i = 0; i < pixels; ++i) values[i] = image.channels[4 * i + channel];
        std::ranges::sort(values);
        if (values[pixels - 1 - pixels / kOneIn] - values[pixels / kOneIn] >= kVisibleSteps) return true;
    }
    return false;
}

/// Whether the bake is off by a stop over a patch, and not only at the odd pixel.
bool showsAnError(const SurfaceImage& surfaces, const FloatImage& reference, float floor) {
    constexpr size_t kOneIn = 20;
    size_t off = 0;
    for (size_t p = 0; p < surfaces.pixels.size(); ++p) {
        const auto [low, high] = std::minmax({surfaces.pixels[p].baked, reference.channels[4 * p]});
        off += size_t(!surfaces.pixels[p].isSky() && high > 2 * std::max(low, floor));
    }
    return off * kOneIn > surfaces.pixels.size();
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
        if (!viewpoint || isOfShots(report.findings[i].kind)) continue;
        Frame frame{.camera = lookAt(viewpoint->eye, viewpoint->target), .pose = pose, .doors = doors};
        RenderSettings settings = report.settings.render;
        settings.shadowSize = std::min(settings.shadowSize, kShadowSize);
        renderer.draw(frame, settings, viewFor(report.findings[i]), kWorkLightSize);
        report.pictures[i].workLight = renderer.readPicture();
        markFault(level, tracer, report.findings[i], frame.camera, report.pictures[i]);
        // The level's own reference has no moving rooms in it.
        if (!spoilsAmbient(report.findings[i], report.settings.validate) || movingRoomOf(report.findings[i], level))
            continue;

        renderer.draw(frame, settings, View::Ambient, kSize);
        const SurfaceImage surfaces = renderer.readSurfaces();
        ReferenceImage traced{level, shut, ReferenceKind::Physical, report.settings, View::Ambient, surfaces};
        traced.addPaths(kPaths);
        const FloatImage ambient = traced.values();
        if (!showsAnError(surfaces, ambient, report.settings.validate.minAmbient)) continue;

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
        // A black bake says something only beside a reference that is not.
        if (!showsSomething(report.pictures[i].bake) && !showsSomething(report.pictures[i].reference))
            report.pictures[i].bake = report.pictures[i].reference = report.pictures[i].error = {};
    }
}

}  // namespace lt
