// Reads the light of an exported level from its textures, as lsao.glsl reads a bake from buffers. It is both
// GLSL ES 3.00 and Godot's shading language. docs/library.md gives the layout of the textures.

uniform highp sampler2D lsaoTables;
uniform highp sampler2D lsaoColors;
uniform highp sampler2D lsaoState;

#define LSAO_CONST

#include "lsao/grids.glsl"

#include "lsao/corners.glsl"

const int kLsaoHidden = -1;  // in place of a place's number: no light
const int kLsaoMoving = -2;  // and this: find the place for each point
const int kLsaoMaxOpenings = 4;  // of a moving room

#ifdef LSAO_FLOATS_AS_BYTES
// For an engine that may round a float texture to halves: each float is a texel of four bytes, in rows of the same width.
float lsaoFloatOf(vec4 texel) {
    uvec4 bytes = uvec4(texel * 255.0 + 0.5);
    return uintBitsToFloat(bytes.x | (bytes.y << 8u) | (bytes.z << 16u) | (bytes.w << 24u));
}

vec4 lsaoFourFloats(highp sampler2D floats, ivec2 at) {
    return vec4(lsaoFloatOf(texelFetch(floats, at, 0)), lsaoFloatOf(texelFetch(floats, at + ivec2(1, 0), 0)),
                lsaoFloatOf(texelFetch(floats, at + ivec2(2, 0), 0)), lsaoFloatOf(texelFetch(floats, at + ivec2(3, 0), 0)));
}

vec4 lsaoTable(int index) {
    return lsaoFourFloats(lsaoTables, ivec2((index & 1023) << 2, index >> 10));
}

vec4 lsaoStateAt(int index) {
    return lsaoFourFloats(lsaoState, ivec2((index & 63) << 2, index >> 6));
}
#else
vec4 lsaoTable(int index) {
    return texelFetch(lsaoTables, ivec2(index & 4095, index >> 12), 0);
}

vec4 lsaoStateAt(int index) {
    return texelFetch(lsaoState, ivec2(index & 255, index >> 8), 0);
}
#endif

// RGB9_E5, whose lowest byte is the texel's red.
vec3 lsaoColor(int index) {
    ivec4 bytes = ivec4(texelFetch(lsaoColors, ivec2(index & 4095, index >> 12), 0) * 255.0 + 0.5);
    ivec3 mantissas = ivec3(bytes.x | ((bytes.y & 1) << 8), (bytes.y >> 1) | ((bytes.z & 3) << 7), (bytes.z >> 2) | ((bytes.w & 7) << 6));
    return vec3(mantissas) * exp2(float((bytes.w >> 3) - 24));
}

vec3 lsaoFromWorld(ivec3 base, vec4 v) {
    return vec3(dot(lsaoStateAt(base.z), v), dot(lsaoStateAt(base.z + 1), v), dot(lsaoStateAt(base.z + 2), v));
}

// Of a number of 24 bits.
int lsaoBitCount(int bits) {
    int pairs = bits - ((bits >> 1) & 0x555555);
    int fours = (pairs & 0x333333) + ((pairs >> 2) & 0x333333);
    int eights = (fours + (fours >> 4)) & 0x0f0f0f;
    return (eights + (eights >> 8) + (eights >> 16)) & 255;
}

// The textures hold the level's bake, and an add-on appends that of each moving room. From here on, `base` is where
// one of them begins in the tables, the colours and the state. All that its tables refer to counts from there.

int lsaoPlaceAt(ivec3 base, vec3 worldPosition) {
    vec4 position = vec4(lsaoFromWorld(base, vec4(worldPosition, 1.0)), 1.0);
    int link = int(lsaoTable(base.x + 1).x);
    while (link >= 0) {
        vec2 links = lsaoTable(base.x + 3 + 2 * link).xy;
        link = int(dot(lsaoTable(base.x + 2 + 2 * link), position) > 0.0 ? links.x : links.y);
    }
    return -1 - link;
}

int lsaoAreaOf(ivec3 base, int place) {
    ivec4 header = ivec4(lsaoTable(base.x));
    int inDoorways = place - header.z;
    if (inDoorways < 0) {
        return place;
    }
    vec4 joined = lsaoTable(base.x + header.y + 5 * (inDoorways >> 1) + 4);
    return int((inDoorways & 1) == 0 ? joined.y : joined.z);
}

// The texel of a cell's brick, or -1.
int lsaoBrickAt(ivec4 bricks, ivec3 cell) {
    ivec3 home = ivec3(cell.x >> 2, cell.y >> 2, cell.z >> 2);
    if (any(lessThan(cell, ivec3(0))) || any(greaterThanEqual(home, bricks.xyz))) {
        return -1;
    }
    return bricks.w + (home.z * bricks.y + home.y) * bricks.x + home.x;
}

