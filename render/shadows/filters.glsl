// Beside a shadow map's depths lies a filter: what the panes before that depth let through, and in its alpha the depth
// of the nearest, from 0 to 1.

/// For a depth of a lamp's map, which falls with the distance.
float lampFilterDepth(float depth) {
    return -log2(max(depth, 1e-9)) / 20.0;
}

/// What a texel of a filter passes to a point at that depth.
vec3 filterAt(vec4 texel, float depth) {
    return depth > texel.a + 2.0 / 65535.0 ? texel.rgb : vec3(1.0);
}
