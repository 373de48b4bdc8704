// What a bake adds up for each cell. Both GLSL and C++; the includer declares kChannels, which is 1 for the ambient and
// 3 for a colour layer, which also has COLOR.

/// For each face, +X, -X, +Y, -Y, +Z, -Z: the sums of cosine times brightness in each channel, and of cosine.
struct CellSums {
    float light[6 * kChannels];
    float weight[6];
};

struct CellState {
    CellSums total;
    // The last pass's own result, or NO_RESULT where it met no air. Colours are packed, as a buffer may hold only 2 GB.
#ifdef COLOR
    uint latest[6];
#else
    float latest[6];
#endif
    float deviations[6];          ///< by face, how much the passes differ, as a weighted sum of squares
    float passes;                 ///< those that met air
    uint lastPass;
};
