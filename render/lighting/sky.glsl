#include "base/random.glsl"
#include "level/lights/sky_image.glsl"
#include "render/frame.glsl"

layout(binding = kSkyUnit) uniform sampler2D skyPicture;

/// Blurred to about that many texels round the horizon.
vec3 skyImageAlong(vec3 direction, float texels) {
    float level = log2(float(textureSize(skyPicture, 0).x) / texels);
    return textureLod(skyPicture, skyCoordinates(direction, frame.skyImage.y), level).rgb * frame.skyImage.x;
}

/// With no sun's disc and no clouds: also the colour of the haze.
vec3 clearSky(vec3 direction) {
    if (frame.skyImage.x > 0.0) return skyImageAlong(normalize(direction), 32.0);
    float low = exp2(-5.0 * max(direction.y, 0.0));
    vec3 color = mix(frame.zenithColor.rgb, frame.horizonColor.rgb, low) * mix(1.0, 0.75, smoothstep(0.0, 0.4, -direction.y));
    float towardsSun = max(dot(direction, frame.toSun.xyz), 0.0);
    return color + frame.sunColor.rgb * (0.07 * pow(towardsSun, 6.0) + 0.2 * pow(towardsSun, 90.0));
}

float valueNoise(vec2 at) {
    uvec2 cell = uvec2(ivec2(floor(at)));
    vec2 t = smoothstep(0.0, 1.0, fract(at));
    uint low = hashBits(cell.y) + cell.x;
    uint high = hashBits(cell.y + 1u) + cell.x;
    return mix(mix(unitFloat(hashBits(low)), unitFloat(hashBits(low + 1u)), t.x),
               mix(unitFloat(hashBits(high)), unitFloat(hashBits(high + 1u)), t.x), t.y);
}

vec3 sky(vec3 direction) {
    vec3 disc = frame.sunColor.rgb * 8.0 * smoothstep(0.99985, 0.99993, dot(direction, frame.toSun.xyz));
    if (frame.skyImage.x > 0.0) return skyImageAlong(direction, 3.14159 * frame.size.y / frame.up.w) + disc;
    vec3 color = clearSky(direction) + disc;
    float cover = frame.zenithColor.w;
    if (cover == 0.0 || direction.y <= 0.0) return color;

    vec2 at = direction.xz / (direction.y + 0.18) * vec2(1.1, 1.7);
    float density = 0.0;
    for (float weight = 0.5; weight > 0.02; weight *= 0.53) {
        density += weight * valueNoise(at);
        at = mat2(1.6, 1.2, -1.2, 1.6) * at + 7.3;
    }
    float thickness = smoothstep(0.0, 0.45, density - mix(0.75, 0.15, cover));
    vec3 bright = frame.horizonColor.rgb * 0.8 + frame.sunColor.rgb * (0.2 + 0.3 * pow(max(dot(direction, frame.toSun.xyz), 0.0), 8.0));
    vec3 cloud = mix(bright, frame.ambientColor.rgb, thickness * thickness * 0.85);
    return mix(color, cloud, min(2.5 * thickness, 1.0) * smoothstep(0.0, 0.14, direction.y));
}
