#pragma once

#include "lsao/area_map.h"

namespace lt {

#define SHARED inline
#include "level/lights/lamp.glsl"
#undef SHARED

/// A lamp in the world.
struct PlacedLamp {
    LampShape shape;
    vec3 color;  ///< the light of a white surface that faces it: from a metre away, unless it is directional
    AreaId area = AreaId::Exterior;
    int index = -1;      ///< in Scene::lamps; the sun has none
    bool moves = false;  ///< by an animation
    bool castsShadow = true;
    float radius = 0;
    int group = 0;     ///< in Scene::lampGroups
    uint fitting = 0;  ///< its number in Level::fittings, or 0 if it is bare
    int carrier = -1;  ///< the index of the moving room that it is in, if any

    bool isDirectional() const { return shape.isDirectional != 0; }
};

}  // namespace lt
