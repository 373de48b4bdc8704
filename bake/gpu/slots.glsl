// Where the bake's kernels find their buffers. Both GLSL and C++. A GpuLayout and the cells take the first four.
//
// OpenGL promises only eight slots, which are all that the ambient needs.

const uint kTileSlot = 4u;
const uint kNodeSlot = 5u;
const uint kHeadSlot = 6u;
const uint kFacetSlot = 7u;
const uint kSiteSlot = 7u;
const uint kCutSlot = 6u;
const uint kCountSlot = 1u;
const uint kActiveSlot = 1u;
const uint kSumSlot = 2u;
const uint kFaultSlot = 3u;
const uint kRunMaskSlot = 2u;
const uint kRunSphereSlot = 3u;
const uint kLastReportSlot = 4u;
const uint kStateSlot = 5u;
const uint kOutputSlot = 6u;
const uint kSurfaceSlot = 4u;
const uint kSideSlot = 5u;

// For colour.
const uint kSourceSlot = 8u;
const uint kFacetColorSlot = 9u;

// For door terms.
const uint kTermStartSlot = 10u;
const uint kTermCellSlot = 11u;
const uint kPortalMaskSlot = 12u;
const uint kUnsplitSlot = 13u;
const uint kReflectorSlot = 14u;
const uint kTermWordSlot = 15u;

// For rays, which use no lists.
const uint kBvhSlot = 4u;
const uint kLampSlot = 5u;
const uint kShadowSlot = 8u;
const uint kFirstPointSlot = 13u;
const uint kActualSlot = 14u;
const uint kUnitSlot = 15u;
const uint kEmitterSlot = 5u;
const uint kEmitterRootSlot = 8u;
const uint kRaySiteSlot = 13u;
const uint kRayActiveSlot = 14u;
const uint kRaySumSlot = 15u;

const uint kSlotCount = 16u;

const uint kBrickUnit = 0u;
const uint kSkyRadianceUnit = 1u;
