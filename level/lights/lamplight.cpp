#include "level/lights/lamplight.h"

#include "base/parallel.h"
#include "level/trace/sampling.h"

namespace lt {

Lamplight::Lamplight(const Level& level, const Tracer& tracer, const Bake& bake, float intensity,
                     const std::vector<bool>& areas)
    : level_{level},
      tracer_{tracer},
      cells_{bake.sampler()},
      lamps_{level.lamps},
      isDark_{(lamps_.empty() || intensity == 0) && bake.layer(kLsaoLampLayer).isDark()},
      rooms_(level.areas->names().size()) {
    if (isDark_) return;
    for (PlacedLamp& lamp : lamps_) lamp.color *= intensity;
    rest_ = restPose(*level.scene);
    std::vector<std::vector<const Polyhedron*>> shapes(rooms_.size());
    for (const AreaPart& part : level.areas->parts())
        if (areas.empty() || areas[size_t(part.area)]) shapes[size_t(part.area)].push_back(&part.shape);
    // The viewer does this for each new picture of a bake, so a town's rooms get fewer.
    const size_t count = std::clamp<size_t>(8192 / rooms_.size(), 16, 192);
    parallelFor(rooms_.size() - 1, [&](size_t i) { rooms_[i + 1] = sample(shapes[i + 1], AreaId(i + 1), count); });
}

std::vector<Lamplight::Sample> Lamplight::sample(std::span<const Polyhedron* const> shapes, AreaId area,
                                                 size_t count) const {
    constexpr int kShadowRays = 6;
    constexpr size_t kTriesASample = 16;
    Box box;
    for (const Polyhedron* shape : shapes) box.add(shape->bounds());
    std::vector<Sample> samples;
    if (box.empty()) return samples;
    Random random{seedAt(box.centre())};
    for (size_t tries = 0; samples.size() < count && tries < kTriesASample * count; ++tries) {
        const vec3 from = mix(box.min, box.max, vec3{random.unit(), random.unit(), random.unit()});
        if (std::ranges::none_of(shapes, [&](const Polyhedron* shape) { return shape->contains(from); })) continue;
        const Hit hit = tracer_.trace(from, randomDirection(random), random.bits());
        if (hit.kind == Hit::Kind::Front && hit.place.area == area)
            samples.push_back({hit, arriving(hit, kShadowRays, random)});
    }
    return samples;
}

float Lamplight::arriving(const Hit& hit, int shadowRays, Random& random) const {
    const DirectLight direct{tracer_, true};
    vec3 sum{0};
    for (int i = 0; i < shadowRays; ++i)
        sum += direct.fromAnyLamp(lamps_, hit.point + hit.normal * kLift, hit.normal, hit.place.area, random);
    return luminance(sum / float(shadowRays) + cells_.layerLight(kLsaoLampLayer, hit.place, hit.point, hit.normal));
}

float Lamplight::leaving(const Hit& hit, Random& random) const {
    if (isDark_) return 0;
    const Scene& scene = *level_.scene;
    const Surface& surface = level_.geometry->surfaceOf(hit.facet);
    const Material& material = scene.materials[level_.geometry->primitiveOf(surface).material];
    const float reflected = hit.albedo * arriving(hit, 1, random);
    if (material.emissive == vec3{0}) return reflected;
    const auto vertices = level_.geometry->verticesOf(surface, isMirrored(scene.instances[surface.instance], rest_));
    return reflected +
           luminance(scene.emissionAt(material, interpolate(vertices, surface.triangle.weightsAt(hit.point))));
}

float Lamplight::meanIn(AreaId area) const {
    float sum = 0;
    for (const Sample& sample : samplesOf(area)) sum += sample.light;
    return sum / std::max(float(samplesOf(area).size()), 1.0f);
}

}  // namespace lt
