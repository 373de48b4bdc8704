// Picks points of emitters, as EmitterTree::sample() does. The includer has rays.glsl.
#include "bake/rays/emitter_node.glsl"

layout(std430, binding = kEmitterSlot) readonly buffer Emitters { EmitterNode emitterNodes[]; };
layout(std430, binding = kEmitterRootSlot) readonly buffer EmitterRoots { uint emitterRoots[]; };  // by area; 0 for none

struct EmitterSample {
    vec3 direction;
    float away;
    uint area;
    vec3 light;  // over the chance of the sample
};

/// One number that makes a series of choices.
struct Choices {
    float left;
    float chance;  // of those so far
    uint random;   // it refills the bits that a choice uses up
};

bool takesFirst(inout Choices choices, float first) {
    bool takes = choices.left < first;
    float chance = takes ? first : 1.0 - first;
    choices.random = hashBits(choices.random);
    float within = (takes ? choices.left : choices.left - first) + unitFloat(choices.random) * 6e-8;
    choices.left = min(within / chance, 0.9999999);
    choices.chance *= chance;
    return takes;
}

float importanceOf(uint index, vec3 point, uint except) {
    if (emitterNodes[index].area == except) return 0.0;
    vec3 low = point - emitterNodes[index].high;
    vec3 high = point - emitterNodes[index].low;
    vec3 lowNormal = emitterNodes[index].lowNormal;
    vec3 highNormal = emitterNodes[index].highNormal.xyz;
    float height = dot(max(max(lowNormal * low, lowNormal * high), max(highNormal * low, highNormal * high)), vec3(1.0));
    if (height <= 0.0) return 0.0;
    vec3 offset = (low + high) / 2.0;
    float near = dot(high - low, high - low) / 4.0 + 1e-6;
    if (dot(offset, offset) < near) return emitterNodes[index].power / near;
    return emitterNodes[index].power * min(height / length(offset), 1.0) / dot(offset, offset);
}

/// The triangle is given relative to the point that looks at it (Van Oosterom and Strackee, 1983).
float solidAngleOf(vec3 a, vec3 b, vec3 c) {
    float volume = abs(dot(a, cross(b - a, c - a)));
    return 2.0 * atan(volume, length(a) * length(b) * length(c) + dot(a, b) * length(c) + dot(b, c) * length(a) + dot(c, a) * length(b));
}

/// Halves a triangle, and takes each half by its solid angle, until it is small beside its distance. Then its points are
/// all about as bright. The CPU's spherical sampling would need doubles.
void narrow(inout vec3 a, inout vec3 b, inout vec3 c, inout Choices choices) {
    const int kMaxHalvings = 24;
    for (int i = 0; i < kMaxHalvings; ++i) {
        vec3 edges = vec3(distance(a, b), distance(b, c), distance(c, a));
        mat3 turned = edges.x >= max(edges.y, edges.z) ? mat3(a, b, c) : edges.y >= edges.z ? mat3(b, c, a) : mat3(c, a, b);
        if (2.0 * distance(turned[0], turned[1]) < length(a + b + c) / 3.0) return;
        vec3 middle = (turned[0] + turned[1]) / 2.0;
        vec2 halves = vec2(solidAngleOf(turned[0], middle, turned[2]), solidAngleOf(turned[1], middle, turned[2])) + 1e-12;
        a = takesFirst(choices, clamp(halves.x / (halves.x + halves.y), 0.001, 0.999)) ? turned[0] : turned[1];
        b = middle;
        c = turned[2];
    }
}

/// `spread` picks the emitter. It fails for a sample of no light.
bool sampleEmitters(vec3 point, uint area, float spread, uint random, out EmitterSample picked) {
    const float kOwnShare = 0.7;
    Choices choices = Choices(spread, 1.0, random);
    uint index = 0u;
    uint except = kAnyArea;
    if (emitterRoots[area] != 0u) {
        if (takesFirst(choices, kOwnShare)) index = emitterRoots[area];
        else except = area;
    }
    while (emitterNodes[index].second != 0u) {
        float first = importanceOf(index + 1u, point, except);
        float both = first + importanceOf(emitterNodes[index].second, point, except);
        if (!(both > 0.0)) return false;
        index = takesFirst(choices, first / both) ? index + 1u : emitterNodes[index].second;
    }

    EmitterNode emitter = emitterNodes[index];
    vec3 a = emitter.a.xyz - point;
    vec3 b = emitter.b.xyz - point;
    vec3 c = emitter.c.xyz - point;
    float height = -dot(emitter.lowNormal, a);
    if (height < kLsaoLift / 2.0) return false;
    narrow(a, b, c, choices);
    float root = sqrt(choices.left);
    vec3 target = mix(a, mix(b, c, unitFloat(hashBits(choices.random))), root);
    float away = length(target);
    float solidAngle = length(cross(b - a, c - a)) / 2.0 * height / (away * away * away);
    // The ray stops just over the emitter, at any slant.
    picked = EmitterSample(target / away, away * (1.0 - kLsaoLift / 4.0 / height), emitter.area,
                           emitter.radiance.rgb * (solidAngle / (kPi * choices.chance)));
    return true;
}
