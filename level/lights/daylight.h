#pragma once

#include "base/settings.h"
#include "level/lights/lamp.h"
#include "level/lights/sky_image.h"
#include "lsao/color_layer.h"
#include "scene/pose.h"

namespace lt {

/// The sun and the sky. Each colour is the light that it gives a white surface in the open: the sun's face on.
struct Daylight {
    vec3 toSun;
    vec3 sunColor;
    vec3 skyColor;
    vec3 zenithColor, horizonColor;            ///< as the sky is drawn
    std::shared_ptr<const SkyImage> skyImage;  ///< null for the painted sky, and for one of an even colour
    float skyRotation = 0;                     ///< of the image, in radians
    float skyIntensity = 1;

    bool hasSun() const { return maxOf(sunColor) > 0; }
    /// The white sun of brightness 1 that the sun's layer is baked for.
    PlacedLamp unitSun() const { return {{.direction = -toSun, .isDirectional = 1, .cone = {0, 1}}, vec3{1}}; }

    /// With a sky image, the sun's layer holds the image's light too. So the sun that it is baked for is this many
    /// times as bright as the image.
    PlacedLamp layerSun() const;
    /// Of all that the sun's layer is baked for.
    uint64_t sunLayerHash() const;

    /// What the ambient and the sun's layer are multiplied by.
    struct Factors {
        vec3 ambient, sunLayer;
    };
    /// They follow the layer that is at hand, which may be an earlier one while the right one is baked.
    Factors factorsFor(const ColorLayer& sunLayer) const {
        return holdsSkyImage(sunLayer) ? Factors{vec3{0}, vec3{skyIntensity}} : Factors{skyColor, sunColor};
    }
    /// Such a layer is for no one direction.
    static bool holdsSkyImage(const ColorLayer& sunLayer) { return !sunLayer.isDark() && sunLayer.toSun == vec3{0}; }
};

/// The luminance of the sky's colour by day, with the default settings. Where ambient is set against other light with
/// no regard to the time of day, it counts for this much.
constexpr float kDaySky = 0.548f;

/// A scene's own sun.
struct Sun {
    vec3 toSun;
    vec3 color;  ///< before render.lampIntensity
};

/// Nothing if the scene has none.
std::optional<Sun> sunIn(const Scene& scene, const Pose& pose);

/// The settings with a number for each of the sun's that is auto.
RenderSettings withSunSettled(RenderSettings settings, const std::optional<Sun>& own);

/// Each of the sun's settings that is not auto overrides the sun of the sky image, or else the scene's `own`.
/// A sky image that cannot be read is left out: loadSkyImage() says why.
Daylight daylightOf(const RenderSettings& settings, const std::optional<Sun>& own);

}  // namespace lt
