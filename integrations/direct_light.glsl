// What an engine's own lights lack: the tint of the panes that their light passes, and the light of the lamps that the
// engine has no room for. It follows lsao_textures.glsl, and is in the same two languages. Positions and directions are
// in the bake's frame. docs/library.md gives the layout of the panes and the shadows.
//
// The add-on writes two texels at lsaoLists(), and five for each lamp:
//
//     the number of moving rooms; the first texel of the panes' tree, and its end; the texel of the next tree, or 0
//     the number of lamps, and the first one's texel; the texel of the first area's range of them; 1 if any has a share
//
//     the share that is drawn here; the share that the engine draws in a pass of its own; its shadow's row; Godot's link
//     its position; 1 / range, or 0
//     its direction; the cosine of its outer cone
//     its light from a metre away; 1 / the range that the engine has for it
//     the powers of the distance and of the range's window; the slope of a glTF cone, or the power of a Godot cone's rim
//
// Each further tree is that of something that moves. It has a texel whose last three numbers are as in the first above, and
// then the three rows of the matrix that takes a point back to where it is at rest.

const int kLsaoLampTexels = 5;

// On which side of an edge a ray from the origin passes. Two triangles never agree about the edge that they share.
bool lsaoPassesLeft(vec3 from, vec3 to, vec3 direction) {
    float side = dot(direction, cross(from + to, to - from));
    return (side != 0.0 ? side : dot(to - from, vec3(1.0, 3.1, 9.7))) > 0.0;
}

// The range of the first tree's texels, and the link to the next.
ivec3 lsaoPanes() {
    return ivec3(lsaoStateAt(lsaoLists()).yzw);
}

// What one tree's panes let through, from a point to `reach` times a direction.
vec3 lsaoThroughTree(ivec2 tree, vec3 point, vec3 direction, float reach) {
    vec3 slopes = clamp(1.0 / (direction + vec3(equal(direction, vec3(0.0))) * 1e-12), vec3(-1e12), vec3(1e12));
    vec3 passed = vec3(1.0);
    int node = tree.x;
    while (node < tree.y) {
        vec4 low = lsaoTable(node);
        vec4 high = lsaoTable(node + 1);
        vec3 enter = min((low.xyz - point) * slopes, (high.xyz - point) * slopes);
        vec3 leave = max((low.xyz - point) * slopes, (high.xyz - point) * slopes);
        bool isMet = max(max(enter.x, enter.y), max(enter.z, 0.0)) <= min(min(leave.x, leave.y), min(leave.z, reach));
        if (isMet && high.w > 0.0) {
            vec4 a = lsaoTable(node + 2) - vec4(point, 0.0);
            vec4 b = lsaoTable(node + 3) - vec4(point, 0.0);
            vec4 c = lsaoTable(node + 4) - vec4(point, 0.0);
            bool isLeft = lsaoPassesLeft(a.xyz, b.xyz, direction);
            vec3 across = cross(b.xyz - a.xyz, c.xyz - a.xyz);
            float away = dot(across, a.xyz) / dot(across, direction);
            if (lsaoPassesLeft(b.xyz, c.xyz, direction) == isLeft && lsaoPassesLeft(c.xyz, a.xyz, direction) == isLeft && away > 0.0 && away < reach) {
                passed *= vec3(a.w, b.w, c.w);
            }
        }
        node += isMet && high.w == 0.0 ? 2 : int(low.w);
    }
    return passed;
}

// The same for that tree and all that follow it.
vec3 lsaoThroughPanes(ivec3 first, vec3 point, vec3 direction, float reach) {
    vec3 passed = vec3(1.0);
    ivec3 tree = first;
    mat4 toRest = mat4(1.0);
    bool isLast = false;
    while (!isLast) {
        passed *= lsaoThroughTree(tree.xy, (vec4(point, 1.0) * toRest).xyz, (vec4(direction, 0.0) * toRest).xyz, reach);
        isLast = tree.z == 0;
        if (!isLast) {
            toRest = mat4(lsaoStateAt(tree.z + 1), lsaoStateAt(tree.z + 2), lsaoStateAt(tree.z + 3), vec4(0.0));
            tree = ivec3(lsaoStateAt(tree.z).yzw);
        }
    }
    return passed;
}

