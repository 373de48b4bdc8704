#include "level/lights/light.h"

namespace lt {

Light readLight(const Bake& bake, const Daylight& day, float push, Place place, vec3 point, vec3 normal) {
    const CellSampler cells = bake.sampler();
    const Daylight::Factors factors = day.factorsFor(bake.layer(kLsaoSunLayer));
    return {.sky = factors.ambient * cells.ambient(place, point, normal, push),
            .sunBounce = factors.sunLayer * cells.layerLight(kLsaoSunLayer, place, point, normal, push),
            .lampLayer = cells.layerLight(kLsaoLampLayer, place, point, normal, push)};
}

void traceDirect(Light& light, const DirectLight& direct, std::span<const PlacedLamp> lamps, float lampIntensity,
                 const Daylight& day, AreaId area, vec3 point, vec3 normal) {
    light.sunDirect = day.sunColor * direct.fromLamps(std::array{day.unitSun()}, point, normal, area);
    light.lampsDirect = lampIntensity * direct.fromLamps(lamps, point, normal, area);
}

}  // namespace lt
