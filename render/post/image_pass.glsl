// What the passes from image to image share.
#include "render/frame.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) writeonly uniform image2D target;
layout(binding = 0) uniform sampler2D source;
layout(binding = 1) uniform sampler2D second;

vec4 compute(ivec2 pixel);

vec2 uvOf(ivec2 pixel) {
    return (vec2(pixel) + 0.5) / vec2(imageSize(target));
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (all(lessThan(pixel, imageSize(target)))) imageStore(target, pixel, compute(pixel));
}
