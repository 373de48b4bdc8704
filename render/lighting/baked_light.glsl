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
#include "lsao/tables.glsl"

/// For the surface's normal, and for its reflection: the light of both colour layers, and in w the ambient.
#define BakedLight mat2x4

float ambientOfCodes(uvec2 codes, vec3 n) {
    uvec3 own = uvec3(codes.x, codes.x >> 16u, codes.y) >> uvec3(lessThan(n, vec3(0.0))) * 8u & 255u;
    return dot(vec3(lsaoDecode(own.x), lsaoDecode(own.y), lsaoDecode(own.z)), n * n);
}

struct BakedReader {
    vec3 mirror;
    vec3 face;
    int normals;      ///< how many need their colour, of the surface's normal and those two
    uint firstColor;  ///< the word of a layer
};

/// The columns are for the three normals, each as in BakedLight.
mat3x4 bakedCell(BakedReader reader, LsaoGrid grid, uvec2 cell, vec3 n) {
    vec3 m = lsaoTurn(grid.axisX, grid.axisY, grid.axisZ, reader.mirror);
    uvec2 codes = lsaoCellCodes(cell.x);
    mat3x4 value = mat3x4(0.0);
    value[0].w = ambientOfCodes(codes, n);
    value[1].w = ambientOfCodes(codes, m);

    uint entry = 1u + cell.y;
    uvec2 skipped = uvec2((frame.layers & 3u) == 0u ? LAMP_WORD(entry) : kLsaoNoCell, frame.layers >> 2u == 2u ? SUN_WORD(entry) : kLsaoNoCell);
    for (int i = 0; i < (skipped == uvec2(kLsaoNoCell) ? 0 : reader.normals); ++i) {
        vec3 way = i == 0 ? n : i == 1 ? m : lsaoTurn(grid.axisX, grid.axisY, grid.axisZ, reader.face);
        uvec3 faces = lsaoFacesOf(way) + reader.firstColor + 6u * cell.x;
        vec3 light = vec3(0.0);
        if (skipped.x != kLsaoNoCell) {
            uvec3 words = faces - 6u * skipped.x;
            light += mat3(lsaoDecodeColor(LAMP_WORD(words.x)), lsaoDecodeColor(LAMP_WORD(words.y)), lsaoDecodeColor(LAMP_WORD(words.z))) * (way * way);
        }
        if (skipped.y != kLsaoNoCell) {
            uvec3 words = faces - 6u * skipped.y;
            light += mat3(lsaoDecodeColor(SUN_WORD(words.x)), lsaoDecodeColor(SUN_WORD(words.y)), lsaoDecodeColor(SUN_WORD(words.z))) * (way * way) * frame.sunLayerColor.rgb;
        }
        value[0].rgb += i == 0 ? light : vec3(0.0);
        value[1].rgb += i == 1 ? light : vec3(0.0);
        value[2].rgb += i == 2 ? light : vec3(0.0);
    }
    return value;
}

vec4 openSky(float belowHorizon, vec3 normal) {
    return vec4(frame.sunLayerColor.w * mix(frame.horizonColor.rgb, frame.zenithColor.rgb, 0.5 + 0.5 * normal.y), lsaoOpenAmbient(belowHorizon, normal));
}

#define LSAO_READER BakedReader
#define LSAO_VALUE mat3x4
#define LSAO_DARK mat3x4(0.0)
#define LSAO_CELL_VALUE bakedCell
#define LSAO_SKY_VALUE(reader, below, normal) mat3x4(openSky(below, normal), openSky(below, reader.mirror), openSky(below, reader.face))
#include "lsao/walk.glsl"

/// A cell's face that looks along a surface also sees that surface, so a normal that a map bends would be lit by its own
/// sheet. A bent normal therefore gets no more than this many times the colour that the triangle's own gets.
const float kMaxBendingGain = 2.5;

/// The reflection is read where the surface's own normal is. Without `isGlossy` it is that normal. `face` is the
/// triangle's normal, which tells its side of a wall however a map bends the other.
BakedLight bakedLight(uint area, uint portal, vec3 position, vec3 face, vec3 normal, vec3 mirror, bool isGlossy) {
    int normals = dot(face, normal) < 0.999 ? 3 : isGlossy ? 2 : 1;
    BakedReader reader = BakedReader(mirror, face, normals, 1u + max(LAMP_WORD(0), SUN_WORD(0)));
    mat3x4 light = lsaoWalk(reader, area, portal, position, face, normal, frame.ambientColor.w);
    if (normals == 1) light[1] = light[0];
    for (int i = 0; i < (normals == 3 ? 2 : 0); ++i) light[i].rgb = min(light[i].rgb, kMaxBendingGain * light[2].rgb);
    return BakedLight(light);
}
