#include "level/lights/daylight.h"

namespace lt {

// The sky is painted, not simulated: a day and a dusk, mixed by the sun's height and dimmed once it has set.
Daylight daylightOf(const RenderSettings& settings) {
    const float azimuth = glm::radians(settings.sunAzimuth);
    const float elevation = glm::radians(settings.sunElevation);
    const float day = glm::smoothstep(0.0f, 30.0f, settings.sunElevation);
    const float sky =
        settings.skyIntensity * glm::mix(0.05f, 1.0f, glm::smoothstep(-10.0f, 12.0f, settings.sunElevation));
    const float sun = settings.sunIntensity * glm::smoothstep(-1.0f, 5.0f, settings.sunElevation);
    return {.toSun = {std::sin(azimuth) * std::cos(elevation), std::sin(elevation),
                      -std::cos(azimuth) * std::cos(elevation)},
            .sunColor = mix(vec3{1.25f, 0.62f, 0.3f}, vec3{1.09f, 0.99f, 0.83f}, day) * sun,
            .skyColor = mix(vec3{0.5f, 0.44f, 0.48f}, vec3{0.53f, 0.55f, 0.58f}, day) * sky,
            .zenithColor = mix(vec3{0.17f, 0.22f, 0.42f}, vec3{0.24f, 0.42f, 0.76f}, day) * sky,
            .horizonColor = mix(vec3{0.9f, 0.6f, 0.42f}, vec3{0.72f, 0.77f, 0.8f}, day) * sky};
}

}  // namespace lt
