// Whether light may pass from one area to another along a line. Both GLSL and C++.
#ifndef SHARED
#define SHARED
#endif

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
