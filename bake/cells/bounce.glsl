// The light that a ray takes from the surface where it ends. Both GLSL and C++; the includer declares the bake so far
// (lsao/lsao.glsl). With COLOR, its cells are six colours each, and `sourceWords` has the same for the layer's sources.

/// Where a ray that ends at `point` reads the cells. That is a little way back along it, as the floor at the very foot of
/// a sheet may be told the parts of its other side: their planes are rounded.
vec3 bouncePoint(vec3 point, vec3 direction) LSAO_CONST {
    return point - direction * kLsaoLift;
}

uint pickCorner(LsaoGrid grid, vec3 position, vec3 normal, float chance) LSAO_CONST {
    LsaoCorners corners = lsaoCornersAt(grid, position, normal);
    int picked = 0;
    for (int corner = 0; corner < 8 && chance > 0.0f; ++corner) {
        float weight = lsaoCornerWeight(corners, corner);
        picked = weight > 0.0f ? corner : picked;
        chance -= weight;
    }
    return lsaoCornerCell(grid.bricks, corners, picked).x;
}

/// Picks one cell, with the weight that interpolation would give it. The mean over lines is the same, for an eighth of
/// the work, and a surface has its eight cells, or on open ground the coarse ones. Gives the cell and its grid.
uvec2 pickCell(uint area, uint portal, vec3 position, vec3 normal, uint random) LSAO_CONST {
    vec4 chances = (vec4(uvec4(random, random >> 8u, random >> 16u, random >> 24u) & 255u) + 0.5f) * (1.0f / 256.0f);
    if (portal != kLsaoNoPortal) {
        LsaoPortal doorway = lsaoPortals[portal];
        area = chances.w < lsaoFrontShare(doorway, position, normal) ? doorway.front : doorway.back;
    }
    LsaoGrid grid = lsaoGrids[area];
    uint cell = pickCorner(grid, position, normal, chances.x + (chances.y - 0.5f) * (1.0f / 256.0f));
    if (cell != kLsaoNoCell || grid.coarser < 0) return uvec2(cell, area);
    return uvec2(pickCorner(lsaoGrids[grid.coarser], position, normal, chances.z), uint(grid.coarser));
}

vec3 inGrid(uint grid, vec3 direction) LSAO_CONST {
    return lsaoTurn(lsaoGrids[grid].axisX, lsaoGrids[grid].axisY, lsaoGrids[grid].axisZ, direction);
}

#ifdef COLOR

vec3 bouncedLight(uint area, uint portal, vec3 position, vec3 normal, uint random) LSAO_CONST {
    uvec2 picked = pickCell(area, portal, position, normal, random);
    vec3 light = vec3(0.0f);
    if (picked.x == kLsaoNoCell) return light;
    vec3 n = inGrid(picked.y, normal);
    uvec3 words = lsaoFacesOf(n) + 6u * picked.x;
    for (int axis = 0; axis < 3; ++axis)
        if (n[axis] * n[axis] > 1e-6f)
            light += (lsaoDecodeColor(lsaoCellWords[words[axis]]) + lsaoDecodeColor(sourceWords[words[axis]])) * (n[axis] * n[axis]);
    return light;
}

#else

float bouncedAmbient(uint area, uint portal, vec3 position, vec3 normal, uint random) LSAO_CONST {
    uvec2 picked = pickCell(area, portal, position, normal, random);
    return picked.x == kLsaoNoCell ? 0.0f : lsaoCellAmbient(picked.x, inGrid(picked.y, normal));
}

#endif
