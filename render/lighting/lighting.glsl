// glTF's metallic-roughness model (its appendix B), under the sun, the lamps and the baked light.
// LAMPS is defined if the level has any, and REFLECTIONS if it has glossy surfaces and rooms.
#include "render/lighting/baked_light.glsl"
#include "render/geometry/places.glsl"
#include "render/lighting/sky.glsl"
#include "render/shadows/sun_shadows.glsl"
#include "render/geometry/surface.glsl"
#ifdef LAMPS
#include "render/lamps/lamps.glsl"
#endif
#ifdef REFLECTIONS
#include "render/reflections/reflections.glsl"
#endif

/// A point in the air just before a sample. Where a floor runs on under a wall, this keeps it on the side that is seen.
vec3 airBefore(vec3 relative) {
    float pixel = 2.0 * frame.up.w * frame.size.w * (frame.eye.w != 0.0 ? 1.0 : dot(relative, frame.forward.xyz));
    return frame.eye.xyz + relative + towardsEye(relative) * (0.002 + 0.25 * pixel);
}

float ambientAt(uint code, vec3 point, vec3 normal) {
    if (code == kHiddenArea) return 0.0;
    if (code == kSkyArea) return 1.0;
    return bakedLight(codeArea(code), codePortal(code), point, normal, normal, normal, false)[0].w;
}

/// Times pi and the cosine, as a light's colour is the brightness that it gives a white surface.
float directSpecular(float roughness, float nl, float nv, float nh) {
    float a2 = max(pow(roughness, 4.0), 2e-5);
    float d = nh * nh * (a2 - 1.0) + 1.0;
    return a2 / (d * d) * nl / ((nl + sqrt(a2 + (1.0 - a2) * nl * nl)) * (nv + sqrt(a2 + (1.0 - a2) * nv * nv)));
}

struct Lit {
    vec3 diffuse;
    vec3 specular;  ///< with what the surface emits
    vec3 fresnel;
    vec4 haze;  ///< its colour, and how much of the surface it hides
    vec3 baked;   ///< the two parts of the light that a white diffuse surface would show
    vec3 direct;
};

Lit unlit(vec3 color) {
    return Lit(color, vec3(0.0), vec3(0.0), vec4(0.0), vec3(0.0), vec3(0.0));
}

/// `color` is the brightness that the light gives a white surface facing it.
void addDirect(inout Lit lit, SurfacePoint s, vec3 v, vec3 toLight, vec3 color) {
    float nl = max(dot(s.normal, toLight), 0.0);
    float nv = clamp(dot(s.normal, v), 1e-3, 1.0);
    vec3 h = normalize(v + toLight);
    vec3 f0 = mix(vec3(s.reflectance), s.baseColor, s.metallic);
    vec3 fresnel = f0 + (1.0 - f0) * pow(1.0 - clamp(dot(v, h), 0.0, 1.0), 5.0);
    lit.direct += color * nl;
    lit.diffuse += s.baseColor * (1.0 - s.metallic) * (1.0 - fresnel) * color * nl;
    lit.specular += fresnel * color * min(directSpecular(s.roughness, nl, nv, clamp(dot(s.normal, h), 0.0, 1.0)), 500.0);
}

#ifdef LAMPS
/// `shadowArea` is as sunlight() takes it.
void addLamps(inout Lit lit, SurfacePoint s, vec3 v, vec3 point, uint area, uint shadowArea) {
    LampWalk walk = walkLamps(area, luminance(lit.baked));
    while (findNextLamp(walk, point, s.faceNormal)) {
        float grazing = smoothstep(0.0, 0.03, dot(s.faceNormal, walk.toLamp));
        addDirect(lit, s, v, walk.toLamp, walk.color * (grazing * lampShadow(walk.lamp, point, s.faceNormal, shadowArea)));
    }
}
#endif

/// A leaf is thinner than the bias of the sun's shadow, so a shut door darkens the far side of its doorway itself.
float sunPastDoor(uint portal, vec3 point) {
    if (portal == kLsaoNoPortal) return 1.0;
    vec4 axis = lsaoPortals[portal].axisZ;
    bool isBehind = dot(axis, vec4(point, 1.0)) * dot(axis.xyz, frame.toSun.xyz) < 0.0;
    return isBehind ? min(kLeafShadowGain * (1.0 - lsaoPortals[portal].shut), 1.0) : 1.0;
}

