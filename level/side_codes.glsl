// Reads what facets.glsl packs. Both GLSL and C++; the includer declares the array `cuts`.
#ifndef SHARED
#define SHARED
#endif

SHARED uint facetKind(uint look) {
    return look >> 24u;
}

SHARED float facetAlbedo(uint look) {
    return float(look & 0xffffu) * (1.0f / 65535.0f);
}

/// Whether a masked facet stops the line for which `random` stands.
SHARED bool facetStops(uint look, uint random) {
    return random % 255u < (look >> 16u & 255u);
}

SHARED uint codeArea(uint code) {
    return code & 0xffffu;
}

SHARED uint codePortal(uint code) {
    return ((code >> 16u) - 1u) & 0xffffu;
}

/// The code of the one place that the side has at `point`.
uint codeAt(uint code, vec3 point) LSAO_CONST {
    while (code >= kCutBit) {
        Cut cut = cuts[code - kCutBit];
        code = dot(vec3(cut.plane), point) + cut.plane.w > 0.0f ? cut.above : cut.below;
    }
    return code;
}
