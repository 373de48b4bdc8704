#pragma once

#include "level/trace/sampling.h"
#include "level/trace/tracer.h"
#include "lsao/bake.h"

namespace lt {

/// Whose air is where, found by tracing. Volumes only say whose it is meant to be; the checks compare the two.
class Air {
public:
    /// A ray from a room's own air, and the surface that it ended on.
    struct RayHit {
        vec3 from;
        Hit hit;
    };
    /// Air that a volume holds, and that is cut off from the room and open to somewhere else.
    struct Stray {
        std::vector<vec3> points;
    };
    struct Room {
        std::vector<vec3> points;  ///< all over its own air
        BoxTree tree;
        float spacing = 1;
        std::vector<Stray> strays;
        std::vector<vec3> eyes;          ///< of a person who stands in it, about a metre apart
        std::vector<RayHit> foreigners;  ///< fronts of another area, with no portal on the way
        float surface = 0;               ///< square metres
        float albedo = 0;                ///< means over what its air sees
        float ambient = 0;
    };

    /// With no bake, all ambient is 0.
    Air(const Level& level, const Tracer& tracer, const Bake* bake, const Progress& progress);

    const Room& room(AreaId area) const { return rooms_[size_t(area)]; }

    /// The nearest portal along a ray, whatever it joins, and how far it is; 0 if the ray starts in one.
    std::optional<std::pair<PortalId, float>> firstPortal(vec3 from, vec3 direction, float reach) const;
    /// Whether neither a surface nor a portal lies between two points.
    bool isClear(vec3 from, vec3 to) const;

    /// A point of the area's own air in clear sight of this one.
    std::optional<vec3> ownAirNear(AreaId area, vec3 point) const;

    struct Arrival {
        AreaId area;
        vec3 point;
    };
    /// The first air along a ray that is well inside a room other than `except` and is that room's own, or else the
    /// open sky. Nothing if the ray ends on a surface or a portal first.
    std::optional<Arrival> arrival(vec3 from, vec3 direction, std::optional<AreaId> except = {}) const;

    /// Whether there is room for a person at the point, and not the inside of a wall or a prop, or a crawl space.
    bool isRoomy(vec3 point) const;

    /// Whether the point sees more backs than fronts, as in the void round a level that is only a shell.
    bool isBehindShell(vec3 point) const;

    /// Whether someone who stands nearby could see a point just before a surface.
    bool isInView(vec3 point, vec3 normal) const;

    /// Like arrival(), by rays that bounce, without going back into `from`. Adds the way that it went to `trail`.
    std::optional<AreaId> escape(vec3 start, vec3 direction, AreaId from, int tries, std::vector<vec3>& trail) const;

private:
    void survey(AreaId area, const std::vector<const Polyhedron*>& shapes, const Bake* bake);
    /// Of a person on the floor under the point, if one fits there.
    std::optional<vec3> eyeNear(vec3 point) const;
    std::vector<vec3> findEyes(AreaId area, const std::vector<vec3>& points) const;
    bool isWellInside(AreaId area, vec3 point) const;

    const Level& level_;
    const Tracer& tracer_;
    const AreaMap& map_;
    std::vector<Room> rooms_;
};

}  // namespace lt
