// Reads the contact shadows, which contact_shadows.comp has made at half the picture's size.
#include "render/frame.glsl"

layout(binding = kContactUnit) uniform sampler2D contacts;  // what is hidden, and the depth

/// The fraction of the baked light that reaches a sample. What hides light also reflects some, so a pale surface,
/// which usually stands among others, is darkened less.
float contactShadow(ivec2 pixel, float depth, float albedo) {
    vec2 at = vec2(pixel) * 0.5;  // a texel stands for the first of its four pixels
    vec2 uv = (floor(at) + 1.0) / vec2(textureSize(contacts, 0));
    vec2 past = fract(at);
    vec4 weights = vec4(1.0 - past.x, past.x, past.x, 1.0 - past.x) * vec4(past.y, past.y, 1.0 - past.y, 1.0 - past.y) + 0.01;
    weights *= max(1.0 - abs(textureGather(contacts, uv, 1) - depth) / (0.05 * depth), 0.0);
    float hidden = dot(textureGather(contacts, uv, 0), weights) / max(dot(weights, vec4(1.0)), 1e-6);
    return (1.0 - hidden) / (1.0 - 0.7 * albedo * hidden);
}
