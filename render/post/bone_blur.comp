// Fills the polygon between each bone's previous and current place with the character's current image.
#include "render/post/image_pass.glsl"

/// In pixels.
struct BonePolygon {
    vec4 ends;    ///< the two ends now
    vec4 trails;  ///< from each to its previous place
    vec4 bounds;
    vec4 number;  ///< x is the bone's, and y its radius
};

layout(std430, binding = 0) readonly buffer Polygons { BonePolygon polygons[]; };
uniform vec4 allBounds;
uniform uint polygonCount;

const int kInstants = 24;

bool isWithin(vec2 point, vec4 bounds) {
    return all(greaterThanEqual(point, bounds.xy)) && all(lessThanEqual(point, bounds.zw));
}

vec4 compute(ivec2 pixel) {
    vec4 own = texelFetch(source, pixel, 0);
    vec2 centre = vec2(pixel) + 0.5;
    if (own.a < 0.0 || !isWithin(centre, allBounds)) return own;
    float depth = texelFetch(second, pixel, 0).x;

    // An instant counts once, so polygons that overlap at a joint are no denser there.
    uint covered = 0u;
    vec3 trail = vec3(0.0);
    for (uint p = 0u; p < polygonCount; ++p) {
        BonePolygon polygon = polygons[p];
        for (int i = 0; i < (isWithin(centre, polygon.bounds) ? kInstants : 0); ++i) {
            float ago = (float(i) + 0.5) / float(kInstants);
            vec4 then = polygon.ends + polygon.trails * ago;
            vec2 axis = then.zw - then.xy;
            float along = clamp(dot(centre - then.xy, axis) / max(dot(axis, axis), 1e-6), 0.0, 1.0);
            if ((covered >> i & 1u) != 0u || distance(centre, then.xy + axis * along) > polygon.number.y) continue;
            ivec2 now = clamp(ivec2(centre - mix(polygon.trails.xy, polygon.trails.zw, along) * ago), ivec2(0), textureSize(source, 0) - 1);
            vec2 seen = texelFetch(second, now, 0).xy;
            if (seen.y != polygon.number.x || seen.x > depth) continue;
            covered |= 1u << i;
            trail += texelFetch(source, now, 0).rgb;
        }
    }
    return vec4(own.rgb + (trail - own.rgb * float(bitCount(covered))) / float(kInstants), own.a);
}
