// An EmitterTree on the GPU. Both GLSL and C++.

const uint kMixedAreas = 0xffffffffu;
/// Rays to the emitters from each point of a cell.
const uint kRaysAnEmitterPoint = 4u;

/// An inner node's first child follows it.
struct EmitterNode {
    vec3 low;
    float power;
    vec3 high;
    uint second;  ///< 0 in a leaf
    vec3 lowNormal;
    uint area;  ///< of all its emitters, or kMixedAreas
    vec4 highNormal;
    vec4 a;  ///< a leaf's emitter
    vec4 b;
    vec4 c;
    vec4 radiance;
};
