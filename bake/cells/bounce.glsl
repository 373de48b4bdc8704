// The ambient that a ray takes from the surface where it ends. Both GLSL and C++; the includer declares the bake so
// far (lsao/lsao.glsl).

/// Reads one cell, picked with the weight that interpolation would give it. The mean over lines is the same, for an
/// eighth of the work, and a surface always has its eight cells.
float bouncedAmbient(uint area, uint portal, vec3 position, vec3 normal, uint random) LSAO_CONST {
    vec4 chances = (vec4(uvec4(random, random >> 8u, random >> 16u, random >> 24u) & 255u) + 0.5f) * (1.0f / 256.0f);
    if (portal != kLsaoNoPortal) {
        LsaoPortal doorway = lsaoPortals[portal];
        area = chances.w < lsaoFrontShare(doorway, position, normal) ? doorway.front : doorway.back;
    }
    LsaoGrid grid = lsaoGrids[area];
    uint cell = lsaoCellIndex(grid.bricks, ivec3(floor(lsaoGridPosition(grid, position) + vec3(chances))));
    return cell == kLsaoNoCell ? 0.0f : lsaoCellAmbient(cell, lsaoTurn(grid.axisX, grid.axisY, grid.axisZ, normal));
}
