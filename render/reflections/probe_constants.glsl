// What shaders are told of the reflection probes. Both GLSL and C++.

/// The nearest to the camera are used.
const int kMaxProbes = 8;

/// A probe is a row of the atlas: octahedral maps, each half as wide and twice as blurred as the last, down to this.
const int kSmallestProbeSide = 8;

/// From this roughness on, the cells alone give a reflection all the detail that it has.
const float kMaxProbeRoughness = 0.7f;

/// A probe fades into the next over this many metres on either side of their border.
const float kProbeBlend = 1.0f;

struct DrawnProbe {
    mat4 probeFromRelative;  ///< into its room's axes, with the probe at 0. Its maps and its boxes are in that frame.
    vec4 wallsMin;           ///< the box that stands for what it sees; w is its row
    vec4 wallsMax;           ///< w is its weight, which falls before it is dropped
    vec3 partMin;            ///< the part of the room that reads it
    uint area;
    vec3 partMax;
    uint unused;
};

struct ProbeConstants {
    DrawnProbe probes[kMaxProbes];
    uint count;
    uint side;  ///< of the sharpest map
    uvec2 unused;
};

const uint kProbeBlock = 6u;
const uint kProbeUnit = 27u;
