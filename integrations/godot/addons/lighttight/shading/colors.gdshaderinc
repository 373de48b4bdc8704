// From the colours that a spatial shader's fragment() works in to linear RGB, and back.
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
