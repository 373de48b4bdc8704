// The penumbra of a lamp with a radius, by percentage-closer soft shadows (Fernando 2005). Seen from the lamp's middle,
// a blocker b metres away gives a surface r metres away a penumbra of the angle radius * (1 / b - 1 / r). A first
// ring of taps finds the blockers' mean 1 / b, and a second counts how much of that angle is open. For lamps.glsl.

struct ShadowCube {
    bool isMoving;
    uint firstTile;
    uint faces;
};

struct ShadowTap {
    float open;
    float nearness;  ///< the sum over what is not open of 1 / distance, each times its share
    vec3 passed;     ///< what is open, through any panes
};

/// The four texels round a unit direction, against the plane dot(normal, x) = height, which faces the lamp.
ShadowTap tapShadow(ShadowCube cube, vec3 direction, vec3 normal, float height, float minNearness) {
    vec2 atlas = cube.isMoving ? lampAtlases.zw : lampAtlases.xy;
    float texel = 2.0 / (atlas.x - 2.0 * kShadowGuard);
    vec3 size = abs(direction);
    int axis = size.x >= max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
    vec3 at = axis == 0 ? direction.yzx : axis == 1 ? direction.zxy : direction;
    vec3 n = axis == 0 ? normal.yzx : axis == 1 ? normal.zxy : normal;
    uint face = uint(2 * axis + int(at.z < 0.0));
    if ((cube.faces >> face & 1u) == 0u) return ShadowTap(1.0, 0.0, vec3(1.0));

    uint tile = cube.firstTile + face;
    vec2 centre = at.xy / (abs(at.z) * texel) + (vec2(tile % uint(atlas.y), tile / uint(atlas.y)) + 0.5) * atlas.x - 0.5;
    vec2 corner = (floor(centre) + 1.0) / vec2(cube.isMoving ? textureSize(movingLampDepths, 0) : textureSize(lampDepths, 0));
    vec4 depths = cube.isMoving ? textureGather(movingLampDepths, corner) : textureGather(lampDepths, corner);
    vec4 x = vec4(0.0, 1.0, 1.0, 0.0) - fract(centre.x);
    vec4 y = vec4(1.0, 1.0, 0.0, 0.0) - fract(centre.y);
    vec4 shares = (1.0 - abs(x)) * (1.0 - abs(y));
    vec4 nearness = depths * (abs(at.z) / kLampRadius);
    vec4 own = (dot(n, at) + (n.x * x + n.y * y) * (texel * abs(at.z))) / height;
    vec4 open = step(nearness, max(own, minNearness) * (1.0 + texel));
    ShadowTap tap = ShadowTap(dot(open, shares), dot((1.0 - open) * nearness, shares), vec3(dot(open, shares)));
#ifdef LAMP_FILTERS
    if (!cube.isMoving)
        tap.passed *= filterAt(texelFetch(lampFilters, ivec2(centre + 0.5), 0), lampFilterDepth(max(own.x, minNearness) * kLampRadius / abs(at.z)));
#endif
    return tap;
}

/// `hard` is what the lamp would give with no radius. It stands where the penumbra is narrower than its filter.
vec3 softened(vec3 hard, ShadowCube cube, float radius, vec3 fromLamp, vec3 faceNormal) {
    const int kSearchTaps = 12;
    const int kFilterTaps = 24;
    const float kMaxAngle = 0.35;
    float texel = 2.0 / ((cube.isMoving ? lampAtlases.z : lampAtlases.x) - 2.0 * kShadowGuard);
    float away = max(length(fromLamp), kLampRadius);
    vec3 forward = fromLamp / away;
    vec3 right = normalize(cross(forward, abs(forward.y) < 0.9 ? vec3(0.0, 1.0, 0.0) : vec3(1.0, 0.0, 0.0)));
    mat2x3 across = mat2x3(right, cross(forward, right));
    float height = min(dot(faceNormal, fromLamp) + texel * away + 0.001, -1e-4);
    // What lies farther off than the point cannot shade it, as the next wall of a corner would seem to.
    float minNearness = 1.0 / away;
    float turn = 6.2831853 * fract(sin(dot(fromLamp, vec3(912.9898, 478.233, 737.719))) * 43758.5453);

    // The search allows for blockers from a quarter of the way on.
    float searched = min(3.0 * radius / away, kMaxAngle);
    vec2 blockers = vec2(0.0);
    for (int i = -1; i < kSearchTaps; ++i) {
        vec2 offset = i < 0 ? vec2(0.0) : spiralOnDisc(i, kSearchTaps, turn) * searched;
        ShadowTap tap = tapShadow(cube, normalize(forward + across * offset), faceNormal, height, minNearness);
        // What shades the lamp's middle counts most, so that a wall is not taken for farther than it is.
        blockers += vec2(tap.nearness, 1.0 - tap.open) * (i < 0 ? 4.0 : 1.0);
    }
    if (blockers.y < 1e-3) return hard;
    float angle = min(radius * (blockers.x / blockers.y - minNearness), searched);
    if (angle < texel) return hard;

    vec3 lit = vec3(0.0);
    for (int i = 0; i < kFilterTaps; ++i) {
        vec3 direction = normalize(forward + across * (spiralOnDisc(i, kFilterTaps, turn) * angle));
        lit += tapShadow(cube, direction, faceNormal, height, minNearness).passed;
    }
    return mix(hard, lit / float(kFilterTaps), min(angle / texel - 1.0, 1.0));
}
