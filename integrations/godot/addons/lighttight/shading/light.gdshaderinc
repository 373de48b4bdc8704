// Takes the place of Godot's own light(), where that cannot give the right result. It tints a light by the panes that it
// passes, gives a glTF's lamp its own range and cone, and adds up the Compatibility renderer's passes. The surface is
// Lambert's or Burley's, with a GGX highlight, as in Godot. shader_patch.gd defines the two constants that choose.

// Godot compiles light() once for each kind of light, so fragment() reads all that they have in common.
// What the first pass shows, and SPECULAR.
varying vec4 lighttight_base;
// The light that the area's lamps with a pass of their own are expected to give.
varying vec3 lighttight_passes;
// The range of the texels of the area's lamps, the texel of the first of all lamps, and the exposure.
varying vec4 lighttight_lamps;
varying vec3 lighttight_panes;
// To the bake's frame, and the point there.
varying mat4 lighttight_from_view;
varying vec3 lighttight_point;

// The texel of the lamp that lies in that direction, or 0. `head` is the texel of one of the 16 chains that lamps.gd makes.
int lighttight_find_lamp(int head, vec3 point, vec3 direction) {
	int lamp = int(lsaoStateAt(head).x);
	while (lamp != 0 && distance(normalize(lsaoStateAt(lamp + 1).xyz - point), direction) > 0.01) {
		lamp = int(lsaoStateAt(lamp).w);
	}
	return lamp;
}

vec3 lighttight_encode(vec3 exposed) {
	return max(1.055 * pow(exposed, vec3(1.0 / 2.4)) - 0.055, 0.0);
}

// The Compatibility renderer draws each light that has a shadow in a pass of its own, and adds the passes in sRGB, so that
// two halves make 1.7. So a pass gives only its part of the rise from `below` to the whole, once those are in sRGB.
vec3 lighttight_own_pass(vec3 own, vec3 together, vec3 below, float exposure) {
	vec3 rise = lighttight_encode((below + together) * exposure) - lighttight_encode(below * exposure);
	return pow((max(rise, 0.0) * own / max(together, vec3(1e-20)) + 0.055) / 1.055, vec3(2.4)) / exposure;
}

void light() {
	int mark = int(fract(SPECULAR_AMOUNT * 32.0 + 0.01) * 32.0);
	float cosine = max(dot(NORMAL, LIGHT), 0.0);
	vec3 arriving = LIGHT_COLOR * (ATTENUATION * cosine / PI);
	int lamp = 0;
	if (arriving != vec3(0.0)) {
		vec3 direction = normalize((lighttight_from_view * vec4(LIGHT, 0.0)).xyz);
		float away = LIGHT_IS_DIRECTIONAL ? 1e6 : 0.0;
		lamp = LIGHT_IS_DIRECTIONAL ? 0 : lighttight_find_lamp(int(lighttight_lamps.z) - 16 + (mark >> 1), lighttight_point, direction);
		if (lamp != 0) {
			vec4 place = lsaoStateAt(lamp + 1);
			away = distance(place.xyz, lighttight_point);
			float drawn = max(lsaoWindow(away, lsaoStateAt(lamp + 3).w), 0.001);
			vec4 curves = lsaoStateAt(lamp + 4);
			arriving *= curves.y == 1.0 ? lsaoWindow(away, place.w) / (drawn * drawn) : 1.0;
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
			vec4 aim = lsaoStateAt(lamp + 2);
			float ramp = curves.z > 0.0 ? clamp((-dot(aim.xyz, direction) - aim.w) * curves.z, 0.0, 1.0) : 1.0;
			arriving *= ramp * ramp;
#endif
		}
		vec3 normal = normalize((lighttight_from_view * vec4(NORMAL, 0.0)).xyz);
		arriving *= lsaoThroughPanes(ivec3(round(lighttight_panes)), lighttight_point + 0.002 * normal, direction, away);
	}

	vec3 halfway = normalize(VIEW + LIGHT);
	float turn = clamp(dot(LIGHT, halfway), 0.0, 1.0);
	float seen = clamp(dot(NORMAL, VIEW), 0.0001, 1.0);
	float grazing = lighttight_is_burley ? 2.0 * turn * turn * ROUGHNESS - 0.5 : 0.0;
	vec3 diffuse = arriving * (1.0 + grazing * pow(1.0 - seen, 5.0)) * (1.0 + grazing * pow(max(1.0 - cosine, 0.0), 5.0));
	float width = max(ROUGHNESS * ROUGHNESS, 0.002);
	float peak = max(dot(NORMAL, halfway), 0.0);
	float ggx = width / (1.0 + peak * peak * (width * width - 1.0));
	float unmasked = 0.5 / mix(2.0 * cosine * seen + 0.0001, cosine + seen, width);
	vec3 head_on = mix(vec3(0.16 * lighttight_base.a * lighttight_base.a), ALBEDO, METALLIC);
	vec3 fresnel = mix(head_on, vec3(min(50.0 * head_on.g, 1.0)), pow(1.0 - turn, 5.0));
	vec3 specular = arriving * fresnel * (lighttight_has_highlight ? ggx * ggx * unmasked * (SPECULAR_AMOUNT - float(mark) / 1024.0) : 0.0);

#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	if ((mark & 1) != 0) {
		// The lamps of the area share one rise, by their baked shadows. Any other light comes on top of them.
		vec3 color = ALBEDO * (1.0 - METALLIC);
		bool shares = float(lamp) >= lighttight_lamps.x && float(lamp) < lighttight_lamps.y && lsaoStateAt(lamp).y > 0.0;
		vec3 own = diffuse * color + specular;
		vec3 together = shares ? max(lighttight_passes * color + specular, own) : own;
		specular = lighttight_own_pass(own, together, lighttight_base.rgb + (shares ? vec3(0.0) : lighttight_passes * color), lighttight_lamps.w);
		diffuse = vec3(0.0);
	}
#endif
	DIFFUSE_LIGHT += diffuse;
	SPECULAR_LIGHT += specular;
}
