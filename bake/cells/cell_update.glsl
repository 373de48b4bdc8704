// Turns a pass's sums into cells, for both generators. Both GLSL and C++; the includer declares the arrays `sites`,
// `states` and `lastReports`, the bake so far (lsao/lsao.glsl), site_parts.glsl and sameTerm(). With COLOR, the bake has
// six colours for each cell.
//
// A cell's values are numbered by face and then by channel.

#ifdef COLOR

#define FaceValue vec3
#define PACK_RESULT encodeColor
#define UNPACK_RESULT lsaoDecodeColor
#define NO_RESULT 0xffffffffu

vec3 storedFace(uint cell, int face) LSAO_CONST {
    return lsaoDecodeColor(lsaoCellWords[6u * cell + uint(face)]);
}

bool isLit(vec3 value) LSAO_CONST {
    return value != vec3(0.0f);
}

#define FACE_OF(values, face) vec3((values)[3 * (face)], (values)[3 * (face) + 1], (values)[3 * (face) + 2])

#else

#define FaceValue float
#define PACK_RESULT float
#define UNPACK_RESULT float
#define NO_RESULT (-1.0f)

float storedFace(uint cell, int face) LSAO_CONST {
    uvec2 codes = lsaoCellCodes(cell);
    return lsaoDecode((face < 4 ? codes.x : codes.y) >> uint(face % 4 * 8) & 255u);
}

bool isLit(float value) LSAO_CONST {
    return value > 0.0f;
}

#define FACE_OF(values, face) (values)[face]

#endif

/// Adds a pass to a cell's total, of which the fraction `keep` stays.
CellReport accumulatePass(uint cell, CellSums sums, float keep, uint pass) LSAO_CONST {
    CellState state = states[cell];
    state.lastPass = pass;
    float light = 0.0f;
    float air = 0.0f;
    float totalAir = 0.0f;
    float relativeSum = 0.0f;
    for (int face = 0; face < 6; ++face) {
        float weightBefore = max(state.total.weight[face], 1e-20f);
        state.total.weight[face] = state.total.weight[face] * keep + sums.weight[face];
        float before = 0.0f;
        float after = 0.0f;
        bool hasAir = sums.weight[face] > 0.0f;
        FaceValue result = FACE_OF(sums.light, face) / (hasAir ? sums.weight[face] : 1.0f);
        state.latest[face] = hasAir ? PACK_RESULT(result) : NO_RESULT;
        float latest = 0.0f;
        for (int i = face * kChannels; i < (face + 1) * kChannels; ++i) {
            before += state.total.light[i] / weightBefore;
            state.total.light[i] = state.total.light[i] * keep + sums.light[i];
            after += state.total.light[i] / max(state.total.weight[face], 1e-20f);
            latest += hasAir ? sums.light[i] / sums.weight[face] : 0.0f;
            light += sums.light[i];
        }
        if (keep < 1.0f) {
            state.deviations[face] = 0.0f;
        } else if (hasAir) {  // Welford's update
            state.deviations[face] += sums.weight[face] * (latest - before) * (latest - after);
        }
        if (after > 1e-10f) relativeSum += state.deviations[face] / after / after;
        air += sums.weight[face];
        totalAir += state.total.weight[face];
    }
    state.passes = (keep < 1.0f ? 0.0f : state.passes) + (air > 0.0f ? 1.0f : 0.0f);
    states[cell] = state;
    CellReport report;
    report.mean = light / max(air * float(kChannels), 1e-20f);
    report.air = air;
    report.variance = relativeSum / (max(totalAir, 1e-20f) * max(state.passes - 1.0f, 1.0f));
    if (keep == 1.0f && state.passes < 2.0f && totalAir > 0.0f) report.variance = 1.0f;  // nothing to compare
    report.totalAir = totalAir;
    lastReports[cell] = report;
    return report;
}

/// The face by its own lines: those of pass `pass` if it took part in that one, or else all.
FaceValue measuredFace(uint cell, int face, uint pass) LSAO_CONST {
    if (states[cell].lastPass == pass && states[cell].latest[face] != NO_RESULT) return UNPACK_RESULT(states[cell].latest[face]);
    return FACE_OF(states[cell].total.light, face) / max(states[cell].total.weight[face], 1e-20f);
}

