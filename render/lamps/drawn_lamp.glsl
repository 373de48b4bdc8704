// A lamp as the renderer draws it. Both GLSL and C++; the includer declares LampShape.
// readLamp() in lamps.glsl follows its layout.

struct DrawnLamp {
    LampShape shape;
#ifdef __cplusplus
    vec2 padding;  ///< std430 rounds the shape up to 16 bytes
#endif
    vec3 color;
    /// Its first tile in the shadow atlas; for a directional lamp, its number among the suns.
    uint shadow;
    uint movingShadow;  ///< its first tile in the atlas of what moves
    uint movingFaces;   ///< a bit for each of those six tiles that holds anything
    uint fixedFaces;    ///< likewise; none if it casts no shadow
    float radius;
};

/// Each face of a lamp's cube is drawn this many texels wider on every side, so that the filter stays within it.
const float kShadowGuard = 3.0f;

/// Less light than this is not drawn, which bounds how far a lamp reaches. No automatic exposure shows it.
const float kFaintestLamplight = 2e-6f;

/// In an entry of an area's list of lamps: the portal is a door with a leaf.
const uint kLeafBit = 0x8000u;
/// And this: its leaves have panes.
const uint kGlazedBit = 0x4000u;
