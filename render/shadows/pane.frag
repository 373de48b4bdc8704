// Multiplies a shadow map's filter by what a pane lets through, as Scene::filterAt() has it. The alpha is the pane's
// depth, of which blending keeps the nearest.
#include "render/geometry/material.glsl"
#include "render/shadows/filters.glsl"

layout(location = 0) out vec4 filterAndDepth;

void main() {
    vec4 base = clamp(readBaseColor(), 0.0, 1.0);
    float transmission = clamp(material.blending.x * readTransmission(), 0.0, 1.0);
    float cover = material.blending.y != 0.0 ? base.a : float(base.a >= material.emissive.w);
    vec3 passed = mix(vec3(1.0), base.rgb * transmission, cover);
    if (passed == vec3(1.0)) discard;
#ifdef LAMP
    float depth = lampFilterDepth(gl_FragCoord.z);
#else
    float depth = gl_FragCoord.z;
#endif
    filterAndDepth = vec4((sidesAndBone.z & kBackedBit) != 0u ? sqrt(passed) : passed, depth);
}
