#include "render/constants.h"

namespace lt {

void setCamera(FrameConstants& constants, const Camera& camera, ivec2 size, float near) {
    const bool flat = camera.halfHeight > 0;
    constants.clipFromRelative = camera.clipFromRelative(camera.position, size, near);
    constants.eye = {camera.position, flat};
    constants.right = {camera.right(), camera.halfExtent(size).x};
    constants.up = {camera.up(), camera.halfExtent(size).y};
    constants.forward = {camera.forward(), flat ? kOrthographicDepth : near};
    constants.size = {size, 1.0f / vec2{size}};
}

FrameConstants frameConstants(const Frame& frame, const RenderSettings& settings, const Daylight& day, ivec2 size,
                              float near) {
    FrameConstants constants{
        .toSun = {day.toSun, 0},
        .sunColor = {day.sunColor, day.hasSun()},
        .ambientColor = {day.skyColor, settings.normalPush},
        .sunLayerColor = {day.sunColor, 0},
        .skyImage = {day.skyImage ? day.skyIntensity : 0, day.skyRotation, 0, 0},
        .zenithColor = {day.zenithColor, settings.clouds},
        .horizonColor = {day.horizonColor, settings.haze / 1000},
        .farDistance = frame.look.farDistance,
        .resolveExposure = settings.antiAliasing ? std::exp2(frame.look.exposure + settings.exposure) : 0,
        .cutHeight = std::min(frame.cutHeight, kNoCut),
        .lampIntensity = settings.lampIntensity,
        .hasContactShadows = settings.contactShadows};
    setCamera(constants, frame.camera, size, near);
    return constants;
}

}  // namespace lt
