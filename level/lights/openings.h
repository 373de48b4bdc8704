// A moving room's **openings** are its portals to the outside. It is baked under an even sky of 1 and a white sun, with
// each opening as a door. Its door terms then tell what comes in by each, and that is multiplied by the light outside
// it.
#pragma once

#include "base/settings.h"
#include "level/trace/tracer.h"
#include "level/zoning/moving_rooms.h"

namespace lt {

std::vector<PortalId> openingsOf(const AreaMap& map);

/// A moving room's level as it is baked.
Level withOpeningsAsDoors(const Level& level);

/// How open each door of that level is. With `only`, the other openings are shut.
std::vector<float> bakedDoorsOf(const Ride& ride, std::optional<PortalId> only = {});

/// The settings that it is baked with: with no sky image, and with the sun as it stands to the room at rest.
RenderSettings daylightAtRest(RenderSettings settings, const Daylight& day, const Ride& ride);

/// In the world.
struct RideOpening {
    vec3 middle;
    vec3 outward;
};
RideOpening placeOpening(const Ride& ride, PortalId opening);

/// The share of the sun that the outer level, whose tracer this is, lets through to an opening.
vec3 sunOnOpening(const Tracer& tracer, const Daylight& day, const Ride& ride, PortalId opening);

/// How much of the sun's bounce in a room still holds once it has turned, by the cosine between the sun that it was
/// baked for and the true one. The add-ons have the same.
inline float sunKeptInTurn(float cosine) {
    constexpr float kCosineOf45 = 0.707f;
    constexpr float kCosineOf15 = 0.966f;
    return glm::smoothstep(kCosineOf45, kCosineOf15, cosine);
}

}  // namespace lt
