// A door that has no leaf, as a pane in the sun's shadow map.
uniform mat4 clipFromDoor;

void main() {
    gl_Position = clipFromDoor * vec4(2.0 * vec2(gl_VertexID & 1, gl_VertexID >> 1) - 1.0, 0.0, 1.0);
}
