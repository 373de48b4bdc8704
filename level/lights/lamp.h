#pragma once

#include "lsao/area_map.h"

namespace lt {

#define SHARED inline
#include "level/lights/lamp.glsl"
#undef SHARED

/// The lux, or the candela at a metre, that give a light of 1. Blender exports a sun of strength 1 as 683 lux.
constexpr float kLuxOfWhite = 683 * kPi;

/// A lamp in the world.
struct PlacedLamp {
    LampShape shape;
    vec3 color;  ///< the light of a white surface that faces it: from a metre away, unless it is directional
    AreaId area = AreaId::Exterior;
    int index = -1;      ///< in Scene::lamps; the sun has none
    bool moves = false;  ///< an animation moves it, so the bake ignores it

    bool isDirectional() const { return shape.isDirectional != 0; }
};

}  // namespace lt