/// As neighbourOf(), but a term's neighbour is the same term of the next cell.
uint neighbourOfCell(uint cell, CellSite site, ivec3 at, int place) LSAO_CONST {
    uint other = neighbourOf(site, at, place);
    return other == kLsaoNoCell ? other : sameTerm(other, cell);
}

struct CellFaces {
    FaceValue values[6];
};

/// A face with next to no air is filled from the neighbours that its air reaches: from those with air, or failing that from
/// what the others were filled with before.
CellFaces facesOfCell(uint cell, uint pass) LSAO_CONST {
    const float kEnoughAir = 1.0f;  // about four lines
    CellFaces light;
    float weight[6];
    bool whole = true;
    for (int face = 0; face < 6; ++face) {
        weight[face] = min(states[cell].total.weight[face], kEnoughAir);
        light.values[face] = measuredFace(cell, face, pass) * weight[face];
        whole = whole && weight[face] == kEnoughAir;
    }
    if (!whole) {
        CellSite site = sites[cell];
        ivec3 at = cellOfSite(site);
        FaceValue filled[6];
        float filledWeight[6];
        for (int face = 0; face < 6; ++face) {
            filled[face] = FaceValue(0.0f);
            filledWeight[face] = 0.0f;
        }
        for (int i = 0; i < 27; ++i) {
            ivec3 offset = ivec3(i % 3, i / 3 % 3, i / 9) - 1;
            uint other = i == 13 ? kLsaoNoCell : neighbourOfCell(cell, site, at, i);
            if (other == kLsaoNoCell) continue;
            int steps = offset.x * offset.x + offset.y * offset.y + offset.z * offset.z;
            float nearness = steps == 1 ? 0.2f : steps == 2 ? 0.01f : 0.002f;
            for (int face = 0; face < 6; ++face) {
                bool fromUnderGround = face == 2 && offset.y < 0 && site.ground != kNoGround;
                if (states[cell].total.weight[face] >= kEnoughAir || fromUnderGround) continue;
                float air = min(states[other].total.weight[face], kEnoughAir);
                FaceValue value = air > 0.0f ? measuredFace(other, face, pass) : storedFace(other, face);
                light.values[face] += value * nearness * air;
                weight[face] += nearness * air;
                if (air != 0.0f || !isLit(value)) continue;
                filled[face] += value * nearness;
                filledWeight[face] += nearness;
            }
        }
        for (int face = 0; face < 6; ++face) {
            if (weight[face] > 0.0f) continue;
            light.values[face] = filled[face];
            weight[face] = filledWeight[face];
        }
    }
    for (int face = 0; face < 6; ++face) light.values[face] /= max(weight[face], 1e-20f);
    return light;
}

/// Gives a cell the state that encodes to what is stored for it, so that lines from other cells find its light.
void takeOverCell(uint cell) LSAO_CONST {
    for (int face = 0; face < 6; ++face) {
        vec3 light = vec3(storedFace(cell, face));
        for (int c = 0; c < kChannels; ++c) states[cell].total.light[face * kChannels + c] = light[c];
        states[cell].total.weight[face] = 1.0f;
        states[cell].latest[face] = NO_RESULT;
    }
}

#include "bake/cells/denoise.glsl"

#undef FACE_OF
#undef FaceValue
#undef PACK_RESULT
#undef UNPACK_RESULT
#undef NO_RESULT

#ifndef COLOR

/// The cell's six bytes, laid out as lsaoCellCodes gives them.
uvec2 encodeCell(CellFaces faces) LSAO_CONST {
    uvec2 codes = uvec2(0u);
    for (int face = 0; face < 6; ++face)
        codes[face / 4] |= uint(sqrt(sqrt(min(faces.values[face], 1.0f))) * 255.0f + 0.5f) << uint(face % 4 * 8);
    return codes;
}

/// The three words of two cells.
uvec3 joinCells(uvec2 first, uvec2 second) LSAO_CONST {
    return uvec3(first.x, first.y | second.x << 16u, second.x >> 16u | second.y << 16u);
}

#endif
