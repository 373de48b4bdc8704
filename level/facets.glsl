// The level as the generators and the renderer see it. Both GLSL and C++.

const uint kSolid = 0u;     ///< a face of a solid piece: behind it is no air
const uint kOneSided = 1u;  ///< its back blocks light and gives none
const uint kSheet = 2u;     ///< two fronts
const uint kClear = 3u;     ///< passes all light
const uint kPortalFace = 4u;

/// A side's code is a place, `area | (portal + 1) << 16`, or with this bit set the index of a Cut.
const uint kCutBit = 0x80000000u;

/// In place of an area: the side faces hidden space, which no one could be in or see into. It is black.
const uint kHiddenArea = 0xfffeu;

/// Where a side spans several places, a tree of planes tells them apart. The triangle itself stays whole, so no
/// T-junction opens in a wall.
struct Cut {
    vec4 plane;
    uint above;
    uint below;
    uint unused0;
    uint unused1;
};

/// A triangle that stops light, with one albedo all over; or a face of an open portal.
struct Facet {
    vec3 a;
    uint front;  ///< a side's code
    vec3 b;
    uint back;  ///< a sheet's other side, or the index of a portal
    vec3 c;
    uint look;  ///< albedo in 16 bits, then in 8 the chance that it stops a line, then in 8 its kind
};
