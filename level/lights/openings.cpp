#include "level/lights/openings.h"

#include "base/spiral.h"
#include "level/lights/direct_light.h"

namespace lt {
namespace {

bool leadsOutside(const Portal& portal) {
    return portal.passesLight() && std::min(portal.back, portal.front) == AreaId::Exterior;
}

}  // namespace

std::vector<PortalId> openingsOf(const AreaMap& map) {
    std::vector<PortalId> openings;
    for (size_t i = 0; i < map.portals().size(); ++i)
        if (leadsOutside(map.portals()[i])) openings.push_back(PortalId(i));
    return openings;
}

Level withOpeningsAsDoors(const Level& level) {
    const AreaMap& map = *level.areas;
    Level baked = level;
    baked.leaves.clear();
    std::vector<Portal> portals = map.portals();
    for (size_t i = 0; i < portals.size(); ++i) {
        if (const std::optional<uint16_t> door = map.doorOf(PortalId(i))) {
            baked.leaves.push_back(level.leaves[*door]);
        } else if (leadsOutside(portals[i])) {
            portals[i].firstOpening = 1;
            baked.leaves.emplace_back();
        }
    }
    const auto areas = std::make_shared<AreaMap>(map.names(), map.parts(), std::move(portals), map.fences(), &map);
    areas->shareAirOf(map);
    baked.areas = areas;
    return baked;
}

std::vector<float> bakedDoorsOf(const Ride& ride, std::optional<PortalId> only) {
    const AreaMap& map = *ride.room->level->areas;
    std::vector<float> fractions;
    for (size_t i = 0; i < map.portals().size(); ++i) {
        const Portal& portal = map.portals()[i];
        const std::optional<uint16_t> door = map.doorOf(PortalId(i));
        if (only && *only != i && leadsOutside(portal))
            fractions.push_back(0);
        else if (door && *door < ride.doors.size())
            fractions.push_back(ride.doors[*door]);
        else if (door || leadsOutside(portal))
            fractions.push_back(portal.firstOpening.value_or(1));
    }
    return fractions;
}

RenderSettings daylightAtRest(RenderSettings settings, const Daylight& day, const Ride& ride) {
    const vec3 toSun = ride.turnToRest(day.toSun);
    settings.sky.clear();
    settings.sunColor = "#ffffff";
    settings.sunIntensity = float(day.hasSun() && !openingsOf(*ride.room->level->areas).empty());
    // In whole degrees, so that rounding does not have a room that only slides baked again.
    settings.sunAzimuth = std::round(glm::degrees(std::atan2(toSun.x, -toSun.z)));
    settings.sunElevation = std::round(glm::degrees(std::asin(std::clamp(toSun.y, -1.0f, 1.0f))));
    return settings;
}

RideOpening placeOpening(const Ride& ride, PortalId opening) {
    const Portal& portal = ride.room->level->areas->portals()[opening];
    const vec3 outward = portal.axes[2] * (portal.front == AreaId::Exterior ? 1.0f : -1.0f);
    return {ride.worldFromRest * vec4{portal.toWorld({0, 0, portal.middle()}), 1},
            normalize(mat3{ride.worldFromRest} * outward)};
}

vec3 sunOnOpening(const Tracer& tracer, const Daylight& day, const Ride& ride, PortalId opening) {
    constexpr uint kPoints = 32;
    if (!day.hasSun()) return vec3{0};
    const Portal& portal = ride.room->level->areas->portals()[opening];
    const DirectLight direct{tracer, true};
    vec3 sum{0};
    for (uint i = 0; i < kPoints; ++i) {
        const vec2 across = 2.0f * vec2{(float(i) + 0.5f) / kPoints, goldenTurns(i + 1)} - 1.0f;
        const vec3 point =
            ride.worldFromRest * vec4{portal.toWorld({across * vec2{portal.halfSize}, portal.middle()}), 1};
        sum += direct.fromLamp(day.unitSun(), point, day.toSun, tracer.level().areas->placeAt(point).area, hashBits(i));
    }
    return sum / float(kPoints);
}

}  // namespace lt
