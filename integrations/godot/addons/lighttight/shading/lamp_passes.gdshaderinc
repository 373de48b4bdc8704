// The Compatibility renderer draws each light that has a shadow in a pass of its own, and adds the passes in sRGB, so
// that two halves make 1.7. Here such a pass gives only what it adds to the baked light, once that sum is in sRGB.
// surfaces.gd marks those lights in their specular amount. The surface is Lambert's, with a GGX highlight.

// What the first pass shows, and SPECULAR.
varying vec4 lighttight_base;

vec3 lighttight_encode(vec3 exposed) {
	return max(1.055 * pow(exposed, vec3(1.0 / 2.4)) - 0.055, 0.0);
}

void light() {
	float cosine = max(dot(NORMAL, LIGHT), 0.0);
	vec3 halfway = normalize(VIEW + LIGHT);
	float width = max(ROUGHNESS * ROUGHNESS, 0.002);
	float peak = max(dot(NORMAL, halfway), 0.0);
	float ggx = width / (1.0 + peak * peak * (width * width - 1.0));
	float seen = max(dot(NORMAL, VIEW), 0.0001);
	float unmasked = 0.5 / mix(2.0 * cosine * seen + 0.0001, cosine + seen, width);
	vec3 head_on = mix(vec3(0.16 * lighttight_base.a * lighttight_base.a), ALBEDO, METALLIC);
	vec3 fresnel = mix(head_on, vec3(min(50.0 * head_on.g, 1.0)), pow(1.0 - clamp(dot(LIGHT, halfway), 0.0, 1.0), 5.0));
	vec3 reflected = ALBEDO * (1.0 - METALLIC) + fresnel * (ggx * ggx * unmasked * SPECULAR_AMOUNT);
	vec3 added = reflected * LIGHT_COLOR * (ATTENUATION * cosine / PI);

	if (fract(SPECULAR_AMOUNT * 16.0) > 0.03) {
		float exposure = lsaoStateAt(3).w;
		vec3 rise = lighttight_encode((lighttight_base.rgb + added) * exposure) - lighttight_encode(lighttight_base.rgb * exposure);
		added = pow((max(rise, 0.0) + 0.055) / 1.055, vec3(2.4)) / exposure;
	}
	SPECULAR_LIGHT += added;
}
