// What a glossy surface of a room reflects, from the probes of that room alone.
#include "render/frame.glsl"
#include "render/reflections/probe_maps.glsl"

layout(std140, binding = kProbeBlock) uniform ProbeBlock { ProbeConstants reflections; };

/// How a probe's light is scaled to a point, by the light that the cells have there over that at the probe. A blurred
/// reflection is nearly what the cells hold, and follows them. A mirror shows a thing as bright as it is from anywhere,
/// so it is dimmed only where the cells are far darker.
float scaleByCells(float ratio, float roughness) {
    const float kFarDarker = 4.0;
    const float kMaxGain = 2.0;
    return mix(min(kFarDarker * ratio, 1.0), min(ratio, kMaxGain), smoothstep(0.1, 0.5, roughness));
}

/// `cells` is the baked light along `mirror`, which stands in where there is no probe.
vec3 reflection(uint area, vec3 relative, vec3 reflected, vec3 mirror, float roughness, vec3 cells) {
    float gloss = 1.0 - smoothstep(kMaxProbeRoughness - 0.15, kMaxProbeRoughness, roughness);
    uint count = gloss > 0.0 ? reflections.count : 0u;
    vec4 sum = vec4(0.0);
    for (uint next = 0u; next < count;) {
        // Searching apart from reading lets threads that run in lockstep all read at once.
        float weight = 0.0;
        vec3 at;
        for (; next < count && weight == 0.0; ++next) {
            at = (reflections.probes[next].probeFromRelative * vec4(relative, 1.0)).xyz;
            vec3 inside = smoothstep(-kProbeBlend, kProbeBlend, min(at - reflections.probes[next].partMin, reflections.probes[next].partMax - at));
            if (reflections.probes[next].area == area) weight = inside.x * inside.y * inside.z;
        }
        if (weight == 0.0) break;
        DrawnProbe probe = reflections.probes[next - 1u];

        // Parallax: the ray is followed to the room's walls, and the probe is asked what it sees there.
        vec3 along = mat3(probe.probeFromRelative) * reflected;
        vec3 walls = mix(min(probe.wallsMin.xyz, at - 0.1), max(probe.wallsMax.xyz, at + 0.1), greaterThan(along, vec3(0.0)));
        vec3 reaches = abs(walls - at) / max(abs(along), 1e-6);
        float reach = min(reaches.x, min(reaches.y, reaches.z));
        vec3 struck = at + along * reach;
        // The lobe's width as the probe sees it, so a reflection is sharp where a wall meets the floor.
        float angle = 1.3 * roughness * roughness * clamp(reach / length(struck), 0.35, 1.0);
        float sharpness = log2(clamp(kProbeTexelAngle / max(angle, 1e-4), float(kSmallestProbeSide), float(reflections.side)));
        vec2 mapPoint = mapPointOf(struck);
        vec3 seen = mix(readProbe(probe.wallsMin.w, exp2(floor(sharpness)), mapPoint), readProbe(probe.wallsMin.w, exp2(ceil(sharpness - 1e-4)), mapPoint), fract(sharpness));

        vec3 around = readProbe(probe.wallsMin.w, kCellMap, mapPointOf(mat3(probe.probeFromRelative) * mirror));
        sum += vec4(seen * scaleByCells(luminance(cells) / max(luminance(around), 1e-12), roughness), 1.0) * (weight * probe.wallsMax.w);
    }
    return mix(cells, sum.rgb / max(sum.a, 1e-20), min(sum.a, 1.0) * gloss);
}
