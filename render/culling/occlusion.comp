// A box may show if its nearest corner is before the farthest sample of any tile that it covers. A group of threads
// shares out the tiles of one box.
#include "base/gl/threads.glsl"
#include "render/frame.glsl"

layout(binding = 0, r32f) readonly uniform image2D farthest;
layout(std430, binding = kPositionsSlot) readonly buffer Boxes { float bounds[]; };
layout(std430, binding = kVerticesSlot) writeonly buffer Visible { uint visible[]; };

uniform uint boxCount;

shared uint isVisible;

bool showsInOwnTiles(uint box) {
    const float kSlack = 0.01;  // metres, for the rounding of the rasteriser's depths
    vec3 low = vec3(bounds[6u * box], bounds[6u * box + 1u], bounds[6u * box + 2u]) - frame.eye.xyz - kSlack;
    vec3 high = vec3(bounds[6u * box + 3u], bounds[6u * box + 4u], bounds[6u * box + 5u]) - frame.eye.xyz + kSlack;
    vec3 least = vec3(1e30);
    vec3 most = vec3(-1e30);
    for (int i = 0; i < 8; ++i) {
        vec4 clip = frame.clipFromRelative * vec4(mix(low, high, bvec3(i & 1, i & 2, i & 4)), 1.0);
        if (clip.w <= 0.0 || clip.z >= clip.w) return true;  // it reaches the near plane
        least = min(least, clip.xyz / clip.w);
        most = max(most, clip.xyz / clip.w);
    }
    vec2 size = frame.size.xy;
    ivec2 first = ivec2(clamp((least.xy + 1.0) * 0.5 * size - 1.0, vec2(0.0), size - 1.0)) / kDepthTileSide;
    ivec2 span = ivec2(clamp((most.xy + 1.0) * 0.5 * size + 1.0, vec2(0.0), size - 1.0)) / kDepthTileSide - first + 1;
    for (int i = int(gl_LocalInvocationIndex); i < span.x * span.y; i += int(kThreadsABox))
        if (most.z * 1.0001 >= imageLoad(farthest, first + ivec2(i % span.x, i / span.x)).r) return true;
    return false;
}

void main() {
    uint box = threadIndex() / kThreadsABox;
    if (gl_LocalInvocationIndex == 0u) isVisible = 0u;
    barrier();
    if (box < boxCount && showsInOwnTiles(box)) atomicOr(isVisible, 1u);
    barrier();
    if (box < boxCount && gl_LocalInvocationIndex == 0u) visible[box] = isVisible;
}
