// The frame's camera.
#include "render/constants.glsl"

layout(std140, binding = kFrameBlock) uniform FrameBlock { FrameConstants frame; };

const float kSkyDepth = 1e30;

float luminance(vec3 color) {
    return dot(color, vec3(0.2126, 0.7152, 0.0722));
}

/// Metres along the camera's axis, from the depth buffer's value.
float depthOf(float z) {
    return z == 0.0 ? kSkyDepth : frame.eye.w != 0.0 ? (1.0 - z) * frame.forward.w : frame.forward.w / z;
}

/// What a point of the picture shows at a depth, relative to the eye.
vec3 relativeAt(vec2 pixel, float depth) {
    vec2 at = (pixel * frame.size.zw * 2.0 - 1.0) * (frame.eye.w != 0.0 ? 1.0 : depth);
    return frame.right.xyz * (at.x * frame.right.w) + frame.up.xyz * (at.y * frame.up.w) + frame.forward.xyz * depth;
}

vec3 towardsEye(vec3 relative) {
    return frame.eye.w != 0.0 ? -frame.forward.xyz : -normalize(relative);
}

/// How much of a depth belongs to the distant view. The short ramp keeps a line from showing on open ground.
float distantFraction(float depth) {
    return smoothstep(frame.farDistance, frame.farDistance * 1.15 + 1e-3, depth);
}
