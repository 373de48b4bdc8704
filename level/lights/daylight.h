#pragma once

#include "base/settings.h"
#include "level/lights/lamp.h"

namespace lt {

/// The sun and the sky. Each colour is the light that it gives a white surface in the open: the sun's face on.
struct Daylight {
    vec3 toSun;
    vec3 sunColor;
    vec3 skyColor;
    vec3 zenithColor, horizonColor;  ///< as the sky is drawn

    bool hasSun() const { return sunColor.r > 0; }
    /// The white sun of brightness 1 that the sun's layer is baked for.
    PlacedLamp unitSun() const { return {{.direction = -toSun, .isDirectional = 1, .cone = {0, 1}}, vec3{1}}; }
};

/// The luminance of the sky's colour by day, with the default settings. Where ambient is set against other light with
/// no regard to the time of day, it counts for this much.
constexpr float kDaySky = 0.548f;

Daylight daylightOf(const RenderSettings& settings);

}  // namespace lt
