// What a bake keeps of each cell while it runs. Both GLSL and C++.

/// In CellSite::ownAir: no border comes near the cell, so all its parts are in one area. That may be another area.
const uint kOneArea = 0x80000000u;
const float kNoGround = -1e30f;

struct CellSite {
    vec3 centre;
    uint grid;
    uint area;
    uint ownAir;   ///< a bit for each of 3 x 3 x 3 parts of the cell whose centre is in the cell's area
    float ground;  ///< the height of the level's underside, where the cell reaches below it
    float size;
};

/// For each face, +X, -X, +Y, -Y, +Z, -Z: the sums of cosine times brightness, and of cosine.
struct CellSums {
    float light[6];
    float weight[6];
};

struct CellState {
    CellSums total;
    float latest[6];  ///< the last pass's own result; negative where it met no air
    float varianceSum;     ///< how much the passes differ, as a weighted sum of squared relative deviations
    float passes;
    uint lastPass;
};

/// What the schedule learns of a cell after a pass.
struct CellReport {
    float ambient;   ///< of this pass, over the six faces
    float air;       ///< the weight behind `ambient`
    float variance;  ///< of the total, relative to its value
    float totalAir;
};
