// The level as the generators and the renderer see it. Both GLSL and C++.

const uint kSolid = 0u;     ///< a face of a solid piece: behind it is no air
const uint kOneSided = 1u;  ///< its back blocks light and gives none
const uint kSheet = 2u;     ///< two fronts
const uint kPane = 3u;     ///< filters the light that passes, and ends no ray
const uint kPortalFace = 4u;

/// Whose air a side of a surface faces: a place, `area | (portal + 1) << 16`, or with kCutBit set the index of a Cut.
#ifdef __cplusplus
enum SideCode : uint {};
#else
#define SideCode uint
#endif
const uint kCutBit = 0x80000000u;

/// In place of an area: the side faces hidden space, which no one could be in or see into. It is black.
const SideCode kHiddenArea = SideCode(0xfffeu);

/// Where a side spans several places, a tree of planes tells them apart. The triangle itself stays whole, so no
/// T-junction opens in a wall.
struct Cut {
    vec4 plane;
    SideCode above;
    SideCode below;
    uint unused0;
    uint unused1;
};

/// A triangle that stops light, with one albedo all over; or a face of an open portal.
struct Facet {
    vec3 a;
    SideCode front;
    vec3 b;
    SideCode back;  ///< a sheet's other side
    vec3 c;
    uint bits;  ///< 16 bits of albedo or of a portal's index, 8 of the chance that it stops a ray, 8 of kind
};
