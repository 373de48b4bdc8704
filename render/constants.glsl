// What the renderer's shaders are told. Both GLSL and C++.

struct FrameConstants {
    mat4 clipFromRelative;  ///< for positions relative to the eye
    vec4 eye;               ///< w is 1 for an orthographic camera
    vec4 right;             ///< w, here and in `up`, is Camera::halfExtent
    vec4 up;
    vec4 forward;  ///< w is the near plane, or an orthographic camera's range of depth
    vec4 size;     ///< the picture's, and its inverse
    vec4 samplePositions[4];
    vec4 toSun;
    vec4 sunColor;      ///< w is 1 if it shines
    vec4 ambientColor;  ///< what the ambient is multiplied by; w is the normal push
    vec4 sunLayerColor;  ///< the same for the sun's layer; w is 1 if that holds a sky image's light
    vec4 skyImage;       ///< x scales it, and is 0 if there is none; y is its rotation
    vec4 zenithColor;   ///< w is the cloud cover
    vec4 horizonColor;  ///< w is the haze, in optical depths a metre
    float farDistance;
    float resolveExposure;  ///< what the samples of a pixel are weighed at
    float nearestDrawn;
    float cutHeight;
    float lampIntensity;
    uint hasContactShadows;
    uint shading;  ///< one of those below
    uint layers;   ///< the range of the colour layers that hold light: its first, and two bits higher its end
};

/// The last four are in the order of the views that show geometry.
const uint kLitShading = 0u;
const uint kWorkLightShading = 1u;
const uint kUnlitShading = 2u;
const uint kWireframeShading = 3u;
const uint kBackFaceShading = 4u;

const float kNoCut = 1e9f;

const int kCascades = 4;
/// The sun, and the directional lamps, which are shadowed as it is.
const int kMaxSuns = 4;

/// Of one sun.
struct ShadowConstants {
    mat4 mapFromWorld[kCascades];  ///< x and y from 0 to 1; z in metres away from the sun
    vec4 texelSizes;
    vec4 depthRange;  ///< the maps' least z, and their range; in z, 1 if anything moves
};

const int kBaseColorMap = 0;
const int kMetallicRoughnessMap = 1;
const int kNormalMap = 2;
const int kOcclusionMap = 3;
const int kEmissiveMap = 4;
const int kTransmissionMap = 5;
const int kMaps = 6;

struct MaterialConstants {
    vec4 baseColor;
    vec4 emissive;           ///< w is the alpha below which it stops no light
    vec4 factors;            ///< metallic, roughness, normal scale, occlusion strength
    vec4 blending;           ///< transmission, 1 if alpha blends, the alpha from which it is opaque, 1 if unlit
    float reflectance;       ///< of a non-metal, face on
    float glossinessMap;     ///< 1 if the metallic-roughness map has glossiness in its alpha
    float minTransmission;   ///< what its maps must pass for a point to be clear; over 1 if they have no say
    float pad;
    vec4 uvRows[2 * kMaps];  ///< each map's transform; the first row's w is its set, or -1 if there is no map
};

struct DrawnVertex {
    vec2 uv0;
    vec2 uv1;
    uvec2 color;  ///< four halves
    /// Signed fields, from the lowest bit up. x has the normal's x and y in 12 bits each, and the tangent's x in 8.
    /// y has the normal's z in 12, the tangent's y and z in 8 each, and its handedness in 4. Either may be zero.
    uvec2 normalAndTangent;
};

/// Its sides are codes as in level/facets.glsl.
struct DrawnTriangle {
    uint corners[3];
    uint front;
    uint back;
    uint bone;  ///< with the bits below
};

const uint kBoneMask = 511u;
const uint kMovingBit = 512u;
const uint kUnlitBit = 1024u;
const uint kTurnedBit = 2048u;  ///< its piece was inside out, so its vertex normals may point inward
const uint kHiddenBit = 4096u;  ///< the user has hidden it; it still casts its shadow
const uint kShadowlessBit = 8192u;
const uint kBackedBit = 16384u;  ///< as Surface::isBacked
const uint kFittingShift = 15u;  ///< the bits from here up are the number of the fitting that it is of

/// In place of an area: the surface is a sky box, which no light or haze changes.
const uint kSkyArea = 0xfffdu;

/// In the shadow map: what the sun strikes is in a doorway.
const uint kAnyArea = 0xffffu;

/// In the alpha of the composite, where other pixels have their inverse depth. Filtering cannot hide it.
const float kCharacterAlpha = -30000.0f;

/// Occlusion culling keeps one depth for each tile of this many pixels a side, and gives each box a group of threads.
const int kDepthTileSide = 8;
const uint kThreadsABox = 64u;

const uint kFrameBlock = 0u;
const uint kShadowBlock = 1u;
const uint kMaterialBlock = 2u;
const uint kCutsSlot = 4u;
const uint kPositionsSlot = 5u;
const uint kVerticesSlot = 6u;
const uint kTrianglesSlot = 7u;
const int kLayersSlot = 8;  ///< and the next
const uint kShadowDepthUnit = 6u;
const uint kShadowAreaUnit = 7u;
const uint kMovingShadowUnit = 8u;
const uint kGBufferUnit = 9u;  ///< and the next two
const uint kDepthUnit = 12u;
const uint kContactUnit = 13u;
const uint kLampShadowUnit = 14u;  ///< and the next
const uint kFiltersUnit = 22u;  ///< what panes let through of the sun, and in the next, of the lamps
const uint kSkyUnit = 31u;
const uint kBakeUnit = 16u;   ///< with BUFFER_TEXTURES: the bricks, the cells and the two layers
const uint kLampsUnit = 20u;  ///< the lamps and their lists

/// Direct light passes a door in full from an opening of 1 over this. Beyond that, the shadow of its leaf does the rest.
const float kLeafShadowGain = 8.0f;