Lit levelLight(SurfacePoint s, vec3 relative) {
    vec3 point = frame.eye.xyz + relative;
    uint code = codeAt(s.side, airBefore(relative));
    if (code == kHiddenArea) return unlit(vec3(0.0));
    if (code == kSkyArea) return unlit(s.emissive != vec3(0.0) ? s.emissive : s.baseColor);
    bool outdoors = codeArea(code) == 0u;
    vec3 v = towardsEye(relative);
    float nv = clamp(dot(s.normal, v), 1e-3, 1.0);
    vec3 f0 = mix(vec3(s.reflectance), s.baseColor, s.metallic);
    vec3 albedo = s.baseColor * (1.0 - s.metallic);

    // A smooth surface also reads the cells along its reflection.
    float gloss = 1.0 - smoothstep(0.3, 0.8, s.roughness);
    vec3 mirror = normalize(mix(s.normal, reflect(-v, s.normal), gloss));
    BakedLight baked = bakedLight(codeArea(code), codePortal(code), airBefore(relative), s.faceNormal, s.normal, mirror, gloss > 0.0);
    vec2 ambient = vec2(baked[0].w, baked[1].w);
    vec3 layers = baked[0].rgb;
    vec3 mirroredLayers = baked[1].rgb;
    Lit lit = unlit(vec3(0.0));
    lit.baked = frame.ambientColor.rgb * ambient.x + layers;
    // Seen from above a cut, rooms would be black at the exposure of the day. This keeps their order, and 0 stays 0.
    if (frame.eye.y > frame.cutHeight && !outdoors) ambient = pow(ambient, vec2(0.3));
#ifdef REFLECTIONS
    if (!outdoors) {
        mirroredLayers = reflection(codeArea(code), relative, reflect(-v, s.normal), mirror, s.roughness, frame.ambientColor.rgb * ambient.y + mirroredLayers);
        ambient.y = 0.0;
    }
#endif
    lit.fresnel = f0 + (max(vec3(1.0 - s.roughness), f0) - f0) * pow(1.0 - nv, 5.0);
    lit.diffuse = albedo * (1.0 - lit.fresnel) * (frame.ambientColor.rgb * ambient.x + layers) * s.occlusion;
    lit.specular = s.emissive + lit.fresnel * (mix(frame.ambientColor.rgb, clearSky(mirror), outdoors ? gloss : 0.0) * ambient.y + mirroredLayers * (outdoors ? 1.0 - gloss * frame.sunLayerColor.w : 1.0)) * s.occlusion;

    float nl = dot(s.normal, frame.toSun.xyz);
    float facing = dot(s.faceNormal, frame.toSun.xyz);
    bool inOneRoom = !outdoors && codePortal(code) == kLsaoNoPortal && (s.flags & kMovingBit) == 0u;
    uint shadowArea = inOneRoom ? codeArea(code) : kAnyArea;
    if (nl > 0.0 && facing > 0.0 && frame.sunColor.w != 0.0) {
        vec3 sun = frame.sunColor.rgb * sunlight(0, point, s.faceNormal, shadowArea) * smoothstep(0.0, 0.08, facing);
        addDirect(lit, s, v, frame.toSun.xyz, sun * sunPastDoor(codePortal(code), point));
    }
#ifdef LAMPS
    addLamps(lit, s, v, point, codeArea(code), shadowArea);
#endif
    if ((s.flags & kUnlitBit) != 0u) lit = Lit(s.baseColor, vec3(0.0), vec3(0.0), vec4(0.0), lit.baked, lit.direct);

    // The open air's haze is lit by the sky, so a room has none, and nor has an untagged cave.
    lit.haze = vec4(clearSky(-v * vec3(1.0, 0.4, 1.0)), outdoors ? (1.0 - exp(-frame.horizonColor.w * length(relative))) * min(8.0 * ambient.x, 1.0) : 0.0);
    return lit;
}

/// A lamp at the eye that does not fade, and some light from above one corner, so that faces differ.
float workLight(SurfacePoint s, vec3 relative) {
    return 0.3 + 0.4 * abs(dot(s.normal, towardsEye(relative))) + 0.14 * dot(s.normal, vec3(0.36, 0.8, 0.48));
}

Lit light(SurfacePoint s, vec3 relative) {
    Lit lit = unlit(vec3(0.0));
    if (frame.shading <= kWorkLightShading) lit = levelLight(s, relative);
    if (frame.shading == kLitShading || (frame.shading == kWorkLightShading && s.side == kSkyArea)) return lit;
    // Some grey is mixed in, so that a black material shows its shape too.
    vec3 color = frame.shading == kWorkLightShading ? mix(s.baseColor, vec3(0.5), 0.15) * 0.75 : s.baseColor;
    lit.diffuse = 0.5 * lit.diffuse + color * (frame.shading == kUnlitShading ? 1.0 : workLight(s, relative));
    return lit;
}
