// The tables of a bake. This file and sampling.glsl are both GLSL 4.3 and, with GLM, C++.

const uint kLsaoNoPortal = 0xffffu;
const uint kLsaoNoCell = 0xffffffffu;
const int kLsaoBrickSide = 4;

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

/// 4 x 4 x 4 cells, of which only those whose bit is set are stored, one after the other.
struct LsaoBrick {
    uint low;
    uint high;
    uint firstCell;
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
    uint unused;
};
