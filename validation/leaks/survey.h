#pragma once

#include "air/owners.h"
#include "level/trace/sampling.h"
#include "level/trace/tracer.h"
#include "lsao/bake.h"

namespace lt {

/// What the checks ask about a level's air, from its map.
class Survey {
public:
    struct Room {
        std::vector<vec3> points;  ///< all over its open air
        float spacing = 1;
        std::vector<vec3> eyes;  ///< of a person who stands in it, about a metre apart
        float surface = 0;       ///< square metres
        float albedo = 0;        ///< means over what its air sees
        float ambient = 0;
    };

    Survey(const Level& level, const Tracer& tracer, const Bake& bake, const Progress& progress);

    const Room& room(AreaId area) const { return rooms_[size_t(area)]; }

    /// Whose open air the point is in by the map, if it is in any. A drawn volume may claim it for another.
    std::optional<AreaId> openAirAt(vec3 point) const;

    /// The nearest portal along a ray, whatever it joins, and how far it is; 0 if the ray starts in one.
    std::optional<std::pair<PortalId, float>> firstPortal(vec3 from, vec3 direction, float reach) const;
    /// Whether neither a surface nor a portal lies between two points.
    bool isClear(vec3 from, vec3 to) const;

    /// Whether air leads from one point to the other, and stays within `reach` of the first. A hairline does not count.
    bool reaches(vec3 from, vec3 to, float reach) const;

    struct Arrival {
        AreaId area;
        vec3 point;
    };
    /// The first open air of a room along a ray, or else the sky. Nothing if the ray ends on a surface or a portal
    /// first.
    std::optional<Arrival> arrival(vec3 from, vec3 direction) const;

    /// Whether the point sees more backs than fronts. Such air is open to the outside, but a player is never in it.
    bool isBehindShell(vec3 point) const;

    /// Whether someone who stands nearby could see a point just before a surface.
    bool isInView(vec3 point, vec3 normal) const;

    const AirMap& map;
    const Owners& owners;

private:
    void survey(AreaId area, const Box& bounds, float volume, const Bake& bake);
    /// Of a person on the floor under the point, if one fits there.
    std::optional<vec3> eyeNear(vec3 point) const;
    std::vector<vec3> findEyes(AreaId area, const std::vector<vec3>& points) const;

    const Level& level_;
    const Tracer& tracer_;
    const AreaMap& areas_;
    std::vector<Room> rooms_;
};

}  // namespace lt
