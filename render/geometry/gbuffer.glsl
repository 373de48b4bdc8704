// Reads the G-buffer, which has SAMPLES samples a pixel.
#include "base/gl/pixels.glsl"
#include "render/geometry/surface.glsl"

#if SAMPLES > 1
layout(binding = kGBufferUnit) uniform usampler2DMS gWords;
layout(binding = kGBufferUnit + 1u) uniform sampler2DMS gEmissive;
layout(binding = kGBufferUnit + 2u) uniform sampler2DMS gDepth;
#else
layout(binding = kGBufferUnit) uniform usampler2D gWords;
layout(binding = kGBufferUnit + 1u) uniform sampler2D gEmissive;
layout(binding = kGBufferUnit + 2u) uniform sampler2D gDepth;
#endif

vec3 relativeAtSample(ivec2 pixel, int s, float depth) {
    return relativeAt(vec2(pixel) + frame.samplePositions[s].xy, depth);
}