// How many of a mask's bits come before a cell's, or -1 if that is not set.
int lsaoRank(ivec4 mask, ivec3 cell) {
    int bit = (cell.x & 3) | ((cell.y & 3) << 2) | ((cell.z & 3) << 4);
    int word = bit < 24 ? mask.x : (bit < 48 ? mask.y : mask.z);
    int own = 1 << (bit % 24);
    if ((word & own) == 0) {
        return -1;
    }
    return lsaoBitCount(word & (own - 1)) + lsaoBitCount(bit < 24 ? 0 : mask.x) + lsaoBitCount(bit < 48 ? 0 : mask.y);
}

// Where a brick's cells stop at walls: the mask of those that have a tree, and the texel of its entries, or 0.
ivec4 lsaoSplitOf(ivec3 base, int brick) {
    int toSplits = int(lsaoTable(base.x + 1).z);
    return toSplits == 0 || brick < 0 ? ivec4(0) : ivec4(lsaoTable(base.x + brick + toSplits));
}

// The parts that a point reads of the eight cells round it, in 3 bits each. 7 is none.
uint lsaoPartsAt(ivec3 base, ivec4 bricks, vec3 at) {
    ivec4 split = lsaoSplitOf(base, lsaoBrickAt(bricks, ivec3(floor(at))));
    int rank = lsaoRank(split, ivec3(floor(at)));
    int link = rank < 0 ? -1 : rank + 1;
    while (link >= 0) {
        vec2 links = lsaoTable(base.x + split.w + 2 * link + 1).xy;
        link = int(dot(lsaoTable(base.x + split.w + 2 * link), vec4(fract(at), 1.0)) > 0.0 ? links.x : links.y);
    }
    return uint(-1 - link);
}

struct LsaoReader {
    ivec3 base;
    ivec4 header;  // the first texel of its tables
    vec3 outside;  // what its sky is multiplied by,
    mat4 openings;  // but for that which comes in by one of a moving room's openings
};

LsaoGrid lsaoGridAt(LsaoReader reader, int index) {
    int first = reader.base.x + reader.header.x + 5 * index;
    vec4 last = lsaoTable(first + 4);
    return LsaoGrid(lsaoTable(first), lsaoTable(first + 1), lsaoTable(first + 2), ivec4(lsaoTable(first + 3)), last.x, int(last.y), last.z, uint(last.w));
}

LsaoPortal lsaoPortalAt(LsaoReader reader, uint index) {
    int first = reader.base.x + reader.header.y + 5 * int(index);
    vec4 sizes = lsaoTable(first + 3);
    vec4 last = lsaoTable(first + 4);
    float shut = lsaoStateAt(reader.base.z + 4 + int(index)).x;
    return LsaoPortal(lsaoTable(first), lsaoTable(first + 1), lsaoTable(first + 2), sizes.xy, sizes.zw, last.x, uint(last.y), uint(last.z), shut);
}

LsaoCorners lsaoCornersAt(LsaoReader reader, LsaoGrid grid, vec3 position, vec3 normal) {
    vec3 at = lsaoLiftedPosition(grid, position, normal);
    return lsaoCornersOf(grid, position, at, lsaoPartsAt(reader.base, grid.bricks, at));
}

// x is the cell's rank in its brick. y has that brick's number of terms in its top byte, and below it the first one's texel.
uvec2 lsaoCornerCell(LsaoReader reader, LsaoGrid grid, LsaoCorners corners, int corner) {
    uint part = lsaoCornerPart(corners, corner);
    ivec3 cell = corners.first + lsaoCornerOffset(corner);
    int texel = part == kLsaoNoPart ? -1 : lsaoBrickAt(grid.bricks, cell);
    if (part > 0u && texel >= 0) {
        texel = int(lsaoTable(reader.base.x + lsaoSplitOf(reader.base, texel).w).x) + int(part) - 1;
    }
    ivec4 brick = texel < 0 ? ivec4(0) : ivec4(lsaoTable(reader.base.x + texel));
    int rank = lsaoRank(brick, cell);
    return uvec2(rank < 0 ? kLsaoNoCell : uint(rank), (uint(brick.z >> 16) << 24u) | uint(brick.w));
}

// `source` is 1 for the sky, and from 2 on for what comes in by an opening.
vec3 lsaoLightOutside(LsaoReader reader, float source) {
    return source > 1.0 ? (reader.openings * vec4(equal(vec4(source), vec4(2.0, 3.0, 4.0, 5.0)))).rgb : reader.outside;
}

// The sum of its brick's terms, each times its weight.
vec3 lsaoCellLight(LsaoReader reader, uvec2 cell, vec3 n) {
    ivec3 faces = ivec3(lsaoFacesOf(n));
    vec3 light = vec3(0.0);
    for (int i = 0; i < int(cell.y >> 24u); i++) {
        ivec2 term = ivec2(lsaoTable(reader.base.x + int(cell.y & 0xffffffu) + i).xy);
        vec4 source = lsaoStateAt(reader.base.z + 4 + reader.header.w + term.x);
        vec3 weight = source.w > 0.0 ? source.rgb * lsaoLightOutside(reader, source.w) : source.rgb;
        int first = reader.base.y + 6 * (term.y + int(cell.x));
        if (weight != vec3(0.0)) {
            light += weight * (lsaoColor(first + faces.x) * (n.x * n.x) + lsaoColor(first + faces.y) * (n.y * n.y) + lsaoColor(first + faces.z) * (n.z * n.z));
        }
    }
    return light;
}

