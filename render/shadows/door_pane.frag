uniform float open;

layout(location = 0) out vec4 filterAndDepth;

void main() {
    filterAndDepth = vec4(vec3(open), gl_FragCoord.z);
}
