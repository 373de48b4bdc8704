#pragma once

#include "level/lights/daylight.h"
#include "level/lights/direct_light.h"
#include "level/zoning/moving_rooms.h"
#include "lsao/bake.h"

namespace lt {

/// The light at a point, by where it was made. Each part is the linear RGB that it gives a white diffuse surface.
struct Light {
    vec3 sky{0};  ///< its colour times the ambient
    vec3 sunDirect{0};
    vec3 sunBounce{0};  ///< from a bake, it has a sky image's light too
    vec3 lampsDirect{0};
    vec3 lampLayer{0};  ///< the lamps' bounce, and all the light of emissive surfaces

    /// The parts that a bake holds.
    vec3 baked() const { return sky + sunBounce + lampLayer; }
    vec3 total() const { return baked() + sunDirect + lampsDirect; }
};

/// The baked parts, at a position relative to the bake's origin. `push` is render.normalPush.
Light readLight(const Bake& bake, const Daylight& day, float push, Place place, vec3 point, vec3 normal);

/// Sets the direct parts, at a point of a surface. `lamps` are as placed, before render.lampIntensity.
void traceDirect(Light& light, const DirectLight& direct, std::span<const PlacedLamp> lamps, float lampIntensity,
                 const Daylight& day, AreaId area, vec3 point, vec3 normal);

}  // namespace lt
