// Where a direction lies in an equirectangular image. Both GLSL and C++.
#ifndef SHARED
#define SHARED
#endif

/// From 0 to 1, starting at the top left. The middle is towards +X, as in Blender, until the sky is turned by `rotation`
/// radians, which go from -Z towards +X as the sun's azimuth does.
SHARED vec2 skyCoordinates(vec3 direction, float rotation) {
    const float kTurn = 6.2831853f;
    // An arc tangent is undefined where both its arguments are 0.
    vec2 angles = atan(vec2(direction.z + 1e-20f, length(vec2(direction.x, direction.z))), vec2(direction.x, direction.y));
    return clamp(fract(vec2(0.5f + (angles.x - rotation) / kTurn, angles.y * 1.99999f / kTurn)), 0.0f, 0.999999f);
}
