#include "level/lights/light.h"

namespace lt {

Light readLight(const Bake& bake, const Daylight& day, float push, Place place, vec3 point, vec3 normal) {
    const CellSampler cells = bake.sampler();
    const Daylight::Factors factors = day.factorsFor(bake.layer(kLsaoSunLayer));
    return {.sky = factors.ambient * cells.ambient(place, point, normal, push),
            .sunBounce = factors.sunLayer * cells.layerLight(kLsaoSunLayer, place, point, normal, push),
            .lampLayer = cells.layerLight(kLsaoLampLayer, place, point, normal, push)};
}

std::vector<RideOpening> openingsOf(const Ride& ride) {
    std::vector<RideOpening> openings;
    float area = 0;
    for (const Portal& portal : ride.room->level->areas->portals()) {
        if (!portal.passesLight() || std::min(portal.back, portal.front) != AreaId::Exterior) continue;
        const vec3 outward = portal.axes[2] * (portal.front == AreaId::Exterior ? 1.0f : -1.0f);
        area += openings
                    .emplace_back(ride.worldFromRest * vec4{portal.toWorld({0, 0, portal.middle()}), 1},
                                  normalize(mat3{ride.worldFromRest} * outward), portal.halfSize.x * portal.halfSize.y)
                    .share;
    }
    for (RideOpening& opening : openings) opening.share /= area;
    return openings;
}

OuterLight lightRound(const Ride& ride, const Bake& bake) {
    const CellSampler cells = bake.sampler();
    OuterLight light;
    for (const auto& [point, outward, share] : openingsOf(ride)) {
        const Place place = bake.areas->placeAt(point);
        light.ambient += share * cells.ambient(place, point, outward);
        for (const uint layer : {kLsaoLampLayer, kLsaoSunLayer})
            light.layers.at(layer) += share * cells.layerLight(layer, place, point, outward);
    }
    return light;
}

void traceDirect(Light& light, const DirectLight& direct, std::span<const PlacedLamp> lamps, float lampIntensity,
                 const Daylight& day, AreaId area, vec3 point, vec3 normal) {
    light.sunDirect = day.sunColor * direct.fromLamps(std::array{day.unitSun()}, point, normal, area);
    light.lampsDirect = lampIntensity * direct.fromLamps(lamps, point, normal, area);
}

}  // namespace lt
