// The farthest sample of each tile of the depth buffer, in which nearer is greater.
#include "render/geometry/gbuffer.glsl"

layout(binding = 0, r32f) writeonly uniform image2D farthest;

void main() {
    ivec2 tile = threadPixel();
    if (any(greaterThanEqual(tile, imageSize(farthest)))) return;
    float least = 1.0;
    for (int i = 0; i < kDepthTileSide * kDepthTileSide && least > 0.0; ++i) {
        ivec2 pixel = min(tile * kDepthTileSide + ivec2(i % kDepthTileSide, i / kDepthTileSide), ivec2(frame.size.xy) - 1);
        for (int s = 0; s < SAMPLES; ++s) least = min(least, texelFetch(gDepth, pixel, s).r);
    }
    imageStore(farthest, tile, vec4(least));
}
