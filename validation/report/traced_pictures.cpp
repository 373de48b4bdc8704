#include "validation/report/traced_pictures.h"

#include "base/parallel.h"
#include "level/lights/daylight.h"
#include "render/camera.h"

namespace lt {
namespace {

constexpr ivec2 kTracedSize{300, 200};
constexpr vec3 kTracedSky{0.75f, 0.88f, 1.15f};

vec3 colorHit(const Level& level, const Hit& hit) {
    return hit.isBack() ? vec3{0.1f} : SideCodes::facetColor(level.geometry->facetColors[hit.facet]);
}

/// What a lamp at the camera adds, so that the shapes in a black room show.
float glimmerOn(const Hit& hit, vec3 direction) {
    return 0.02f + 0.07f * std::abs(dot(hit.normal, direction));
}

/// `colorAt` gives the linear colour at a point of the picture, in pixels. A pixel is the mean of `side` squared.
Image tracePicture(ivec2 size, int side, const auto& colorAt) {
    Image image{size.x, size.y};
    parallelFor(size_t(size.y), [&](size_t row) {
        const auto y = int(row);
        for (int x = 0; x < size.x; ++x) {
            vec3 color{0};
            for (int i = 0; i < side * side; ++i) {
                // No two samples share a row or a column, so a thin upright or level line is not missed.
                const int shuffled = i % side * side + i / side;
                const vec2 offset{(float(i) + 0.5f) / float(side * side),
                                  (float(shuffled) + 0.5f) / float(side * side)};
                color += colorAt(vec2{x, y} + offset) / float(side * side);
            }
            for (int channel = 0; channel < 3; ++channel)
                image.at(x, y)[channel] = uint8_t(std::lround(srgbSteps(color[channel] / (0.7f + color[channel]))));
            image.at(x, y)[3] = 255;
        }
    });
    return image;
}

/// An equirectangular picture from the room's first point, exposed for the light that the record has.
Image tracePanorama(const RoomLight& light, const RoomRecord& room, const RigidMove& move, int width) {
    constexpr float kDarkestExposed = 5e-4f;
    const float exposure = 0.6f / std::max(meanLight(room.light), kDarkestExposed);
    const vec3 eye = move(room.points[0]);
    return tracePicture({width, width / 2}, 1, [&](vec2 pixel) {
        const vec2 angles = pixel * (2 * kPi / float(width));
        const vec3 direction = move.turn * vec3{std::sin(angles.y) * std::cos(angles.x), std::cos(angles.y),
                                                std::sin(angles.y) * std::sin(angles.x)};
        const Hit hit = light.tracer.trace(eye, direction);
        if (hit.kind == Hit::Kind::Sky) return kTracedSky * std::max(kDaySky * exposure, 2.0f);
        const float lit = hit.kind == Hit::Kind::Front ? light.onSurface(hit) : 0;
        return colorHit(light.level, hit) * (lit * exposure + glimmerOn(hit, direction));
    });
}

/// A wide, stereographic view of a panorama.
Image viewOfPanorama(const Image& panorama, vec3 direction) {
    constexpr float kHalfHeight = 0.55f;  // the tangent of a quarter of the field of view, which is 115 degrees
    const Camera camera = lookAt(vec3{0}, direction);
    Image view{kTracedSize.x, kTracedSize.y};
    for (int i = 0; i < view.width * view.height; ++i) {
        const ivec2 pixel{i % view.width, i / view.width};
        const vec2 at = (2.0f * vec2{pixel} + 1.0f - vec2{kTracedSize}) * (kHalfHeight / float(view.height));
        const vec3 ray =
            normalize(2 * at.x * camera.right() - 2 * at.y * camera.up() + (1 - dot(at, at)) * camera.forward());
        const vec2 angles{std::atan2(ray.z, ray.x) + 2 * kPi, std::acos(std::clamp(ray.y, -1.0f, 1.0f))};
        const vec2 texel = angles * (float(panorama.width) / (2 * kPi)) - 0.5f;
        const auto read = [&](ivec2 step) {
            const ivec2 corner = ivec2{floor(texel)} + step;
            const uint8_t* color =
                panorama.at((corner.x + panorama.width) % panorama.width, std::clamp(corner.y, 0, panorama.height - 1));
            return vec4{color[0], color[1], color[2], 255};
        };
        const vec2 weight = fract(texel);
        const vec4 color =
            mix(mix(read({0, 0}), read({1, 0}), weight.x), mix(read({0, 1}), read({1, 1}), weight.x), weight.y);
        for (int channel = 0; channel < 4; ++channel)
            view.at(pixel.x, pixel.y)[channel] = uint8_t(std::lround(color[channel]));
    }
    return view;
}

}  // namespace

void addPanoramas(LevelRecord& record, const RoomLight& light, const Progress& progress) {
    constexpr double kPixelsInAll = 1.5e6;
    const int width = 2 * std::clamp(int(std::sqrt(kPixelsInAll / 2 / double(record.rooms.size()))), 48, 256);
    parallelFor(record.rooms.size(), progress, "picturing the rooms", [&](size_t i) {
        RoomRecord& room = record.rooms[i];
        if (!room.points.empty()) room.panorama = encodeWebp(tracePanorama(light, room, {}, width), 70);
    });
}

void traceChange(const LevelComparison& comparison, const Finding& finding, LeakPictures& pictures) {
    constexpr float kOutOfSight = 3;  // metres; a room that is this much further off wins if it has the place in view
    constexpr int kMaxWidth = 2048;
    const vec3 place = comparison.move.inverse()(finding.position);
    const RoomRecord* best = nullptr;
    float least = kInfinity;
    for (const RoomRecord& room : comparison.before.rooms) {
        if (room.panorama.empty() || room.points.empty()) continue;
        float away = kInfinity;
        for (const vec3 point : room.points) away = std::min(away, distance(point, place));
        const vec3 offset = comparison.move(room.points[0]) - finding.position;
        if (length(offset) > kLift &&
            comparison.light.tracer.isBlocked(finding.position, normalize(offset), length(offset)))
            away += kOutOfSight;
        if (away < least) std::tie(best, least) = std::pair{&room, away};
    }
    const std::optional<Image> before = best ? decodeImage(best->panorama) : std::nullopt;
    if (!before || before->width < 2 || before->width > kMaxWidth) return;
    const vec3 target = distance(place, best->points[0]) > kLift ? place : comparison.move.inverse()(finding.trail[0]);
    const vec3 direction = target == best->points[0] ? vec3{0, 0, -1} : target - best->points[0];
    pictures.before = viewOfPanorama(*before, direction);
    pictures.after = viewOfPanorama(tracePanorama(comparison.light, *best, comparison.move, before->width), direction);
}

Image traceDaylight(const Level& level, const Tracer& tracer, const DaylightView& view) {
    constexpr vec3 kSunlight{14, 11, 6};
    constexpr float kOutdoors = 6;
    const Camera camera = lookAt(view.eye, view.target);
    return tracePicture(kTracedSize, 3, [&](vec2 pixel) {
        const vec3 direction = normalize(camera.rayThrough(pixel, kTracedSize).direction);
        const Hit hit = tracer.trace(view.eye, direction);
        if (hit.kind == Hit::Kind::Sky) return kTracedSky * kOutdoors;
        const vec3 color = colorHit(level, hit);
        if (hit.kind != Hit::Kind::Front) return color * glimmerOn(hit, direction);
        const float facing = view.toSun ? dot(hit.normal, *view.toSun) : 0;
        const bool isSunlit = facing > 0 && !tracer.isBlocked(hit.point + hit.normal * (kLift / 10), *view.toSun);
        const bool isOutdoors =
            hit.place.area == AreaId::Exterior && hit.distance > distance(view.eye, view.target) + 1;
        return color * (kSunlight * (isSunlit ? facing : 0) + (isOutdoors ? kOutdoors : glimmerOn(hit, direction)));
    });
}

void addShotPictures(const ShotCheck& check, const Level& level, SceneReport& report, const Progress& progress) {
    constexpr int kMaxSide = 480;
    report.pictures.resize(std::min(size_t(report.settings.validate.pictures), report.findings.size()));
    for (size_t i = 0; i < report.pictures.size(); ++i) {
        lt::report(progress, "drawing the findings", float(i) / float(report.pictures.size()));
        const Finding& finding = report.findings[i];
        if (!isOfShots(finding.kind)) continue;
        auto [engine, reference, marked] = check.picturesOf(finding, kMaxSide);
        const Camera camera = check.shotOf(finding).cameraIn(*level.scene);
        const vec2 position = camera.project(finding.trail[1], {marked.width, marked.height});
        report.pictures[i] = {.workLight = std::move(marked),
                              .engine = std::move(engine),
                              .reference = std::move(reference),
                              .position = position};
    }
}

}  // namespace lt
