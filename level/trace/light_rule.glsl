// The light rule: which samples are in air, what a ray brings back, and when light may change area along it.
// It is both GLSL and C++. The sweep, the trace generator, the references and the viewer's list reading all use it, so
// they cannot disagree. docs/bake.md gives the rule in words.
#ifndef SHARED
#define SHARED
#endif

/// What a ray ends on. A line is two rays from one sample, in opposite directions.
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

/// Whether a line's sample counts towards its cell. Each end comes with its distance from the sample, in cells.
SHARED bool isInAir(uint ahead, float cellsAhead, uint behind, float cellsBehind, uint area) {
    return allowsAir(ahead, cellsAhead, behind, area) && allowsAir(behind, cellsBehind, ahead, area);
}

/// Only a front and the sky give light. Any other end blocks it, and counts as 0.
SHARED bool givesLight(uint end) {
    return end == kEndsInSky || end == kEndsOnFront;
}

/// What a ray that leaves the scene brings back. `rise` is the y of its direction.
SHARED float skyBrightness(float rise, float belowHorizon) {
    return rise < 0.0f ? belowHorizon : 1.0f;
}

/// What a ray that ends on a front brings back. The cap keeps a white room from holding its light for ever.
SHARED float surfaceBrightness(float albedo, float maxAlbedo, float ambient) {
    return (albedo < maxAlbedo ? albedo : maxAlbedo) * ambient;
}

/// The same in colour, where the cap holds for each channel.
SHARED vec3 surfaceLight(vec3 albedo, float maxAlbedo, vec3 light) {
    return min(albedo, vec3(maxAlbedo)) * light;
}

/// The cosine between a line and one of a cell's faces, +X, -X, +Y, -Y, +Z, -Z. `direction` is along the cell's axes.
/// Where it is negative, the face sees the line's end behind the sample.
SHARED float faceCosine(int face, vec3 direction) {
    return face % 2 == 0 ? direction[face / 2] : -direction[face / 2];
}

/// How much a line counts for a face. Air under the level's lowest surface adds nothing to the face that looks up, or
/// open ground would read its own underside.
SHARED float faceWeight(int face, float cosine, bool isUnderGround) {
    return face == 2 && isUnderGround ? 0.0f : cosine < 0.0f ? -cosine : cosine;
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
