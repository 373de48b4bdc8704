// Closes pinholes. Where two pieces meet without sharing vertices, rounding lets a sample slip between them now and
// then, and in a dark room it sparkles with the light of another area. A real crack is a line of such samples.
#include "render/geometry/gbuffer.glsl"
#include "render/lighting/lighting.glsl"

struct GSample {
    uvec4 words;
    float depth;
};

GSample fetchSample(ivec2 pixel, int s) {
    float depth = depthOf(texelFetch(gDepth, pixel, s).r);
    return GSample(depth == kSkyDepth ? uvec4(0u) : texelFetch(gWords, pixel, s), depth);
}

/// The sky's is the exterior's.
uint codeOfSample(GSample own, ivec2 pixel, int s) {
    return own.words.z < kCutBit ? own.words.z : codeAt(own.words.z, airBefore(relativeAtSample(pixel, s, own.depth)));
}

/// The sample, or one beside it if hardly any in the 3 x 3 pixels round it is of its area.
GSample withoutPinhole(GSample own, ivec2 pixel, int s, ivec2 size) {
    const int kMaxInPinhole = SAMPLES > 1 ? 3 : 1;
    uint area = codeArea(codeOfSample(own, pixel, s));
    GSample filler = own;
    bool isFilled = false;
    int alike = 0;
    for (int i = 0; i < 9 * SAMPLES && alike <= kMaxInPinhole; ++i) {
        int place = (i / SAMPLES + 4) % 9;  // its own pixel first
        ivec2 at = pixel + ivec2(place % 3, place / 3) - 1;
        if (any(lessThan(at, ivec2(0))) || any(greaterThanEqual(at, size))) continue;
        GSample other = fetchSample(at, i % SAMPLES);
        other.words.z = codeOfSample(other, at, i % SAMPLES);
        if (codeArea(other.words.z) == area) {
            ++alike;
        } else if (!isFilled && other.depth != kSkyDepth) {
            filler = other;
            filler.words.y &= ~kEmitsBit;
            isFilled = true;
        }
    }
    return alike <= kMaxInPinhole ? filler : own;
}
