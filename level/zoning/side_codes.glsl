// Reads what facets.glsl packs. Both GLSL and C++; the includer declares the array `cuts`, or defines
// WITHOUT_CUTS.
#ifndef SHARED
#define SHARED
#endif

SHARED uint facetKind(uint bits) {
    return bits >> 24u;
}

SHARED float facetAlbedo(uint bits) {
    return float(bits & 0xffffu) * (1.0f / 65535.0f);
}

/// From a word of Geometry::facetColors, which has the square root of each channel in 10 bits.
SHARED vec3 facetColor(uint word) {
    vec3 roots = vec3(float(word & 1023u), float(word >> 10u & 1023u), float(word >> 20u)) * (1.0f / 1023.0f);
    return roots * roots;
}

SHARED uint facetPortal(uint bits) {
    return bits & 0xffffu;
}

/// From 0, where a mask cuts all of it out, to 255.
SHARED uint facetCoverage(uint bits) {
    return bits >> 16u & 255u;
}

/// Whether a masked facet stops the line for which `random` stands.
SHARED bool facetStops(uint bits, uint random) {
    return random % 255u < facetCoverage(bits);
}

SHARED uint codeArea(SideCode code) {
    return code & 0xffffu;
}

SHARED uint codePortal(SideCode code) {
    return ((code >> 16u) - 1u) & 0xffffu;
}

#ifndef WITHOUT_CUTS
/// The code of the one place that the side has at `point`.
SideCode codeAt(SideCode code, vec3 point) LSAO_CONST {
    while (code >= kCutBit) {
        Cut cut = cuts[code - kCutBit];
        code = dot(vec3(cut.plane), point) + cut.plane.w > 0.0f ? cut.above : cut.below;
    }
    return code;
}
#endif
