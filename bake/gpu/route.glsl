// A route of the light rule that also knows its doors, as a mask of bake/doors/terms.glsl.
#include "level/trace/light_rule.glsl"

struct Route {
    uint areas;
    uvec2 doorsToLow;  // those that lead to each of the two areas
    uvec2 doorsToHigh;
};

Route routeStartingIn(uint area) {
    return Route(routeFrom(area), uvec2(0u), uvec2(0u));
}

/// The route must hold the area.
uvec2 doorsTo(Route route, uint area) {
    return (route.areas & 0xffffu) == area ? route.doorsToLow : route.doorsToHigh;
}

/// A line that only grazes a door's portal, and comes out where it was, does not need that door.
Route routePast(Route route, uint portalAreas, uvec2 door) {
    uint low = portalAreas & 0xffffu;
    uint high = portalAreas >> 16u;
    if (routeThrough(route.areas, portalAreas) != portalAreas) return route;
    return Route(portalAreas, routeHolds(route.areas, low) ? doorsTo(route, low) : doorsTo(route, high) | door,
                 routeHolds(route.areas, high) ? doorsTo(route, high) : doorsTo(route, low) | door);
}
