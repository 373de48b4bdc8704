// What the passes from image to image share.
#include "base/gl/pixels.glsl"
#include "render/frame.glsl"

layout(binding = 0) writeonly uniform image2D target;
layout(binding = 0) uniform sampler2D source;
layout(binding = 1) uniform sampler2D second;

vec4 compute(ivec2 pixel);

vec2 uvOf(ivec2 pixel) {
    return (vec2(pixel) + 0.5) / vec2(imageSize(target));
}

void main() {
    ivec2 pixel = threadPixel();
    if (all(lessThan(pixel, imageSize(target)))) imageStore(target, pixel, compute(pixel));
}
