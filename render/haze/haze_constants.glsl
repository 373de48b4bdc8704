// What the haze's shaders are told. Both GLSL and C++; the includer declares LsaoPortal.

/// A view ray changes area only in these, which are the nearest to the eye.
const int kMaxHazePortals = 24;

struct HazeConstants {
    mat4 unitFromRelative[2];  ///< the air is hazy from -1 to 1 of each; see Frame::hazeVolumes
    vec2 thickness;            ///< of each, in optical depths a metre
    uint stride;               ///< the pixels from one ray to the next
    uint eyeArea;
    uint portalCount;
    uint sunSteps;
    uint lightSteps;  ///< for the cells and for each lamp, whose light changes slowly
    uint unused;
    LsaoPortal portals[kMaxHazePortals];
};

const uint kHazeBlock = 5u;
const uint kHazeUnit = 26u;
