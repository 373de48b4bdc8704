// A binary bounding volume hierarchy of the facets. Both GLSL and C++.

const uint kMaxBvhDepth = 56u;
const uint kBvhLeafBit = 0x80000000u;
const uint kNoFacet = 0xffffffffu;

struct BvhChild {
    vec3 low;
    uint first;  ///< a node; or with kBvhLeafBit, a facet
    vec3 high;
    uint second;  ///< in a leaf, another facet or kNoFacet
};

/// The root is the first.
struct BvhNode {
    BvhChild children[2];
};
