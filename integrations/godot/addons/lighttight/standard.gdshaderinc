// A StandardMaterial3D with the baked light, as far as glTF's materials go. materials.gd sets the render mode and
// SAMPLING, and defines a word for each feature that is on. The uniforms have the names of the material's properties.
#include "lighttight.gdshaderinc"

uniform vec4 albedo_color : source_color;
uniform sampler2D albedo_texture : source_color, hint_default_white, SAMPLING;
uniform float alpha_scissor_threshold;
uniform float metallic;
uniform float metallic_specular;
uniform float roughness;
uniform sampler2D metallic_texture : hint_default_white, SAMPLING;
uniform sampler2D roughness_texture : hint_default_white, SAMPLING;
uniform int metallic_texture_channel;
uniform int roughness_texture_channel;
uniform vec3 uv1_scale;
uniform vec3 uv1_offset;
#ifdef USE_EMISSION
uniform vec4 emission : source_color;
uniform float emission_energy_multiplier;
uniform int emission_operator;
uniform bool emission_on_uv2;
uniform sampler2D emission_texture : source_color, hint_default_black, SAMPLING;
#endif
#ifdef USE_NORMAL_MAP
uniform float normal_scale;
uniform sampler2D normal_texture : hint_normal, SAMPLING;
#endif
#ifdef USE_OCCLUSION
uniform int ao_texture_channel;
uniform bool ao_on_uv2;
uniform sampler2D ao_texture : hint_default_white, SAMPLING;
#endif

float channel_of(vec4 texel, int channel) {
	return channel < 4 ? texel[channel] : (texel.r + texel.g + texel.b) / 3.0;
}

void fragment() {
	vec2 uv = UV * uv1_scale.xy + uv1_offset.xy;
	vec4 base = albedo_color * texture(albedo_texture, uv);
#ifdef USE_VERTEX_COLOR
	base *= COLOR;
#endif
	ALBEDO = base.rgb;
#ifdef USE_ALPHA
	ALPHA = base.a;
#endif
#ifdef USE_SCISSOR
	ALPHA_SCISSOR_THRESHOLD = alpha_scissor_threshold;
#endif
	METALLIC = metallic * channel_of(texture(metallic_texture, uv), metallic_texture_channel);
	ROUGHNESS = roughness * channel_of(texture(roughness_texture, uv), roughness_texture_channel);
	SPECULAR = metallic_specular;
#ifdef USE_NORMAL_MAP
	// Not through NORMAL_MAP, which Godot applies only after this function.
	vec2 bend = texture(normal_texture, uv).xy * 2.0 - 1.0;
	vec3 bent = TANGENT * bend.x + BINORMAL * bend.y + NORMAL * sqrt(max(1.0 - dot(bend, bend), 0.0));
	NORMAL = normalize(mix(NORMAL, bent, normal_scale));
#endif

	vec3 glow = lighttight_ambient(INV_VIEW_MATRIX, VERTEX, NORMAL, VIEW, FRONT_FACING, ALBEDO, METALLIC, ROUGHNESS);
#ifdef USE_OCCLUSION
	glow *= channel_of(texture(ao_texture, ao_on_uv2 ? UV2 : uv), ao_texture_channel);
#endif
#ifdef USE_EMISSION
	vec3 mapped = texture(emission_texture, emission_on_uv2 ? UV2 : uv).rgb;
	glow += lighttight_linear(emission_operator == 0 ? emission.rgb + mapped : emission.rgb * mapped) * emission_energy_multiplier;
#endif
	EMISSION = lighttight_output(glow);
}
