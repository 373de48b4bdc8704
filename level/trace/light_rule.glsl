// The light rule: which samples are in air, and when light may change area along a line. Both GLSL and C++.
#ifndef SHARED
#define SHARED
#endif

/// What one end of a line meets.
const uint kEndsInSky = 0u;
const uint kEndsOnFront = 1u;
const uint kEndsOnOpenBack = 2u;  ///< of a single-sided sheet
const uint kEndsInside = 3u;      ///< on the back of a solid, or on a surface of hidden space

/// Whether one end of a line allows that its sample is in air. A sheet's back may be seen from air, as under an awning,
/// or from behind a shell. It is air if the sheet is over a cell away, and the line's other end is on a front; in a room
/// it may also be in the sky.
SHARED bool allowsAir(uint end, float cellsAway, uint otherEnd, uint area) {
    if (end != kEndsOnOpenBack) return end != kEndsInside;
    return cellsAway > 1.0f && (otherEnd == kEndsOnFront || (otherEnd == kEndsInSky && area != 0u));
}

/// A route is the two areas that the line may now be in, packed as a portal's are. It begins in one.
SHARED uint routeFrom(uint area) {
    return area | area << 16u;
}

SHARED bool routeHolds(uint route, uint area) {
    return (route & 0xffffu) == area || route >> 16u == area;
}

/// The route after the line enters or leaves a portal. Portals are volumes, so the line may come out in either of the
/// portal's areas (Cole, LSAO part 2); a portal that joins none of the candidates changes nothing.
SHARED uint routeThrough(uint route, uint portalAreas) {
    return routeHolds(route, portalAreas & 0xffffu) || routeHolds(route, portalAreas >> 16u) ? portalAreas : route;
}
