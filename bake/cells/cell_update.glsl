// Turns a pass's sums into cells, for both generators. Both GLSL and C++; the includer declares the arrays `sites`
// and `states`, and the bake so far (lsao/lsao.glsl).

/// Adds a pass to a cell's total, of which the fraction `keep` stays.
CellReport accumulatePass(uint cell, CellSums sums, float keep, uint pass) LSAO_CONST {
    CellState state = states[cell];
    state.varianceSum = keep < 1.0f ? 0.0f : state.varianceSum;
    state.passes = keep < 1.0f ? 1.0f : state.passes + 1.0f;
    state.lastPass = pass;
    float light = 0.0f;
    float air = 0.0f;
    float totalAir = 0.0f;
    for (int face = 0; face < 6; ++face) {
        float before = state.total.light[face] / max(state.total.weight[face], 1e-20f);
        state.total.light[face] = state.total.light[face] * keep + sums.light[face];
        state.total.weight[face] = state.total.weight[face] * keep + sums.weight[face];
        float after = state.total.light[face] / max(state.total.weight[face], 1e-20f);
        float latest = sums.weight[face] > 0.0f ? sums.light[face] / sums.weight[face] : -1.0f;
        state.latest[face] = latest;
        if (after > 1e-10f && latest >= 0.0f && keep == 1.0f)  // Welford's update
            state.varianceSum += sums.weight[face] * ((latest - before) / after) * ((latest - after) / after);
        light += sums.light[face];
        air += sums.weight[face];
        totalAir += state.total.weight[face];
    }
    states[cell] = state;
    CellReport report;
    report.ambient = light / max(air, 1e-20f);
    report.air = air;
    report.variance = state.varianceSum / (max(totalAir, 1e-20f) * max(state.passes - 1.0f, 1.0f));
    report.totalAir = totalAir;
    return report;
}

/// The face by its own lines: those of pass `pass` if it took part in that one, or else all.
float measuredFace(uint cell, int face, uint pass) LSAO_CONST {
    float latest = states[cell].latest[face];
    if (states[cell].lastPass == pass && latest >= 0.0f) return latest;
    return states[cell].total.light[face] / max(states[cell].total.weight[face], 1e-20f);
}

float storedFace(uint cell, int face) LSAO_CONST {
    uvec2 codes = lsaoCellCodes(cell);
    return lsaoDecode((face < 4 ? codes.x : codes.y) >> uint(face % 4 * 8) & 255u);
}

/// The cell's six bytes, laid out as lsaoCellCodes gives them. A face with next to no air is filled from the
/// neighbours of its own grid: from those with air, or failing that from what the others were filled with before.
uvec2 encodeCell(uint cell, uint pass) LSAO_CONST {
    const float kEnoughAir = 1.0f;  // about four lines
    float light[6];
    float weight[6];
    bool whole = true;
    for (int face = 0; face < 6; ++face) {
        weight[face] = min(states[cell].total.weight[face], kEnoughAir);
        light[face] = measuredFace(cell, face, pass) * weight[face];
        whole = whole && weight[face] == kEnoughAir;
    }
    if (!whole) {
        CellSite site = sites[cell];
        LsaoGrid grid = lsaoGrids[site.grid];
        ivec3 at = ivec3(floor(lsaoGridPosition(grid, site.centre) + 0.5f));
        vec2 filled[6];
        for (int face = 0; face < 6; ++face) filled[face] = vec2(0.0f);
        for (int i = 0; i < 27; ++i) {
            ivec3 offset = ivec3(i % 3, i / 3 % 3, i / 9) - 1;
            uint other = i == 13 ? kLsaoNoCell : lsaoCellIndex(grid.bricks, at + offset);
            if (other == kLsaoNoCell) continue;
            int steps = offset.x * offset.x + offset.y * offset.y + offset.z * offset.z;
            float nearness = steps == 1 ? 0.2f : steps == 2 ? 0.01f : 0.002f;
            for (int face = 0; face < 6; ++face) {
                bool fromUnderGround = face == 2 && offset.y < 0 && site.ground != kNoGround;
                if (states[cell].total.weight[face] >= kEnoughAir || fromUnderGround) continue;
                float air = min(states[other].total.weight[face], kEnoughAir);
                float value = air > 0.0f ? measuredFace(other, face, pass) : storedFace(other, face);
                light[face] += value * nearness * air;
                weight[face] += nearness * air;
                if (air == 0.0f && value > 0.0f) filled[face] += vec2(value, 1.0f) * nearness;
            }
        }
        for (int face = 0; face < 6; ++face) {
            if (weight[face] > 0.0f) continue;
            light[face] = filled[face].x;
            weight[face] = filled[face].y;
        }
    }
    uvec2 codes = uvec2(0u);
    for (int face = 0; face < 6; ++face) {
        float root = sqrt(sqrt(min(light[face] / max(weight[face], 1e-20f), 1.0f)));
        codes[face / 4] |= uint(root * 255.0f + 0.5f) << uint(face % 4 * 8);
    }
    return codes;
}

/// The three words of cells 2 * pair and 2 * pair + 1.
uvec3 encodePair(uint pair, uint cellCount, uint pass) LSAO_CONST {
    uvec2 first = encodeCell(2u * pair, pass);
    uvec2 second = 2u * pair + 1u < cellCount ? encodeCell(2u * pair + 1u, pass) : uvec2(0u);
    return uvec3(first.x, first.y | second.x << 16u, second.x >> 16u | second.y << 16u);
}
