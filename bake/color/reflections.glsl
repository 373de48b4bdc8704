// Shares out what a point of a surface reflects among the cells that it reads. Both GLSL and C++; the includer has
// lsao/lsao.glsl, maskOfPortal() and addToFace().

/// What a point of a surface stands for, in light times square metres.
struct Reflection {
    vec3 point;
    vec3 normal;
    uint area;
    uint portal;
    vec3 actual;
    vec3 ofUnitLight;
    uvec2 doors;  ///< that its light has come through
};

#ifndef __cplusplus
void addToFace(uint cell, uint face, float cellSize, vec3 actual, vec3 ofUnitLight, uvec2 doors);
#endif

/// Gives the share that falls on cells which do not exist.
float addToGrid(LsaoGrid grid, Reflection r, float share) {
    float missing = 0.0f;
    LsaoCorners corners = lsaoCornersAt(grid, r.point, r.normal);
    vec3 n = lsaoTurn(grid.axisX, grid.axisY, grid.axisZ, r.normal);
    uvec3 faces = lsaoFacesOf(n);
    for (int corner = 0; corner < 8; ++corner) {
        uint cell = lsaoCornerCell(grid.bricks, corners, corner).x;
        float weight = share * lsaoCornerWeight(corners, corner);
        if (cell == kLsaoNoCell) missing += weight;
        for (int axis = 0; axis < 3 && cell != kLsaoNoCell; ++axis) {
            float own = n[axis] * n[axis] * weight;
            if (own > 0.0f) addToFace(cell, faces[axis], grid.cellSize, r.actual * own, r.ofUnitLight * own, r.doors);
        }
    }
    return missing;
}

void addReflection(Reflection r) {
    uvec2 doors = r.doors;
    for (int side = 0; side < (r.portal == kLsaoNoPortal ? 1 : 2); ++side) {
        uint area = r.area;
        float share = 1.0f;
        if (r.portal != kLsaoNoPortal) {
            LsaoPortal doorway = lsaoPortals[r.portal];
            float front = lsaoFrontShare(doorway, r.point, r.normal);
            area = side == 0 ? doorway.front : doorway.back;
            share = side == 0 ? front : 1.0f - front;
            r.doors = area == r.area ? doors : doors | maskOfPortal(r.portal);
        }
        for (int grid = int(area); grid >= 0 && share > 0.0f; grid = lsaoGrids[grid].coarser) share = addToGrid(lsaoGrids[grid], r, share);
    }
}
