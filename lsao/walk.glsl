// The walk from a point of a surface to the cells that light it. It is GLSL 4.4, GLSL ES 3.00, Godot's shading language
// and C++, and the build makes HLSL of it. It follows grids.glsl and corners.glsl, and its includer's way to fetch:
//
//     LSAO_READER            the type of what says which light to read, and from where
//     LSAO_VALUE, LSAO_DARK  the type of that light, and none of it
//     LSAO_FETCH_GRID, LSAO_FETCH_PORTAL, LSAO_FETCH_CORNERS
//     LSAO_FETCH_CELL        two numbers that stand for a corner's cell. The first is kLsaoNoCell if it is not stored
//     LSAO_CELL_VALUE        such a cell's light, for a normal in its grid's frame
//     LSAO_SKY_VALUE         the light beyond all cells

/// The light at a point of `area`, blended with the other area's if the point is in the doorway `portal`. The unit normal
/// `face` tells its side of a wall, however a map bends `normal`. `push` moves the reading along the latter, in cells.
LSAO_VALUE lsaoWalk(LSAO_READER reader, uint area, uint portal, vec3 position, vec3 face, vec3 normal, float push) LSAO_CONST {
    uint other = area;
    float otherShare = 0.0f;
    if (portal != kLsaoNoPortal) {
        LsaoPortal doorway = LSAO_FETCH_PORTAL(reader, portal);
        float front = lsaoFrontShare(doorway, position, normal);
        other = area == doorway.front ? doorway.back : doorway.front;
        otherShare = area == doorway.front ? 1.0f - front : front;
    }

    // The loop visits the area's cells, the coarse ones that stand in for those missing, and then the other area's.
    LSAO_VALUE light = LSAO_DARK;
    float share = 1.0f - otherShare;
    vec3 pushed = position;
    float belowHorizon = 0.0f;
    bool isCoarse = false;
    int index = int(area);
    while (index >= 0) {
        LsaoGrid grid = LSAO_FETCH_GRID(reader, index);
        if (!isCoarse) {
            pushed = position + normal * (push * grid.cellSize);
            belowHorizon = grid.belowHorizon;
        }
        LsaoCorners corners = LSAO_FETCH_CORNERS(reader, grid, pushed, face);
        vec3 turned = lsaoTurn(grid.axisX, grid.axisY, grid.axisZ, normal);
        LSAO_VALUE sum = LSAO_DARK;
        float found = 0.0f;
        for (int corner = 0; corner < 8; corner++) {
            uvec2 cell = LSAO_FETCH_CELL(reader, grid, corners, corner);
            if (cell.x != kLsaoNoCell) {
                float weight = lsaoCornerWeight(corners, corner);
                sum += LSAO_CELL_VALUE(reader, grid, cell, turned) * weight;
                found += weight;
            }
        }

        // Outdoors, whatever weight is missing goes to the coarse cells and then to the open sky, so neither edge shows.
        bool fades = isCoarse || (grid.outdoors != 0u && found <= 0.999f);
        light += sum * (fades ? share : share / max(found, 1e-20f));
        share *= fades ? max(1.0f - found, 0.0f) : 0.0f;
        isCoarse = fades && !isCoarse && grid.coarser >= 0;
        if (isCoarse) {
            index = grid.coarser;
        } else {
            light += LSAO_SKY_VALUE(reader, belowHorizon, normal) * share;
            index = otherShare > 0.0f ? int(other) : -1;
            share = otherShare;
            otherShare = 0.0f;
        }
    }
    return light;
}
