// Finds how much of each surface's view is hidden by what lies within a few decimetres, from the depths alone
// (screen-space ambient occlusion). The cells hold the rest. Each texel of a 4 x 4 block looks its own ways, and BLUR
// takes the mean of such a block, so the result is smooth with no history and the same at any frame rate.
#include "base/spiral.glsl"
#include "render/geometry/gbuffer.glsl"

layout(binding = 0) writeonly uniform image2D target;  // what is hidden, and the depth
layout(binding = kContactUnit) uniform sampler2D source;

#ifdef BLUR

vec2 compute(ivec2 texel) {
    float depth = texelFetch(source, texel, 0).y;
    vec2 sum = vec2(0.0);
    for (int block = 0; block < 4; ++block) {
        vec2 uv = (vec2(texel) - 1.0 + 2.0 * vec2(block & 1, block >> 1)) / vec2(textureSize(source, 0));
        vec4 weights = max(1.0 - abs(textureGather(source, uv, 1) - depth) / (0.08 * depth), 0.0);
        sum += vec2(dot(textureGather(source, uv, 0), weights), dot(weights, vec4(1.0)));
    }
    return vec2(sum.x / max(sum.y, 1e-6), depth);
}

#else

const float kRadius = 0.4;  // metres
const float kMaxRadius = 0.1;  // of the picture's height
const int kTaps = 8;

vec2 compute(ivec2 texel) {
    ivec2 last = ivec2(frame.size.xy) - 1;
    ivec2 pixel = min(2 * texel, last);
    float depth = depthOf(texelFetch(gDepth, pixel, 0).r);
    float pixelSize = 2.0 * frame.up.w * frame.size.w * (frame.eye.w != 0.0 ? 1.0 : depth);
    float pixels = min(kRadius / pixelSize, kMaxRadius * frame.size.y);
    if (depth == kSkyDepth || pixels < 2.0) return vec2(0.0, min(depth, 1e9));
    vec3 point = relativeAtSample(pixel, 0, depth);
    vec3 normal = unpackNormal(texelFetch(gWords, pixel, 0).w, 8u);

    // Bayer's matrix numbers the block's texels, so that neighbours look far apart.
    ivec2 bits = ivec2(texel.x ^ texel.y, texel.y);
    float own = float((bits.x & 1) << 3 | (bits.y & 1) << 2 | (bits.x & 2) | (bits.y & 2) >> 1);
    float hidden = 0.0;
    for (int tap = 0; tap < kTaps; ++tap) {
        float index = 16.0 * float(tap) + own + 0.5;
        vec2 aside = spiralDirection(int(index), float(tap));  // a spiral, denser in the middle
        ivec2 at = clamp(pixel + ivec2(round(aside * (pixels * index / (16.0 * float(kTaps))))), ivec2(0), last);
        vec3 offset = relativeAtSample(at, 0, min(depthOf(texelFetch(gDepth, at, 0).r), 1e9)) - point;
        float away = length(offset) + 0.002;
        hidden += max(dot(offset, normal) / away - 0.12, 0.0) * clamp(1.5 - away / (pixels * pixelSize), 0.0, 1.0);
    }
    return vec2(min(2.0 * hidden / float(kTaps), 0.85) * smoothstep(2.0, 5.0, pixels), depth);
}

#endif

void main() {
    ivec2 texel = threadPixel();
    if (all(lessThan(texel, imageSize(target)))) imageStore(target, texel, vec4(compute(texel), 0.0, 0.0));
}
