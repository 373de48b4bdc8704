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
#include "direct_light.gdshaderinc"
#include "shading/colors.gdshaderinc"

// Of the front and the back. The level sets them for a static mesh.
uniform ivec2 lighttight_places = ivec2(-2, -2);

// Godot applies NORMAL_MAP only after fragment().
vec3 lighttight_bent(vec3 normal, vec3 tangent, vec3 binormal, vec3 map, float depth) {
	vec2 bend = map.xy * 2.0 - 1.0;
	return normalize(mix(normal, tangent * bend.x + binormal * bend.y + normal * sqrt(max(1.0 - dot(bend, bend), 0.0)), depth));
}

// The first column is what lighttight_ambient gives. The second is the light that the lamps with a pass of their own are
// expected to give the point, and the third has the range of the lamps in its area.
mat3 lighttight_shade(mat4 world_from_view, vec3 vertex, vec3 normal, vec3 view, bool is_front, vec3 color, float metallic, float roughness) {
	vec3 albedo = lighttight_linear(color);
	int place = is_front ? lighttight_places.x : lighttight_places.y;
	// With MSAA a pixel's middle may lie beyond its triangle, in the next wall. Nearer the eye is air, but where
	// that wall is seen at a slant, only several pixels' widths nearer.
	float nearer = min(8.0 * max(length(dFdx(vertex)), length(dFdy(vertex))), min(0.1, 0.5 * length(vertex)));
	vec3 point = (world_from_view * vec4(vertex + view * (place == kLsaoMoving ? nearer : 0.0), 1.0)).xyz;
	vec3 world_normal = (world_from_view * vec4(normal, 0.0)).xyz;
	ivec2 located = lsaoLocate(place, point, world_normal);
	vec3 head_on = mix(vec3(0.04), albedo, metallic);
	vec3 fresnel = head_on + (max(vec3(1.0 - roughness), head_on) - head_on) * pow(clamp(1.0 - dot(normal, view), 0.0, 1.0), 5.0);

	// A smooth surface also reads the bake along its reflection. The loop keeps one copy of the sampling code.
	float gloss = 1.0 - smoothstep(0.3, 0.8, roughness);
	vec3 mirror = mix(normal, reflect(-view, normal), gloss);
	vec3 facing = vec3(0.0);
	vec3 mirrored = vec3(0.0);
	for (int i = 0; i < (gloss > 0.0 ? 2 : 1); i++) {
		mirrored = lsaoLightAt(located, point, i == 0 ? world_normal : (world_from_view * vec4(mirror, 0.0)).xyz);
		facing = i == 0 ? mirrored : facing;
	}
	ivec2 lamps = lsaoLampsAt(located);
	mat3 direct = lsaoLampsLight(lamps, point, world_normal);
	vec3 reflected = albedo * (1.0 - metallic) * ((1.0 - fresnel) * facing + direct[0]) + fresnel * mirrored;
	return mat3(reflected * LIGHTTIGHT_WHITE, direct[1], vec3(vec2(lamps), 0.0));
}

// What a surface reflects of the baked light, and of the lamps that Godot has no room for, in linear RGB. The three
// vectors are in view space, as fragment() has them.
vec3 lighttight_ambient(mat4 world_from_view, vec3 vertex, vec3 normal, vec3 view, bool is_front, vec3 color, float metallic, float roughness) {
	return lighttight_shade(world_from_view, vertex, normal, view, is_front, color, metallic, roughness)[0];
}
