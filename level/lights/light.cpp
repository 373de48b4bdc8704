#include "level/lights/light.h"

namespace lt {

Light readLight(const Bake& bake, const RenderSettings& settings, Place place, vec3 point, vec3 normal) {
    const Daylight day = daylightOf(settings);
    const CellSampler cells = bake.sampler();
    return {.sky = day.skyColor * cells.ambient(place, point, normal, settings.normalPush),
            .sunBounce = day.sunColor * cells.layerLight(kLsaoSunLayer, place, point, normal, settings.normalPush),
            .lampLayer = cells.layerLight(kLsaoLampLayer, place, point, normal, settings.normalPush)};
}

void traceDirect(Light& light, const DirectLight& direct, std::span<const PlacedLamp> lamps,
                 const RenderSettings& settings, AreaId area, vec3 point, vec3 normal) {
    const Daylight day = daylightOf(settings);
    light.sunDirect = day.sunColor * direct.fromLamps(std::array{day.unitSun()}, point, normal, area);
    light.lampsDirect = settings.lampIntensity * direct.fromLamps(lamps, point, normal, area);
}

}  // namespace lt
