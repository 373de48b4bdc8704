// Both GLSL and C++.
#ifndef SHARED
#define SHARED
#endif

/// The output permutation of O'Neill's PCG, after one step of its generator.
SHARED uint hashBits(uint value) {
    uint state = value * 747796405u + 2891336453u;
    uint word = (state >> ((state >> 28u) + 4u) ^ state) * 277803737u;
    return word >> 22u ^ word;
}

/// In [0, 1).
SHARED float unitFloat(uint bits) {
    return float(bits >> 8u) * (1.0f / 16777216.0f);
}
