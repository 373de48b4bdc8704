// Layers copies of the picture, each shifted by the camera's motion at one instant of the shutter time.
// STAGE 1 finds each tile's nearest depth, 2 the nearest that can streak into it, and 3 blurs.
#include "render/post/image_pass.glsl"

const int kTile = 32;
const int kMaxTiles = 8;
const float kMaxCopies = 48.0;

uniform mat4 clipAtOpening;
uniform mat4 clipAtClosing;

/// In pixels, from the shutter's opening to its closing.
vec2 streakAt(vec2 pixel, float inverseDepth) {
    vec4 point = vec4(relativeAt(pixel, 1.0 / max(inverseDepth, 1e-6)), 1.0);
    vec4 opening = clipAtOpening * point;
    vec4 closing = clipAtClosing * point;
    vec2 streak = (closing.xy / max(closing.w, 1e-3) - opening.xy / max(opening.w, 1e-3)) * 0.5 * frame.size.xy;
    return streak * min(1.0, 0.5 * frame.size.x / max(length(streak), 1e-6));
}

#if STAGE == 1
vec4 compute(ivec2 tile) {
    ivec2 last = min((tile + 1) * kTile, textureSize(source, 0));
    float nearest = 0.0;
    for (int y = tile.y * kTile; y < last.y; ++y)
        for (int x = tile.x * kTile; x < last.x; ++x) nearest = max(nearest, texelFetch(source, ivec2(x, y), 0).a);
    return vec4(nearest);
}

#elif STAGE == 2
vec4 compute(ivec2 tile) {
    vec2 centre = (vec2(tile) + 0.5) * float(kTile);
    ivec2 first = max(tile - kMaxTiles, 0);
    ivec2 last = min(tile + kMaxTiles, textureSize(source, 0) - 1);
    float nearest = 0.0;
    for (int y = first.y; y <= last.y; ++y) {
        for (int x = first.x; x <= last.x; ++x) {
            float other = texelFetch(source, ivec2(x, y), 0).r;
            vec2 gap = vec2(abs(ivec2(x, y) - tile) - 1) * float(kTile);
            if (other > nearest && all(lessThanEqual(gap, 0.5 * abs(streakAt(centre, other))))) nearest = other;
        }
    }
    return vec4(nearest);
}

#else
uniform bool travels;  // the camera does not only turn, so depth matters

float copiesFor(vec2 streak) {
    return clamp(ceil(length(streak)), 2.0, kMaxCopies);
}

vec4 compute(ivec2 pixel) {
    vec4 own = texelFetch(source, pixel, 0);
    if (own.a < 0.0) return own;
    vec2 centre = vec2(pixel) + 0.5;
    vec2 streak = streakAt(centre, own.a);

    // The inverse depth from which things slide over this pixel by more than a pixel, and so streak by themselves.
    float nearest = travels ? texelFetch(second, pixel / kTile, 0).r : 0.0;
    vec2 widest = streakAt(centre, max(nearest, own.a));
    float parallax = length(widest - streak);
    float inFront = parallax > 1.0 ? max(own.a + (nearest - own.a) / parallax, 1.1 * own.a) : 1e30;

    vec4 behind = vec4(own.rgb, 1.0) * 1e-4;
    float copies = length(streak) > 0.5 ? copiesFor(streak) : 0.0;
    for (float i = 0.5; i < copies; ++i) {
        vec4 copy = textureLod(source, (centre + streak * (i / copies - 0.5)) * frame.size.zw, 0.0);
        if (copy.a >= 0.0 && copy.a < inFront) behind += vec4(copy.rgb, 1.0);
    }

    // What is in front covers this pixel for the fraction of the shutter time that its own streak takes to cross it.
    vec4 front = vec4(0.0);
    copies = inFront <= nearest ? copiesFor(widest) : 0.0;
    for (float i = 0.5; i < copies; ++i) {
        float along = i / copies - 0.5;
        vec4 copy = texelFetch(source, clamp(ivec2(centre + widest * along), ivec2(0), textureSize(source, 0) - 1), 0);
        float fraction = length(mix(streak, widest, (copy.a - own.a) / (nearest - own.a))) / max(length(widest), 1e-3);
        if (copy.a >= inFront && abs(along) <= 0.5 * fraction) front += vec4(copy.rgb, 1.0) / (copies * max(fraction, 1.0 / copies));
    }
    front /= max(front.a, 1.0);
    return vec4(front.rgb + behind.rgb / behind.a * (1.0 - front.a), own.a);
}
#endif
