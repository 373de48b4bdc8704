// The sweep's per-pixel linked lists (Cole, LSAO part 2). Both GLSL and C++.
//
// An entry is 32 bits: 24 of depth, 1 of facing and 7 of brightness.

const uint kDepthShift = 8u;
const uint kMaxDepth = 0xffffffu;
const uint kFacesBack = 0x80u;  ///< its front, or a portal's outside, is towards smaller depths
const uint kBrightnessMask = 0x7fu;
const uint kWhite = 125u;          ///< brightness 1; the codes below are fourth roots
const uint kPortalEntry = 126u;    ///< the next entry is the portal's two areas: first the one outside this face
const uint kVisAreaMarker = 127u;  ///< the depth field is an area, which covers the entry after it

/// In place of a marker: this entry is a pane's, and the next is what it lets through, as a colour.
const uint kPaneEntry = 125u;
/// As kVisAreaMarker, for a side of a pane that reflects. It adds its light to a line, and does not end it.
const uint kPaneSideMarker = 124u;

/// In a marker, where an entry has its facing: the surface has air behind it, as it is no solid's.
const uint kOpenBack = 0x80u;

/// Entries that must stay together, linked into a list by one atomic: a marker and a surface's entry, or a portal's
/// two entries. One load reads all of it.
struct ListNode {
    uint first;
    uint second;
    uint next;  ///< 0 ends the list
    /// For a colour layer, shading puts the surface's light here, in place of the entry's brightness. For door terms, it
    /// puts a portal's door here.
    uint facet;
};

/// No list has this node. Its `first` counts the others, and goes past the buffer's end if they did not fit.
const uint kCountNode = 0u;

/// In place of a head: no cell samples that pixel, so it gets no list.
const uint kNoList = 0xffffffffu;

/// Until it is shaded, a node's `first` is its tile and, in these low bits, its pixel there.
const uint kPixelBits = 22u;

/// Facets that follow each other are culled together, against as many tiles as a word has bits.
const uint kFacetsARun = 64u;
const uint kTilesAMask = 32u;

/// A rectangle of one direction's pixels.
struct ListTile {
    vec4 toX;      ///< dot(xyz, point) + w is in pixels; lines run through whole numbers
    vec4 toY;
    vec4 toDepth;  ///< likewise, in steps of an entry's depth where the cells are
    vec4 jitter;   ///< xyz as in Line; w is the size of a pixel
    float falloff;  ///< how fast the steps grow beyond the cells
    float weight;   ///< as in Line
    uvec2 unused;
    ivec4 rect;    ///< x, y, width, height
    uint firstHead;
    uint line;  ///< within the pass
    uint random;
    float tieBreak;  ///< metres, as tieBias uses them
};

#ifndef SHARED
#define SHARED
#endif

/// The middle half of the depths lies evenly over the cells, and beyond them the steps grow with the distance. So a thin
/// wall among the cells keeps its two faces apart, however large the level is.
const float kMiddleDepth = 8388608.0f;
const float kEvenDepths = 4194304.0f;

SHARED float packDepth(ListTile tile, float depth) {
    float away = (depth > kMiddleDepth ? depth - kMiddleDepth : kMiddleDepth - depth) / kEvenDepths;
    if (away <= 1.0f) return depth;
    return kMiddleDepth + (depth > kMiddleDepth ? kEvenDepths : -kEvenDepths) * (1.0f + log2(away) / tile.falloff);
}

SHARED float unpackDepth(ListTile tile, float depth) {
    float away = (depth > kMiddleDepth ? depth - kMiddleDepth : kMiddleDepth - depth) / kEvenDepths;
    if (away <= 1.0f) return depth;
    return kMiddleDepth + (depth > kMiddleDepth ? kEvenDepths : -kEvenDepths) * exp2((away - 1.0f) * tile.falloff);
}
