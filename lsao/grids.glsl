// The grids of a bake and the portals between them, as walk.glsl needs them.

const uint kLsaoNoPortal = 0xffffu;
const uint kLsaoNoCell = 0xffffffffu;
const uint kLsaoNoPart = 7u;  ///< the point reaches none of the cell's air
/// How far before a surface its cells are read, in metres, so that it is clear which side of it is meant.
const float kLsaoLift = 0.002f;

/// One set of cells. Grid i is area i's; after the areas comes the exterior's coarse grid.
struct LsaoGrid {
    vec4 axisX;   ///< xyz is a unit axis; dot(xyz, position) + w is in metres from the centre of cell (0, 0, 0)
    vec4 axisY;
    vec4 axisZ;
    ivec4 bricks;  ///< how many along each axis; w is the index of the first
    float cellSize;
    int coarser;  ///< the grid that stands in for missing cells, or -1
    float belowHorizon;
    uint outdoors;  ///< 1 if the open sky lies beyond the cells
};

/// What blending across a doorway needs of a portal.
struct LsaoPortal {
    vec4 axisX;  ///< as a grid's, from the middle of the portal's throat; z runs from the back area to the front one
    vec4 axisY;
    vec4 axisZ;
    vec2 halfSize;  ///< across the opening
    vec2 blend;     ///< the range of z over which the areas are blended
    float halfThroat;
    uint back;
    uint front;
    float shut;  ///< from 0 to 1 as a door shuts, which ends the blending
};

#ifndef LSAO_INLINE  // C++ defines it as inline
#define LSAO_INLINE
#endif

/// Of one of eight cells, from the first.
LSAO_INLINE ivec3 lsaoCornerOffset(int corner) {
    return ivec3(corner & 1, (corner >> 1) & 1, corner >> 2);
}
