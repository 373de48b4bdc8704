#include "level/lights/light_reference.h"

namespace lt {

void LightEstimate::add(const LightEstimate& other) {
    sky += other.sky;
    sunBounce += other.sunBounce;
    lampBounce += other.lampBounce;
    emissive += other.emissive;
    luminance.add(other.luminance);
}

LightReference::LightReference(const Level& level, const Tracer& tracer, ReferenceKind kind, const Settings& settings,
                               double time)
    : level_{level},
      settings_{settings.bake},
      paths_{level, tracer, kind, settings.bake},
      direct_{tracer, kind == ReferenceKind::Portal},
      pose_{poseAt(*level.scene, time)},
      day_{daylightOf(settings.render, sunIn(*level.scene, pose_))},
      lamps_{bakedLamps(level, pose_, settings.render.lampIntensity)},
      emitters_{findEmitters(level, pose_)} {
    constexpr int kSkyWidth = 512;
    if (day_.skyImage) sky_.emplace(*day_.skyImage, day_.skyRotation, settings_.belowHorizon, kSkyWidth);
}

// Each point of a path sends a shadow ray to an emitter, a lamp and the sun. A path that happens to hit an emitter
// therefore takes nothing from it. The sky's light bounces in grey, as the light rule has it, unless it is an image's.
LightEstimate LightReference::tracePath(vec3 point, vec3 normal, AreaId area, Random& random) const {
    LightEstimate path;
    float carried = 1;
    vec4 reflected{1};  // the product of the albedos in colour and in grey, over the chances of surviving so far
    for (int bounces = 0;; ++bounces) {
        const vec3 from = point + normal * kLift;
        const vec3 weight = vec3{reflected} * carried;
        path.emissive += weight * direct_.fromEmitters(emitters_, from, normal, area, random.unit(), random);
        if (bounces > 0) path.lampBounce += weight * direct_.fromAnyLamp(lamps_, from, normal, area, random);
        if (bounces > 0 && day_.hasSun())
            path.sunBounce +=
                weight * day_.sunColor * direct_.fromLamp(day_.unitSun(), from, normal, area, random.bits());

        const std::optional<Reference::Step> next = paths_.step(from, normal, area, random);
        if (!next) break;
        const Hit& hit = next->hit;
        carried *= next->weight;
        reflected *= next->filter;
        if (hit.kind == Hit::Kind::Sky) {
            if (sky_)
                path.sky = sky_->along(next->direction) * vec3{reflected} * (carried * day_.skyIntensity);
            else
                path.sky =
                    day_.skyColor * (carried * reflected.w * skyBrightness(next->direction.y, settings_.belowHorizon));
            break;
        }
        reflected = {surfaceLight(SideCodes::facetColor(level_.geometry->facetColors[hit.facet]), settings_.maxAlbedo,
                                  reflected),
                     surfaceBrightness(hit.albedo, settings_.maxAlbedo, reflected.w)};
        const float survival = std::min(std::max(maxOf(reflected), reflected.w) / kRoulette, 1.0f);
        if (bounces == maxBouncesOf(settings_) || random.unit() >= survival) break;
        reflected /= survival;
        point = hit.point;
        normal = hit.normal;
        area = hit.place.area;
    }
    path.luminance.add(luminance(path.sky + path.sunBounce + path.lampBounce + path.emissive));
    return path;
}

LightEstimate LightReference::estimate(vec3 point, vec3 normal, AreaId area, int paths, uint stream) const {
    Random random{uint(settings_.seed), stream};
    LightEstimate estimate;
    for (int i = 0; i < paths; ++i) estimate.add(tracePath(point, normal, area, random));
    return estimate;
}

LightEstimate LightReference::estimateInParallel(vec3 point, vec3 normal, AreaId area, int paths, uint stream) const {
    return sumInBlocks(paths, stream, [&](int some, uint own) { return estimate(point, normal, area, some, own); });
}

}  // namespace lt
