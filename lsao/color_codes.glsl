// Packs colours as lsaoDecodeColor() reads them. Both GLSL and C++.
#ifndef SHARED
#define SHARED
#endif

/// RGB9_E5, as section 8.5.2 of OpenGL 4.5 specifies it; but what rounds to black is the word 0.
SHARED uint encodeColor(vec3 color) {
    color = clamp(color, 0.0f, 65000.0f);
    float peak = color.x > color.y ? color.x : color.y;
    peak = peak > color.z ? peak : color.z;
    uint biased = floatBitsToUint(vec2(peak * (1.0f + 1.0f / 1022.0f))).x >> 23u;  // raised, so no mantissa rounds to 512
    uint exponent = biased > 111u ? biased - 111u : 0u;
    uvec3 mantissas = uvec3(color * uintBitsToFloat(uvec3((151u - exponent) << 23u)) + 0.5f);
    return mantissas.x | mantissas.y << 9u | mantissas.z << 18u | exponent << 27u;
}
