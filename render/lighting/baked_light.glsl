// What lsaoAmbient() and lsaoLayerLight() give, for two normals at once. Finding a point's cells is most of the work,
// and here that is done only once. It matters most on llvmpipe, which runs both sides of every branch; there, only a
// loop that ends early saves time.
#include "render/frame.glsl"

#ifdef BUFFER_TEXTURES
layout(binding = kBakeUnit) uniform usamplerBuffer brickTexture;
layout(binding = kBakeUnit + 1u) uniform usamplerBuffer cellTexture;
layout(binding = kBakeUnit + 2u) uniform usamplerBuffer lampLayerTexture;
layout(binding = kBakeUnit + 3u) uniform usamplerBuffer sunLayerTexture;
#define LSAO_BRICK(index) LSAO_BRICK_OF(texelFetch(brickTexture, int(index)))
#define LSAO_CELL_WORD(index) texelFetch(cellTexture, int(index)).x
#define LAMP_WORD(index) texelFetch(lampLayerTexture, int(index)).x
#define SUN_WORD(index) texelFetch(sunLayerTexture, int(index)).x
#else
#define LAMP_WORD(index) lsaoLampWords[index]
#define SUN_WORD(index) lsaoSunWords[index]
#endif

#define LSAO_LAYER_SLOT kLayersSlot
#include "lsao/lsao.glsl"

/// For the surface's normal, and for its reflection: the light of both colour layers, and in w the ambient.
#define BakedLight mat2x4

float ambientOfCodes(uvec2 codes, vec3 n) {
    uvec3 own = uvec3(codes.x, codes.x >> 16u, codes.y) >> uvec3(lessThan(n, vec3(0.0))) * 8u & 255u;
    return dot(vec3(lsaoDecode(own.x), lsaoDecode(own.y), lsaoDecode(own.z)), n * n);
}

/// A cell's face that looks along a surface also sees that surface, so a normal that a map bends would be lit by its own
/// sheet. A bent normal therefore gets no more than this many times the colour that the triangle's own gets.
const float kMaxBendingGain = 2.5;

/// The interpolated light, times `found`, which is the weight of those of the eight cells that exist.
BakedLight sampleBakedGrid(LsaoGrid grid, vec3 position, vec3 face, vec3 normal, vec3 mirror, bool isGlossy, out float found) {
    int normals = dot(face, normal) < 0.999 ? 3 : isGlossy ? 2 : 1;
    vec3 f = lsaoTurn(grid.axisX, grid.axisY, grid.axisZ, face);
    vec3 unbent = vec3(0.0);
    LsaoCorners corners = lsaoCornersAt(grid, position, face);
    vec3 n = lsaoTurn(grid.axisX, grid.axisY, grid.axisZ, normal);
    vec3 m = lsaoTurn(grid.axisX, grid.axisY, grid.axisZ, mirror);
    uint firstLayer = frame.layers & 3u;
    uint firstColor = 1u + max(LAMP_WORD(0), SUN_WORD(0));
    BakedLight sum = BakedLight(0.0);
    found = 0.0;
    for (int corner = 0; corner < 8; ++corner) {
        uvec2 stored = lsaoCornerCell(grid.bricks, corners, corner);
        uint cell = stored.x;
        if (cell == kLsaoNoCell) continue;
        float weight = lsaoCornerWeight(corners, corner);
        found += weight;
        uvec2 codes = lsaoCellCodes(cell);
        sum[0].w += ambientOfCodes(codes, n) * weight;
        sum[1].w += ambientOfCodes(codes, m) * weight;

        uint entry = 1u + stored.y;
        uvec2 skipped = uvec2(firstLayer == 0u ? LAMP_WORD(entry) : kLsaoNoCell, frame.layers >> 2u == 2u ? SUN_WORD(entry) : kLsaoNoCell);
        for (int i = 0; i < (skipped == uvec2(kLsaoNoCell) ? 0 : normals); ++i) {
            vec3 way = i == 0 ? n : i == 1 ? m : f;
            uvec3 faces = lsaoFacesOf(way) + firstColor + 6u * cell;
            vec3 light = vec3(0.0);
            if (skipped.x != kLsaoNoCell) {
                uvec3 words = faces - 6u * skipped.x;
                light += mat3(lsaoDecodeColor(LAMP_WORD(words.x)), lsaoDecodeColor(LAMP_WORD(words.y)), lsaoDecodeColor(LAMP_WORD(words.z))) * (way * way);
            }
            if (skipped.y != kLsaoNoCell) {
                uvec3 words = faces - 6u * skipped.y;
                light += mat3(lsaoDecodeColor(SUN_WORD(words.x)), lsaoDecodeColor(SUN_WORD(words.y)), lsaoDecodeColor(SUN_WORD(words.z))) * (way * way) * frame.sunLayerColor.rgb;
            }
            sum[0].rgb += light * (i == 0 ? weight : 0.0);
            sum[1].rgb += light * (i == 1 ? weight : 0.0);
            unbent += light * (i == 2 ? weight : 0.0);
        }
    }
    if (normals == 1) sum[1] = sum[0];
    for (int i = 0; i < (normals == 3 ? 2 : 0); ++i) sum[i].rgb = min(sum[i].rgb, kMaxBendingGain * unbent);
    return sum;
}

/// The reflection is read where the surface's own normal is. Without `isGlossy` it is that normal. `face` is the
/// triangle's normal, which tells its side of a wall however a map bends the other.
BakedLight bakedLight(uint area, uint portal, vec3 position, vec3 face, vec3 normal, vec3 mirror, bool isGlossy) {
    uint other = area;
    float otherShare = 0.0;
    if (portal != kLsaoNoPortal) {
        LsaoPortal doorway = lsaoPortals[portal];
        float front = lsaoFrontShare(doorway, position, normal);
        other = area == doorway.front ? doorway.back : doorway.front;
        otherShare = area == doorway.front ? 1.0 - front : front;
    }
    // The loop visits the area's cells, the coarse ones that stand in for those missing, and then the other area's.
    BakedLight light = BakedLight(0.0);
    float share = 1.0 - otherShare;
    bool isCoarse = false;
    vec3 point;
    float belowHorizon;
    for (int index = int(area); index >= 0;) {
        LsaoGrid grid = lsaoGrids[index];
        if (!isCoarse) point = position + normal * (frame.ambientColor.w * grid.cellSize);
        if (!isCoarse) belowHorizon = grid.belowHorizon;
        float found;
        BakedLight cells = sampleBakedGrid(grid, point, face, normal, mirror, isGlossy, found);
        bool fades = isCoarse || (grid.outdoors != 0u && found <= 0.999);
        light += cells * (fades ? share : share / max(found, 1e-20));
        share *= fades ? max(1.0 - found, 0.0) : 0.0;
        isCoarse = fades && !isCoarse && grid.coarser >= 0;
        if (isCoarse) {
            index = grid.coarser;
        } else {
            light[0].w += share * mix(belowHorizon, 1.0, 0.5 + 0.5 * normal.y);  // the open sky
            light[1].w += share * mix(belowHorizon, 1.0, 0.5 + 0.5 * mirror.y);
            light[0].rgb += share * frame.sunLayerColor.w * mix(frame.horizonColor.rgb, frame.zenithColor.rgb, 0.5 + 0.5 * normal.y);
            index = otherShare > 0.0 ? int(other) : -1;
            share = otherShare;
            otherShare = 0.0;
        }
    }
    return light;
}
