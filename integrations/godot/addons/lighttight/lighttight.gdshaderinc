// The baked light, for a spatial shader. The add-on adds it to every lit material. A shader that wants it another way
// includes this file, uses the render mode ambient_light_disabled, and ends fragment() with something like:
//
//     vec3 ambient = lighttight_ambient(INV_VIEW_MATRIX, VERTEX, NORMAL, VIEW, FRONT_FACING, ALBEDO, METALLIC, ROUGHNESS);
//     EMISSION = lighttight_output(ambient);
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
#define LSAO_FLOATS_AS_BYTES
#define LIGHTTIGHT_WHITE 1.0
#else
#define LIGHTTIGHT_WHITE lsaoStateAt(3).w
#endif
#include "lsao_textures.gdshaderinc"

// Of the front and the back. The level sets them for a static mesh.
uniform ivec2 lighttight_places = ivec2(-2, -2);

#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
// In this renderer fragment() works in sRGB, which Godot then decodes with a cubic.
vec3 lighttight_linear(vec3 c) {
	return ((0.305306011 * c + 0.682171111) * c + 0.012522878) * c;
}

// Newton's method undoes that cubic, from the root of its two lower terms.
vec3 lighttight_output(vec3 linear) {
	vec3 c = 2.0 * linear / (0.012522878 + sqrt(0.000156822 + 2.728684444 * linear));
	for (int i = 0; i < 4; i++) {
		c -= (lighttight_linear(c) - linear) / ((0.915918033 * c + 1.364342222) * c + 0.012522878);
	}
	return c;
}
#else
vec3 lighttight_linear(vec3 color) {
	return color;
}

vec3 lighttight_output(vec3 linear) {
	return min(linear, vec3(60000.0)); // which a half float holds
}
#endif

// Godot applies NORMAL_MAP only after fragment().
vec3 lighttight_bent(vec3 normal, vec3 tangent, vec3 binormal, vec3 map, float depth) {
	vec2 bend = map.xy * 2.0 - 1.0;
	return normalize(mix(normal, tangent * bend.x + binormal * bend.y + normal * sqrt(max(1.0 - dot(bend, bend), 0.0)), depth));
}

// What a surface reflects of the baked light, in linear RGB. The three vectors are in view space, as fragment() has them.
vec3 lighttight_ambient(mat4 world_from_view, vec3 vertex, vec3 normal, vec3 view, bool is_front, vec3 color, float metallic, float roughness) {
	vec3 albedo = lighttight_linear(color);
	int place = is_front ? lighttight_places.x : lighttight_places.y;
	// With MSAA a pixel's middle may lie beyond its triangle, in the next wall. A pixel's width nearer the eye is in air.
	float pixel = min(max(length(dFdx(vertex)), length(dFdy(vertex))), 0.1);
	vec3 point = (world_from_view * vec4(vertex + view * (place == kLsaoMoving ? pixel : 0.0), 1.0)).xyz;
	vec3 head_on = mix(vec3(0.04), albedo, metallic);
	vec3 fresnel = head_on + (max(vec3(1.0 - roughness), head_on) - head_on) * pow(clamp(1.0 - dot(normal, view), 0.0, 1.0), 5.0);

	// A smooth surface also reads the bake along its reflection. The loop keeps one copy of the sampling code.
	float gloss = 1.0 - smoothstep(0.3, 0.8, roughness);
	vec3 mirror = mix(normal, reflect(-view, normal), gloss);
	vec3 facing = vec3(0.0);
	vec3 mirrored = vec3(0.0);
	for (int i = 0; i < (gloss > 0.0 ? 2 : 1); i++) {
		mirrored = lsaoLight(place, point, (world_from_view * vec4(i == 0 ? normal : mirror, 0.0)).xyz);
		facing = i == 0 ? mirrored : facing;
	}
	return (albedo * (1.0 - metallic) * (1.0 - fresnel) * facing + fresnel * mirrored) * LIGHTTIGHT_WHITE;
}
