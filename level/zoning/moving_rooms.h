#pragma once

#include "level/zoning/doors.h"

namespace lt {

/// For each group of things that move as one and may enclose air, the scene that its level is made from. The rooms have
/// no level yet.
std::vector<std::pair<MovingRoom, Scene>> findMovingGroups(const Scene& scene);

/// The number of the level's areas, with those of its moving rooms.
size_t countAllAreas(const Level& level);

/// Where a moving room is in a pose.
struct Ride {
    const MovingRoom* room;
    mat4 worldFromRest;
    mat4 restFromWorld;
    AreaId around;             ///< the outer level's area that it is in
    std::vector<float> doors;  ///< how open its own are; none if they are not known

    vec3 toRest(vec3 point) const { return restFromWorld * vec4{point, 1}; }
    vec3 turnToRest(vec3 direction) const { return normalize(mat3{restFromWorld} * direction); }
    /// One of its level's areas or places, by the outer level's numbers.
    AreaId outerOf(AreaId own) const {
        return own == AreaId::Exterior ? around : AreaId(room->firstArea + uint(own) - 1);
    }
    Place outerOf(Place own) const {
        return {outerOf(own.area), own.portal == kNoPortal ? kNoPortal : PortalId(room->firstPortal + own.portal),
                own.isHidden};
    }
    /// Whether no light can get in or out.
    bool isSealed() const;

    bool operator==(const Ride&) const = default;
};

dmat4 worldFromRestOf(const MovingRoom& room, const Pose& pose);

/// By moving room. `doors` are as DoorDriver::ridingFractions() gives them.
std::vector<Ride> ridesIn(const Level& level, const Pose& pose, std::span<const std::vector<float>> doors = {});

/// The index of the ride whose rooms hold the point, and the point's place in that one's level.
std::optional<std::pair<size_t, Place>> findRide(std::span<const Ride> rides, vec3 point);

}  // namespace lt