// The same for a point of a surface, which does not filter its own light. All three vectors are in the world.
vec3 lsaoTint(vec3 worldPosition, vec3 worldNormal, vec3 toLight) {
    vec3 way = lsaoFromWorld(ivec3(0), vec4(toLight, 0.0));
    return lsaoThroughPanes(lsaoPanes(), lsaoFromWorld(ivec3(0), vec4(worldPosition + 0.002 * worldNormal, 1.0)), normalize(way), length(way));
}

// How much of a lamp its baked shadow leaves at an offset from it.
float lsaoBakedShadow(int row, vec3 offset) {
    vec3 onFace = offset / (abs(offset.x) + abs(offset.y) + abs(offset.z));
    vec2 at = onFace.y >= 0.0 ? onFace.xz : (1.0 - abs(onFace.zx)) * (2.0 * step(vec2(0.0), onFace.xz) - 1.0);
    at = min(at * 32.0 + 32.0, vec2(63.999));
    vec4 codes = texelFetch(lsaoColors, ivec2(int(at.y) * 64 + int(at.x), row), 0) * 255.0;
    vec4 lit = step(vec4(min(20.0 * (log2(length(offset)) + 4.0), 255.0) - 0.5), codes);
    return mix(mix(lit.x, lit.y, fract(at.x)), mix(lit.z, lit.w, fract(at.x)), fract(at.y));
}

// What a lamp's range leaves, by the inverse of that.
float lsaoWindow(float away, float perRange) {
    float gone = away * away * perRange * perRange;
    return max(1.0 - gone * gone, 0.0);
}

// What a white surface shows of the lamp at that texel, with its baked shadow.
vec3 lsaoLampLight(int lamp, vec3 point, vec3 normal) {
    vec4 place = lsaoStateAt(lamp + 1);
    vec3 offset = point - place.xyz;
    float away = max(length(offset), 0.01);
    float cosine = -dot(normal, offset) / away;
    float window = lsaoWindow(away, place.w);
    if (cosine <= 0.0 || window == 0.0) {
        return vec3(0.0);
    }
    vec4 aim = lsaoStateAt(lamp + 2);
    vec4 curves = lsaoStateAt(lamp + 4);
    float inCone = max(dot(aim.xyz, offset) / away - aim.w, 0.0);
    float ramp = curves.z > 0.0 ? min(inCone * curves.z, 1.0) : 1.0;
    float rim = curves.w > 0.0 ? 1.0 - pow(max(1.0 - inCone / (1.0 - aim.w), 0.0001), curves.w) : 1.0;
    // A texel of the shadow is up to 0.09 radians across, and the surface must not shade itself within that.
    float seen = lsaoBakedShadow(int(lsaoStateAt(lamp).z), offset + normal * (0.09 * away * sqrt(max(1.0 - cosine * cosine, 0.0))));
    vec3 light = lsaoStateAt(lamp + 3).rgb * (seen * cosine * ramp * ramp * rim * pow(window, curves.y) * pow(away, -curves.x));
    return light == vec3(0.0) ? light : light * lsaoThroughPanes(lsaoPanes(), point + 0.002 * normal, -offset / away, away);
}

// The range of the lamps that are in a located point's area, by their texels. A baked shadow is too coarse to be
// trusted with any other.
ivec2 lsaoLampsAt(ivec2 located) {
    ivec4 lamps = ivec4(lsaoStateAt(lsaoLists() + 1));
    if (lamps.w == 0 || located.x < 0 || located.y != 0) {
        return ivec2(0);
    }
    return lamps.y + kLsaoLampTexels * ivec2(lsaoStateAt(lamps.z + lsaoAreaOf(ivec3(0), located.x)).xy);
}

// The light of a range of lamps, for a point and a normal of the world. Its first two columns are the sums by their two shares.
mat3 lsaoLampsLight(ivec2 lamps, vec3 worldPosition, vec3 worldNormal) {
    mat3 sums = mat3(0.0);
    for (int lamp = lamps.x; lamp < lamps.y; lamp += kLsaoLampTexels) {
        vec2 shares = lsaoStateAt(lamp).xy;
        if (shares != vec2(0.0)) {
            vec3 light = lsaoLampLight(lamp, lsaoFromWorld(ivec3(0), vec4(worldPosition, 1.0)), normalize(lsaoFromWorld(ivec3(0), vec4(worldNormal, 0.0))));
            sums[0] += shares.x * light;
            sums[1] += shares.y * light;
        }
    }
    return sums;
}
