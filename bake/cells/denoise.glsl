// Filters a bake's noise. It is a part of cell_update.glsl.
//
// A cell moves towards the weighted mean of the 3 x 3 x 3 round it, the further the noisier they are. A neighbour that
// differs by much more than the noise lies across a real edge, such as a screen within the room, and counts for little.
// Further rounds reach further, and act only where much noise is left.

/// In a bake that has only begun, the noise is not known yet: with `isEarly`, all the rooms' cells count as noisy.
float varianceOf(uint cell, bool isEarly) LSAO_CONST {
    const float kEarlyNoise = 0.3f;
    return isEarly && sites[cell].area != 0u ? kEarlyNoise * kEarlyNoise : lastReports[cell].variance;
}

CellFaces storedFaces(uint cell) LSAO_CONST {
    CellFaces faces;
    for (int face = 0; face < 6; ++face) faces.values[face] = storedFace(cell, face);
    return faces;
}

float stopsOf(CellFaces faces) LSAO_CONST {
    FaceValue sum = FaceValue(1e-20f);
    for (int face = 0; face < 6; ++face) sum += faces.values[face];
    return log2(dot(vec3(sum), vec3(1.0f)));
}

float nearnessOf(int place) LSAO_CONST {
    int steps = int(place % 3 != 1) + int(place / 3 % 3 != 1) + int(place / 9 != 1);
    return steps == 0 ? 1.0f : steps == 1 ? 0.62f : steps == 2 ? 0.38f : 0.23f;
}

/// One round. `left` is the fraction of the variance that the earlier rounds have left.
CellFaces filteredFaces(uint cell, float left, bool isEarly) LSAO_CONST {
    // The relative error that the blur itself makes where light changes smoothly. At this much noise it is half applied.
    const float kBlurError = 0.06f;
    // The ambient's noise that the schedule accepts does not show, so those cells keep their detail.
    float quiet = kBlurError * kBlurError / (kChannels == 1 ? 2.0f * left : 16.0f);
    CellFaces own = storedFaces(cell);
    if (lastReports[cell].totalAir > 0.0f && lastReports[cell].mean > 0.0f && varianceOf(cell, isEarly) < quiet) return own;

    CellSite site = sites[cell];
    ivec3 at = cellOfSite(site);
    uint around[27];
    float variance = 0.0f;
    float weights = 0.0f;
    for (int i = 0; i < 27; ++i) {
        around[i] = neighbourOfCell(cell, site, at, i);
        if (around[i] != kLsaoNoCell && lastReports[around[i]].totalAir == 0.0f) around[i] = kLsaoNoCell;
        if (around[i] == kLsaoNoCell) continue;
        variance += nearnessOf(i) * varianceOf(around[i], isEarly);
        weights += nearnessOf(i);
    }
    if (variance <= quiet * weights) return own;
    variance /= weights;

    float ownStops = stopsOf(own);
    CellFaces sums;
    for (int face = 0; face < 6; ++face) sums.values[face] = FaceValue(0.0f);
    weights = 0.0f;
    for (int i = 0; i < 27; ++i) {
        if (around[i] == kLsaoNoCell) continue;
        CellFaces other = storedFaces(around[i]);
        float brighterBy = stopsOf(other) - ownStops;
        // A bright cell that is sure of its light lies across an edge, however noisy the dim ones round it are.
        float edgeStops = 0.5f + 3.0f * sqrt(min(variance, 2.0f * varianceOf(brighterBy > 0.0f ? around[i] : cell, isEarly)));
        // Where the noise is so high that cells find no light at all, that is no edge.
        float apart = min(abs(brighterBy), 4.0f) / edgeStops;
        float weight = nearnessOf(i) / (1.0f + apart * apart * apart * apart);
        weights += weight;
        for (int face = 0; face < 6; ++face) sums.values[face] += weight * other.values[face];
    }
    // Light that no exposure shows is not worth spreading.
    const float kInvisible = 1e-5f;
    vec3 brightest = vec3(0.0f);
    for (int face = 0; face < 6; ++face) brightest = max(brightest, vec3(sums.values[face]));
    if (all(lessThan(brightest, vec3(kInvisible * weights)))) return own;
    float blend = left * variance / (left * variance + kBlurError * kBlurError);
    for (int face = 0; face < 6; ++face) {
        if (face == 2 && site.ground != kNoGround) continue;  // its neighbour below looks up at the ground's underside
        own.values[face] = mix(own.values[face], sums.values[face] / weights, blend);
    }
    return own;
}
