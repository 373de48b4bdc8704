#include "level/lights/daylight.h"

#include <xxhash.h>

#include "base/color_text.h"
#include "base/error.h"

namespace lt {
namespace {

std::shared_ptr<const SkyImage> skyImageOf(const RenderSettings& settings) try {
    return settings.sky.empty() || settings.skyIntensity == 0 ? nullptr : loadSkyImage(settings.sky);
} catch (const InputError&) {
    return nullptr;
}

std::optional<vec3> colorOf(const std::string& setting) {
    const auto color = parseColor(setting);
    return color ? std::optional{vec3{(*color)[0], (*color)[1], (*color)[2]}} : std::nullopt;
}

/// The sun that the settings start from, at its full brightness. Nothing stands for the built-in one.
std::optional<Sun> givenSun(const RenderSettings& settings, const SkyImage* image, const std::optional<Sun>& own) {
    if (image && image->sunColor != vec3{0}) {
        const glm::quat turn = angleAxis(glm::radians(settings.skyRotation), vec3{0, -1, 0});
        return Sun{turn * image->toSun, image->sunColor * settings.skyIntensity};
    }
    return own ? std::optional{Sun{own->toSun, own->color * settings.lampIntensity}} : std::nullopt;
}

}  // namespace

PlacedLamp Daylight::layerSun() const {
    PlacedLamp sun = unitSun();
    if (skyImage) sun.color = sunColor / skyIntensity;
    return sun;
}

uint64_t Daylight::sunLayerHash() const {
    // In halves, so that the rounding of a sun that is scaled with its image makes no difference.
    const vec3 color = hasSun() ? layerSun().color : vec3{0};
    const std::pair inputs{vec4{hasSun() ? toSun : vec3{0}, skyRotation},
                           uvec2{glm::packHalf2x16(color), glm::packHalf2x16({color.b, 0})}};
    return XXH64(&inputs, sizeof inputs, skyImage ? skyImage->hash : 0);
}

std::optional<Sun> sunIn(const Scene& scene, const Pose& pose) {
    if (!scene.sun) return {};
    return Sun{-forwardOf(scene, pose, scene.sun->node), scene.sun->intensity / kLuxOfWhite};
}

RenderSettings withSunSettled(RenderSettings settings, const std::optional<Sun>& own) {
    const std::shared_ptr<const SkyImage> image = skyImageOf(settings);
    const std::optional<Sun> sun = givenSun(settings, image.get(), own);
    const bool hasBuiltInSun = !image || settings.sunAzimuth != kAutoSun || settings.sunElevation != kAutoSun;
    const auto settle = [](float& setting, float value) { setting = setting == kAutoSun ? value : setting; };
    settle(settings.sunAzimuth, sun ? glm::degrees(std::atan2(sun->toSun.x, -sun->toSun.z)) : 145);
    settle(settings.sunElevation, sun ? glm::degrees(std::asin(std::clamp(sun->toSun.y, -1.0f, 1.0f))) : 38);
    settle(settings.sunIntensity, sun ? luminance(sun->color) : hasBuiltInSun ? 1.5f : 0);
    return settings;
}

// The sky is painted, not simulated: a day and a dusk, mixed by the sun's height and dimmed once it has set.
Daylight daylightOf(const RenderSettings& settings, const std::optional<Sun>& own) {
    const RenderSettings settled = withSunSettled(settings, own);
    const float azimuth = glm::radians(settled.sunAzimuth);
    const float elevation = glm::radians(settled.sunElevation);
    const float day = glm::smoothstep(0.0f, 30.0f, settled.sunElevation);
    const float sky =
        settled.skyIntensity * glm::mix(0.05f, 1.0f, glm::smoothstep(-10.0f, 12.0f, settled.sunElevation));
    // A given sun shines as its author set it, however low that is.
    const std::shared_ptr<const SkyImage> image = skyImageOf(settings);
    const std::optional<Sun> given = givenSun(settings, image.get(), own);
    const bool staysPut = given && settings.sunElevation == kAutoSun;
    const float sun = settled.sunIntensity * (staysPut ? 1 : glm::smoothstep(-1.0f, 5.0f, settled.sunElevation));
    const vec3 ownTint = given && luminance(given->color) > 0
                             ? given->color / luminance(given->color)
                             : mix(vec3{1.25f, 0.62f, 0.3f}, vec3{1.09f, 0.99f, 0.83f}, day);
    const vec3 tint = colorOf(settings.sunColor).value_or(ownTint);
    Daylight light{.toSun = {std::sin(azimuth) * std::cos(elevation), std::sin(elevation),
                             -std::cos(azimuth) * std::cos(elevation)},
                   .sunColor = tint * sun,
                   .skyColor = mix(vec3{0.5f, 0.44f, 0.48f}, vec3{0.53f, 0.55f, 0.58f}, day) * sky,
                   .zenithColor = mix(vec3{0.17f, 0.22f, 0.42f}, vec3{0.24f, 0.42f, 0.76f}, day) * sky,
                   .horizonColor = mix(vec3{0.9f, 0.6f, 0.42f}, vec3{0.72f, 0.77f, 0.8f}, day) * sky,
                   .skyIntensity = settings.skyIntensity};
    if (image) {
        light.skyColor = image->skyColor * settings.skyIntensity;
        light.zenithColor = image->zenithColor * settings.skyIntensity;
        light.horizonColor = image->horizonColor * settings.skyIntensity;
        light.skyImage = image;
        light.skyRotation = glm::radians(settings.skyRotation);
    } else if (const std::optional<vec3> even = colorOf(settings.skyColor)) {
        light.skyColor = light.zenithColor = light.horizonColor = *even * settings.skyIntensity;
    }
    return light;
}

}  // namespace lt