vec3 lsaoOpenSky(LsaoReader reader, float belowHorizon, vec3 normal) {
    return lsaoStateAt(reader.base.z + 3).rgb * reader.outside * lsaoOpenAmbient(belowHorizon, normal);
}

#define LSAO_READER LsaoReader
#define LSAO_VALUE vec3
#define LSAO_DARK vec3(0.0)
#define LSAO_FETCH_GRID lsaoGridAt
#define LSAO_FETCH_PORTAL lsaoPortalAt
#define LSAO_FETCH_CORNERS lsaoCornersAt
#define LSAO_FETCH_CELL lsaoCornerCell
#define LSAO_CELL_VALUE(reader, grid, cell, normal) lsaoCellLight(reader, cell, normal)
#define LSAO_SKY_VALUE lsaoOpenSky
#include "lsao/walk.glsl"

// The light of one bake. The last two are as a reader has them.
vec3 lsaoLightOfBake(ivec3 base, int place, vec3 worldPosition, vec3 worldNormal, vec3 outside, mat4 openings) {
    if (place == kLsaoHidden) {
        return vec3(0.0);
    }
    LsaoReader reader = LsaoReader(base, ivec4(lsaoTable(base.x)), outside, openings);
    uint portal = place < reader.header.z ? kLsaoNoPortal : uint((place - reader.header.z) >> 1);
    if (portal != kLsaoNoPortal) {
        reader.outside = lsaoLightOutside(reader, lsaoStateAt(base.z + 4 + int(portal)).y);
    }
    vec3 normal = normalize(lsaoFromWorld(base, vec4(worldNormal, 0.0)));
    return lsaoWalk(reader, uint(lsaoAreaOf(base, place)), portal, lsaoFromWorld(base, vec4(worldPosition, 1.0)), normal, normal, lsaoTable(base.x + 1).y);
}

// The state's texel at which an add-on lists the moving rooms, the panes and the lamps, or 0.
int lsaoLists() {
    return int(lsaoTable(1).w);
}

// x is the place of a point of a surface. y is the state's texel of the moving room whose place that is, or 0.
ivec2 lsaoLocate(int place, vec3 worldPosition, vec3 worldNormal) {
    if (place != kLsaoMoving) {
        return ivec2(place, 0);
    }
    vec3 point = worldPosition + kLsaoLift * worldNormal;
    int lists = lsaoLists();
    int rooms = lists == 0 ? 0 : int(lsaoStateAt(lists).x);
    for (int i = 0; i < rooms; i++) {
        int room = lists + 2 + (1 + 2 * kLsaoMaxOpenings) * i;
        ivec3 base = ivec3(lsaoStateAt(room).xyz) * ivec3(4096, 4096, 1);
        int inRoom = lsaoPlaceAt(base, point);
        if (lsaoAreaOf(base, inRoom) > 0) {
            return ivec2(inRoom, room);
        }
    }
    return ivec2(lsaoPlaceAt(ivec3(0), point), 0);
}

// A moving room's sky is the level's light on its openings. One loop reads both, to keep one copy of the sampling code.
vec3 lsaoLightAt(ivec2 located, vec3 worldPosition, vec3 worldNormal) {
    ivec4 room = located.y == 0 ? ivec4(0) : ivec4(lsaoStateAt(located.y));
    vec3 outside = vec3(located.y == 0 ? 1.0 : 0.0);
    mat4 openings = mat4(0.0);
    vec3 light = vec3(0.0);
    for (int i = 0; i <= room.w; i++) {
        bool isOpening = i < room.w;
        vec4 point = vec4(worldPosition, 0.0);
        vec3 normal = worldNormal;
        int place = located.x;
        if (isOpening) {
            point = lsaoStateAt(located.y + 1 + 2 * i);
            normal = lsaoStateAt(located.y + 2 + 2 * i).xyz;
            place = lsaoPlaceAt(ivec3(0), point.xyz);
        }
        light = lsaoLightOfBake(isOpening ? ivec3(0) : room.xyz * ivec3(4096, 4096, 1), place, point.xyz, normal, isOpening ? vec3(1.0) : outside, openings);
        outside += light * point.w;
        openings += outerProduct(vec4(light, 0.0), vec4(equal(ivec4(i), ivec4(0, 1, 2, 3))));
    }
    return light;
}

// All the baked light at a point of the world with a unit normal: what a white diffuse surface shows there, but for the
// direct light of the sun and the lamps.
vec3 lsaoLight(int place, vec3 worldPosition, vec3 worldNormal) {
    return lsaoLightAt(lsaoLocate(place, worldPosition, worldNormal), worldPosition, worldNormal);
}
