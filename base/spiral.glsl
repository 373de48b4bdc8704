// Fibonacci spirals, which spread any number of points evenly. Both GLSL and C++.
#ifndef SHARED
#define SHARED
#endif

/// `index` golden angles, in turns from 0 to 1. It is worked out in whole numbers, so a large index is as exact as a small one.
SHARED float goldenTurns(uint index) {
    const uint kGoldenAngle = 0x61c88647u;  // 2 to the 32, over the square of the golden ratio
    return float(index * kGoldenAngle >> 8u) / 16777216.0f;
}

/// The unit vector towards a spiral's point. `turn` turns the whole spiral, in radians.
SHARED vec2 spiralDirection(int index, float turn) {
    vec2 angle = vec2(6.2831853f * goldenTurns(uint(index)) + turn);  // a vector, for which C++ finds GLM's functions
    return vec2(cos(angle).x, sin(angle).x);
}

/// One of `count` points on the unit disc.
SHARED vec2 spiralOnDisc(int index, int count, float turn) {
    return sqrt(vec2((float(index) + 0.5f) / float(count))) * spiralDirection(index, turn);
}

/// One of `count` unit vectors, whose z run from `firstZ` to `lastZ`.
SHARED vec3 spiralOnSphere(int index, int count, float firstZ, float lastZ) {
    float z = firstZ + (lastZ - firstZ) * (float(index) + 0.5f) / float(count);
    return vec3(sqrt(vec2(1.0f - z * z)) * spiralDirection(index, 0.0f), z);
}
