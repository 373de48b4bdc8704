#include "validation/shots/posed_level.h"

#include "base/parallel.h"
#include "level/trace/sampling.h"
#include "level/zoning/doors.h"

namespace lt {
namespace {

/// A darker surface shows more of its gloss than of the light that falls on it.
constexpr float kMinJudgedAlbedo = 0.03f;
/// An emissive map's black may be this far from 0 once it is compressed.
constexpr float kMaxBlackTexel = 0.004f;

vec3 weightsOf(const Triangle& triangle, vec3 point) {
    const vec3 normal = triangle.doubleAreaNormal();
    const auto weight = [&](int a, int b) { return dot(cross(triangle[a] - point, triangle[b] - point), normal); };
    return vec3{weight(1, 2), weight(2, 0), weight(0, 1)} / dot(normal, normal);
}

}  // namespace

PosedLevel::Posing PosedLevel::posingOf(const Level& level, bool opensDoors) {
    Posing posing{poseAt(*level.scene, 0)};
    if (!opensDoors) posing.doors = DoorDriver{level}.drive(posing.pose);
    return posing;
}

PosedLevel::PosedLevel(const Level& posed, const Tracer& open, const Settings& settings, bool opensDoors)
    : PosedLevel{posed, open, settings, posingOf(posed, opensDoors)} {}

PosedLevel::PosedLevel(const Level& posed, const Tracer& open, const Settings& settings, Posing posing)
    : level{posed},
      pose{std::move(posing.pose)},
      tracer{open.withDoors(std::move(posing.doors))},
      day{daylightOf(settings.render, sunIn(*posed.scene, pose))},
      lamps{bakedLamps(posed, pose, settings.render.lampIntensity)},
      reference_{posed, tracer, ReferenceKind::Physical, settings} {
    constexpr float kShadeReach = 1;
    const Scene& scene = *level.scene;
    for (const Surface& surface : level.geometry->surfaces)
        if (surface.kind == kPane && !surface.isDegenerate()) occluders_.push_back(makeFacet(surface.triangle, kSheet));
    std::vector<Box> moving;
    for (const Instance& instance : scene.instances) {
        mirrored_.push_back(isMirrored(instance, pose));
        if (instance.role != Role::Dynamic && instance.role != Role::Character) continue;
        Box bounds;
        for (const Primitive& primitive : scene.meshes[instance.mesh].primitives) {
            const std::vector<Vertex> vertices = posedVertices(scene, instance, primitive, pose);
            for (size_t i = 0; i < primitive.indices.size(); i += 3) {
                const auto corner = [&](size_t k) { return vertices[primitive.indices[i + k]].position; };
                const Triangle triangle{{corner(0), corner(1), corner(2)}};
                if (!(triangle.area() > 0)) continue;
                occluders_.push_back(makeFacet(triangle, kSheet));
                bounds.add(triangle.bounds());
            }
        }
        moving.push_back(bounds.grown(kShadeReach));
    }
    moving_ = BoxTree{moving};
    if (!occluders_.empty()) occluderCaster_.emplace(occluders_);
}

float PosedLevel::freeDistance(vec3 from, vec3 direction, float reach) const {
    reach = std::min(reach, tracer.trace(from, direction, 0, reach).distance);
    return occluderCaster_ ? std::min(reach, occluderCaster_->trace(from, direction, 0, reach).distance) : reach;
}

PixelHit PosedLevel::tracePixel(const Camera::Ray& ray, bool showsMaterials, uint random) const {
    Hit hit = tracer.trace(ray.from, ray.direction, random);
    const Hit nearer = occluderCaster_ ? occluderCaster_->trace(ray.from, ray.direction, 0, hit.distance) : Hit{};
    const bool isCovered = nearer.kind != Hit::Kind::Sky;
    if (isCovered) hit = nearer;
    if (hit.kind == Hit::Kind::Sky) return {};
    PixelHit pixel{{hit.point, hit.normal, hit.place.area}, PixelHit::Kind::Unjudged, hit.distance};
    if (isCovered || hit.kind != Hit::Kind::Front) return pixel;

    const Scene& scene = *level.scene;
    const Geometry& geometry = *level.geometry;
    pixel.surface = geometry.facetSurfaces[hit.facet];
    const Surface& surface = geometry.surfaces[pixel.surface];
    const Material& material = scene.materials[geometry.primitiveOf(surface).material];
    // An engine culls the side that the file has as the back, and shows what is behind it.
    bool isJudged = !material.unlit && !surface.isCutOut && (!surface.isTurned || surface.doubleSided);
    if (showsMaterials || maxOf(material.emissive) > 0) {
        const Vertex vertex = interpolate(geometry.verticesOf(surface, mirrored_[surface.instance]),
                                          weightsOf(surface.triangle, hit.point));
        isJudged &= maxOf(scene.emissionAt(material, vertex)) <= kMaxBlackTexel * maxOf(material.emissive);
        if (showsMaterials) pixel.color = scene.baseColorAt(material, vertex);
    }
    const bool isMetal = material.metallic > 0.5f && material.metallicRoughnessMap.texture < 0;
    if (showsMaterials) isJudged &= !isMetal && luminance(pixel.color) >= kMinJudgedAlbedo;
    if (isJudged) pixel.kind = PixelHit::Kind::Judged;
    return pixel;
}

std::vector<PixelHit> PosedLevel::tracePixels(const Camera& camera, ivec2 size, bool showsMaterials) const {
    std::vector<PixelHit> pixels(size_t(size.x) * size.y);
    parallelFor(pixels.size(), [&](size_t i) {
        const vec2 at = vec2{i % size.x, i / size.x} + 0.5f;
        pixels[i] = tracePixel(camera.rayThrough(at, size), showsMaterials, hashBits(uint(i)));
    });
    return pixels;
}

SourceLight PosedLevel::directAt(const Receiver& receiver, int rays, Random& random) const {
    const DirectLight& direct = reference_.direct();
    const auto& [point, normal, area] = receiver;
    const vec3 from = point + normal * kLift;
    SourceLight light{0};
    if (day.hasSun()) light[kSun] = day.sunColor * direct.fromLamp(day.unitSun(), from, normal, area, random.bits());
    if (lamps.size() <= size_t(rays)) {
        for (const PlacedLamp& lamp : lamps) light[kLamps] += direct.fromLamp(lamp, from, normal, area, random.bits());
    } else {
        for (int i = 0; i < rays; ++i)
            light[kLamps] += direct.fromAnyLamp(lamps, from, normal, area, random) / float(rays);
    }
    return light;
}

SourceLight PosedLevel::indirectAt(const Receiver& receiver, int paths, Random& random) const {
    const LightEstimate sums =
        reference_.estimate(receiver.point, receiver.normal, receiver.area, paths, random.bits());
    return {sums.meanOf(sums.sky), sums.meanOf(sums.sunBounce), sums.meanOf(sums.lampBounce),
            sums.meanOf(sums.emissive)};
}

SourceLight PosedLevel::radianceAlong(vec3 from, vec3 direction, Random& random) const {
    const Hit hit = tracer.trace(from, direction, random.bits());
    SourceLight light{0};
    if (hit.kind == Hit::Kind::Sky) light[kSky] = day.skyColor;
    if (hit.kind != Hit::Kind::Front) return light;
    const Geometry& geometry = *level.geometry;
    const Receiver there{hit.point, hit.normal, hit.place.area};
    light = (directAt(there, 2, random) + indirectAt(there, 2, random)) * hit.albedo;
    light[kEmission] += level.scene->materials[geometry.primitiveOf(geometry.surfaceOf(hit.facet)).material].emissive;
    return light;
}

SourceLight PosedLevel::glossAt(const Receiver& surface, vec3 eye, Random& random) const {
    constexpr int kRays = 16;
    constexpr float kMinLobe = 0.1f;  // radians; a smoother surface has highlights that are smaller than a surfel
    const vec3 from = surface.point + surface.normal * kLift;
    const vec3 toEye = normalize(eye - from);
    const float cosine = std::max(dot(toEye, surface.normal), 0.05f);
    SourceLight light{0};
    for (int i = 0; i < kRays; ++i) {
        const float lobe = kMinLobe * float(1 + i % 4 * 2);
        const vec3 direction = normalize(reflect(-toEye, surface.normal) + lobe * randomDirection(random));
        if (dot(direction, surface.normal) > 0) light += radianceAlong(from, direction, random) * (2.0f / kRays);
    }
    // GGX is brightest for the roughness that equals the half vector's tilt, where it has a density of 1 / (4 pi
    // tilt²).
    const auto highlightOf = [&](const PlacedLamp& lamp) {
        const vec3 toLamp{lampAt(lamp.shape, from)};
        const float tilt = std::max(distance(normalize(toLamp + toEye), surface.normal), kMinLobe);
        const float facing = std::max(dot(toLamp, surface.normal), 0.05f);
        return reference_.direct().fromLamp(lamp, from, surface.normal, surface.area, random.bits()) /
               (16 * tilt * tilt * cosine * facing);
    };
    if (day.hasSun()) light[kSun] += day.sunColor * highlightOf(day.unitSun());
    for (const PlacedLamp& lamp : lamps) light[kLamps] += highlightOf(lamp);
    const float fresnel = 0.04f + 0.96f * std::pow(1 - cosine, 5.0f);  // Schlick's
    return light * fresnel;
}

}  // namespace lt
