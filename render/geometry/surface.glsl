// A point of a surface, ready to be lit, and how the G-buffer holds it.
#include "render/frame.glsl"

struct SurfacePoint {
    vec3 baseColor;
    vec3 emissive;
    vec3 normal;
    vec3 faceNormal;
    float metallic;
    float roughness;
    float reflectance;  ///< of its non-metal part, face on
    float occlusion;
    uint side;  ///< a side's code. Its cuts are followed only when a sample's exact position is known.
    uint flags;  ///< the bone, kMovingBit and kUnlitBit
};

/// Octahedral, on a grid that holds the six axes exactly.
uint packNormal(vec3 n, uint bits) {
    n /= abs(n.x) + abs(n.y) + abs(n.z);
    vec2 folded = n.z >= 0.0 ? n.xy : (1.0 - abs(n.yx)) * mix(vec2(-1.0), vec2(1.0), greaterThanEqual(n.xy, vec2(0.0)));
    uvec2 codes = uvec2((folded + 1.0) * float((1u << (bits - 1u)) - 1u) + 0.5);
    return codes.x | codes.y << bits;
}

vec3 unpackNormal(uint word, uint bits) {
    vec2 folded = vec2(uvec2(word, word >> bits) & ((1u << bits) - 1u)) / float((1u << (bits - 1u)) - 1u) - 1.0;
    vec3 n = vec3(folded, 1.0 - abs(folded.x) - abs(folded.y));
    n.xy += mix(vec2(1.0), vec2(-1.0), greaterThanEqual(n.xy, vec2(0.0))) * max(-n.z, 0.0);
    return normalize(n);
}

/// Only materials that emit write the second target.
const uint kEmitsBit = 0x80000000u;

/// In the roughness's lowest bit: it is a non-metal of an unusual IOR, and its reflectance takes the place of metallic.
const uint kReflectanceBit = 0x1000000u;
const float kUsualReflectance = 0.04;

uvec4 packSurface(SurfacePoint s) {
    uint metallic = uint(s.metallic * 31.0 + 0.5);
    bool isUnusual = metallic == 0u && abs(s.reflectance - kUsualReflectance) > 0.001;
    if (isUnusual) metallic = uint(min(sqrt(s.reflectance) * 62.0, 31.0) + 0.5);
    return uvec4(packUnorm4x8(vec4(sqrt(s.baseColor), s.roughness)) & ~kReflectanceBit | (isUnusual ? kReflectanceBit : 0u),
                 packNormal(s.normal, 12u) | uint(s.occlusion * 127.0 + 0.5) << 24u | (s.emissive != vec3(0.0) ? kEmitsBit : 0u), s.side,
                 packNormal(s.faceNormal, 8u) | metallic << 16u | s.flags << 21u);
}

SurfacePoint unpackSurface(uvec4 words, vec3 emissive) {
    vec4 first = unpackUnorm4x8(words.x);
    float metallic = float(words.w >> 16u & 31u) / 31.0;
    bool isUnusual = (words.x & kReflectanceBit) != 0u;
    return SurfacePoint(first.rgb * first.rgb, (words.y & kEmitsBit) != 0u ? emissive : vec3(0.0), unpackNormal(words.y, 12u), unpackNormal(words.w, 8u),
                        isUnusual ? 0.0 : metallic, first.a, isUnusual ? metallic * metallic / 4.0 : kUsualReflectance,
                        float(words.y >> 24u & 127u) / 127.0, words.z, words.w >> 21u);
}
