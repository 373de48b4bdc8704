// The glare, the bloom and the afterglow of a look, as render/post/pseudo_hdr.comp has them. It is GLSL ES 3.00,
// Vulkan's GLSL and Godot's shading language. An add-on composes the picture, reduces it to 64 pixels, and adds that back.

// The exposed brightness at which the distant view stops adding to the bloom.
const float kLookWhite = 4.0;

// Its alpha is 1 in the distant view, which alone glows.
vec4 lookCompose(vec3 color, bool isDistant, float glare) {
    return isDistant ? vec4(min(color * glare, 60000.0), 1.0) : vec4(color, 0.0);
}

// The integral of the bilinear kernel.
vec2 lookKernelUpTo(vec2 at) {
    at = clamp(at, -1.0, 1.0);
    return at - 0.5 * at * abs(at);
}

// The kernel is as wide as the target's pixels, so a thin bright line does not shimmer as it moves.
vec4 lookReduce(sampler2D source, vec2 uv, float targetSide, float exposure) {
    ivec2 size = textureSize(source, 0);
    vec2 reach = max(vec2(size) / targetSide, 1.0);
    vec2 centre = uv * vec2(size) - 0.5;
    ivec2 first = ivec2(floor(centre - reach + 0.5));
    ivec2 last = ivec2(ceil(centre + reach - 0.5));
    vec4 sum = vec4(0.0);
    for (int y = first.y; y <= last.y; y++) {
        for (int x = first.x; x <= last.x; x++) {
            vec2 offset = vec2(ivec2(x, y)) - centre;
            vec2 weights = lookKernelUpTo((offset + 0.5) / reach) - lookKernelUpTo((offset - 0.5) / reach);
            vec4 texel = texelFetch(source, clamp(ivec2(x, y), ivec2(0), size - 1), 0);
            float peak = max(max(texel.r, texel.g), texel.b) * exposure;
            sum += vec4(texel.rgb * (texel.a * kLookWhite / max(peak, kLookWhite)), 1.0) * (weights.x * weights.y);
        }
    }
    return sum / sum.a;
}

// A cubic B-spline, as bilinear filtering would show the image's pixels as diamonds.
vec3 lookEnlarge(sampler2D source, vec2 uv) {
    ivec2 size = textureSize(source, 0);
    vec2 at = uv * vec2(size) - 0.5;
    vec3 sum = vec3(0.0);
    for (int i = 0; i < 16; i++) {
        ivec2 texel = ivec2(floor(at)) + ivec2(i & 3, i >> 2) - 1;
        vec2 outer = max(2.0 - abs(vec2(texel) - at), 0.0);
        vec2 inner = max(outer - 1.0, 0.0);
        vec2 weights = (outer * outer * outer - 4.0 * inner * inner * inner) / 6.0;
        sum += texelFetch(source, clamp(texel, ivec2(0), size - 1), 0).rgb * (weights.x * weights.y);
    }
    return sum;
}
