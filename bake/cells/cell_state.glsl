// What a bake keeps of each cell while it runs. Both GLSL and C++.

/// In CellSite::ownAir: no border comes near the cell, so all of it is in one area. That may be another area.
const uint kOneArea = 0x80000000u;
const float kNoGround = -1e30f;

struct CellSite {
    vec3 centre;
    uint grid;
    uint area;
    uint ownAir;   ///< a bit for each of 3 x 3 x 3 thirds of the cell whose centre is in the cell's area
    float ground;  ///< the height of the level's underside, where the cell reaches below it
    float size;
    /// For each of the 3 x 3 x 3 cells round it, the part that its air reaches, in 3 bits. A word is one z. The middle
    /// one's is its own.
    uvec3 neighbours;
    uint isSplit;  ///< 1 if some air near it reads another part of its cell, or none
};

/// What the schedule learns of a cell after a pass.
struct CellReport {
    float mean;      ///< of this pass, over the six faces and the channels
    float air;       ///< the weight behind `mean`
    float variance;  ///< of the total, relative to its value
    float totalAir;
};
