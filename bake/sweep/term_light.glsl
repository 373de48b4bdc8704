// What a surface of the lists gives one door term, for gather.comp.
#include "bake/doors/terms.glsl"

layout(std430, binding = kReflectorSlot) readonly buffer Reflectors { Reflector reflectors[]; };
layout(std430, binding = kTermWordSlot) readonly buffer TermWords { uint termWords[]; };
layout(std430, binding = kUnsplitSlot) readonly buffer Unsplit { uint unsplitWords[]; };

#ifdef COLOR
layout(std430, binding = kSourceSlot) readonly buffer Sources { uint sourceWords[]; };

vec3 unsplitFace(uint face) {
    return lsaoDecodeColor(unsplitWords[face]);
}

vec3 termFace(uint face) {
    return lsaoDecodeColor(termWords[face]) + lsaoDecodeColor(sourceWords[face]);
}
#else
vec3 unsplitFace(uint face) {
    return vec3(lsaoDecode(unsplitWords[face / 4u] >> (face % 4u * 8u) & 255u));
}

vec3 termFace(uint face) {
    return vec3(lsaoDecode(termWords[face / 4u] >> (face % 4u * 8u) & 255u));
}
#endif

/// The one that this thread gathers.
uint ownTerm;

bool isOwnTerm(uvec2 doors) {
    TermCell own = termCells[ownTerm];
    return own.doors == doors || ((own.doors & ~doors) == uvec2(0u) && termFor(own.first, ownTerm, doors) == kLsaoNoCell);
}

/// The sum of those terms at a node's surface that become this thread's when they pass the doors.
vec3 termLightOf(uint node, uvec2 doors) {
    Reflector reflector = reflectors[node];
    vec3 light = vec3(0.0);
    if (reflector.cell == kLsaoNoCell) return light;
    doors |= maskOfDoorCode(reflector.door);
    vec3 n = normalize(unpackSnorm4x8(reflector.normal).xyz);
    uvec3 faces = uvec3(0u, 2u, 4u) + uvec3(lessThan(n, vec3(0.0)));
    uint first = termStarts[reflector.cell];
    uint end = termStarts[reflector.cell + 1u];
    if (first == end && isOwnTerm(doors))
        for (int axis = 0; axis < 3; ++axis) light += unsplitFace(6u * reflector.cell + faces[axis]) * (n[axis] * n[axis]);
    for (uint term = first; term < end; ++term)
        if (isOwnTerm(doors | termCells[term].doors))
            for (int axis = 0; axis < 3; ++axis) light += termFace(6u * term + faces[axis]) * (n[axis] * n[axis]);
    return light * lsaoDecodeColor(reflector.albedo);
}
