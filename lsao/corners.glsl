// Where a point lies among the cells and in a doorway, for walk.glsl. Nothing here reads a table.

vec3 lsaoTurn(vec4 axisX, vec4 axisY, vec4 axisZ, vec3 direction) LSAO_CONST {
    return vec3(dot(vec3(axisX.x, axisX.y, axisX.z), direction), dot(vec3(axisY.x, axisY.y, axisY.z), direction),
                dot(vec3(axisZ.x, axisZ.y, axisZ.z), direction));
}

/// In cells: whole numbers are cell centres.
vec3 lsaoGridPosition(LsaoGrid grid, vec3 position) LSAO_CONST {
    vec3 offset = vec3(grid.axisX.w, grid.axisY.w, grid.axisZ.w);
    return (lsaoTurn(grid.axisX, grid.axisY, grid.axisZ, position) + offset) / grid.cellSize;
}

/// The eight cells round a point.
struct LsaoCorners {
    ivec3 first;
    vec3 past;   ///< how far the point lies past the first, in cells
    uint parts;  ///< the part that the point reads of each, in 3 bits
    float scale;  ///< it shares out the weight of the cells that the point does not reach
};

uint lsaoCornerPart(LsaoCorners corners, int corner) LSAO_CONST {
    return (corners.parts >> uint(3 * corner)) & 7u;
}

/// The weights of those that the point reaches add up to 1.
float lsaoCornerWeight(LsaoCorners corners, int corner) LSAO_CONST {
    vec3 past = corners.past;
    float weight = ((corner & 1) == 0 ? 1.0f - past.x : past.x) * ((corner & 2) == 0 ? 1.0f - past.y : past.y) *
                   (corner < 4 ? 1.0f - past.z : past.z);
    return lsaoCornerPart(corners, corner) == kLsaoNoPart ? 0.0f : weight * corners.scale;
}

/// Where in a grid a point of a surface with a unit normal is told its parts.
vec3 lsaoLiftedPosition(LsaoGrid grid, vec3 position, vec3 normal) LSAO_CONST {
    return clamp(lsaoGridPosition(grid, position + normal * kLsaoLift), vec3(-1e6f), vec3(1e6f));
}

/// `parts` are those at the `lifted` position.
LsaoCorners lsaoCornersOf(LsaoGrid grid, vec3 position, vec3 lifted, uint parts) LSAO_CONST {
    LsaoCorners corners;
    corners.first = ivec3(floor(lifted));
    corners.parts = parts;
    corners.past = clamp(lsaoGridPosition(grid, position) - floor(lifted), vec3(1e-6f), vec3(0.999999f));
    corners.scale = 1.0f;
    float reached = parts == 0u ? 1.0f : 1e-20f;
    for (int corner = 0; corner < (parts == 0u ? 0 : 8); corner++) {
        reached += lsaoCornerWeight(corners, corner);
    }
    corners.scale = 1.0f / reached;
    return corners;
}

/// The front area's share of a point in a doorway.
float lsaoFrontShare(LsaoPortal portal, vec3 position, vec3 normal) LSAO_CONST {
    vec3 at = lsaoTurn(portal.axisX, portal.axisY, portal.axisZ, position) +
              vec3(portal.axisX.w, portal.axisY.w, portal.axisZ.w);
    float share = clamp(0.5f + 0.5f * at.z / (at.z < 0.0f ? -portal.blend.x : portal.blend.y), 0.0f, 1.0f);

    // Where the portal sticks out of its wall, the floor beside it reads one area alone: fade to that at its sides.
    vec3 facing = lsaoTurn(portal.axisX, portal.axisY, portal.axisZ, normal);
    vec2 inset = max(portal.halfSize - abs(vec2(at.x, at.y)), vec2(0.0f)) + vec2(facing.x * facing.x, facing.y * facing.y);
    float beyond = abs(at.z) - portal.halfThroat;
    float kept = beyond > 0.0f ? min(min(inset.x, inset.y) / (2.0f * beyond), 1.0f) : 1.0f;
    return mix(at.z > 0.0f ? 1.0f : 0.0f, share, kept * (1.0f - portal.shut));
}

/// Where the three faces that a normal in the grid's frame reads lie among a cell's six.
uvec3 lsaoFacesOf(vec3 n) LSAO_CONST {
    return uvec3(n.x < 0.0f ? 1u : 0u, n.y < 0.0f ? 3u : 2u, n.z < 0.0f ? 5u : 4u);
}

/// The ambient of a surface that sees nothing but the sky.
float lsaoOpenAmbient(float belowHorizon, vec3 normal) LSAO_CONST {
    return mix(belowHorizon, 1.0f, 0.5f + 0.5f * normal.y);
}
