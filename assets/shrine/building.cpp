#include "assets/shrine/parts.h"

namespace lt::demos::shrine {
namespace {

constexpr float kHalfWidth = 9;
constexpr float kLength = 38;
constexpr float kHeight = 14;
constexpr float kWall = 1.6f;
constexpr float kBay = 6;
constexpr float kCryptFloor = -6;
constexpr float kCryptCeiling = -1;
constexpr float kCryptFront = 12;

const Box kStairwell{{6.2f, kCryptCeiling, 14}, {kHalfWidth, 0, 21}};
const Box kGrate{{-1.5f, kCryptCeiling, 24.4f}, {1.5f, 0, 27.4f}};  // between two arches
const Box kPassage{{-13.4f, kCryptFloor, 23.4f}, {-kHalfWidth, -1.6f, 26.6f}};
const Box kSkylight{{-2.5f, kHeight, 30}, {2.5f, kHeight + kWall, 35}};

Shape pillar(float radius, float height) {
    const float r = radius;
    return lathe({{1.3f * r, 0.6f},
                  {1.3f * r, 0.9f},
                  {r, 1.3f},
                  {0.95f * r, 0.45f * height},
                  {1.08f * r, 0.455f * height},
                  {1.08f * r, 0.485f * height},
                  {0.94f * r, 0.49f * height},
                  {0.85f * r, height - 1.6f},
                  {1.35f * r, height - 0.6f}},
                 12, false)
        .add(Box{{-1.45f * r, 0, -1.45f * r}, {1.45f * r, 0.6f, 1.45f * r}})
        .add(Box{{-1.45f * r, height - 0.6f, -1.45f * r}, {1.45f * r, height, 1.45f * r}});
}

void addHall(GltfWriter& out, const Stones& stones) {
    std::vector<Box> holes{kStairwell, kGrate, kSkylight};
    Shape arches;
    for (const auto& [x, span, top] : {std::tuple{0.0f, 5.0f, 11.5f}, {-6.2f, 2.6f, 9.0f}, {6.2f, 2.6f, 9.0f}}) {
        out.portal("front arch", holes.emplace_back(Box{{x - span / 2, 0, -kWall}, {x + span / 2, top, 0}}));
        arches.add(spandrel(span, span / 2 + 0.2f, -kWall, 0).moved({x, top - span / 2 - 0.2f, 0}));
    }
    for (const float z : {7.0f, 13.0f, 19.0f}) {
        out.portal("west arch",
                   holes.emplace_back(Box{{-kHalfWidth - kWall, 1, z - 1.1f}, {-kHalfWidth, 9, z + 1.1f}}));
        arches.add(spandrel(2.2f, 1.3f, -kHalfWidth - kWall, -kHalfWidth).turned(kPi / 2).moved({0, 7.7f, z}));
    }
    const float outer = kHalfWidth + kWall;
    Shape walls = arches;
    for (const Box& wall :
         {Box{{-outer, 0, -kWall}, {outer, kHeight, 0}}, Box{{-outer, 0, kLength}, {outer, kHeight, kLength + kWall}},
          Box{{-outer, 0, 0}, {-kHalfWidth, kHeight, kLength}}, Box{{kHalfWidth, 0, 0}, {outer, kHeight, kLength}}})
        walls.add(pierced(wall, holes));
    out.part("hall walls", walls, stones.ashlar);
    out.part("hall roof",
             pierced({{-outer - 0.8f, kHeight, -kWall - 0.8f}, {outer + 0.8f, kHeight + kWall, kLength + kWall + 0.8f}},
                     holes),
             stones.ashlar);
    out.part("hall floor", pierced({{-14, kCryptCeiling, -12}, {14, 0, 43}}, holes), stones.paving);

    Shape pillars;
    Shape vaults;
    for (int i = 0; i < 6; ++i) {
        const float z = 4 + kBay * float(i);
        for (const float x : {-4.0f, 4.0f})
            pillars.add(pillar(0.75f, 9.5f).moved({x, 0, z})),
                vaults.add(Box{{x - 0.8f, 9.5f, z - 0.7f}, {x + 0.8f, kHeight, z + 0.7f}});
        vaults.add(spandrel(6.4f, kHeight - 9.5f, z - 0.6f, z + 0.6f).moved({0, 9.5f, 0}));
    }
    out.part("pillars", pillars, stones.rock);
    out.part("vaults", vaults, stones.ashlar);
    out.part("altar",
             block({{-2.8f, 0, 34.6f}, {2.8f, 0.3f, kLength}})
                 .add(Box{{-2.2f, 0.3f, 35.2f}, {2.2f, 0.6f, kLength}})
                 .add(Box{{-1.3f, 0.6f, 36}, {1.3f, 1.6f, 37.2f}}),
             stones.rock);
    out.area("hall", {{-kHalfWidth, 0, 0}, {kHalfWidth, kHeight, kLength}}, R"({"cellSize": 1.25})");
    out.portal("skylight", kSkylight);
}

void addCrypt(GltfWriter& out, const Stones& stones) {
    const Box room{{-kHalfWidth, kCryptFloor, kCryptFront}, {kHalfWidth, kCryptCeiling, kLength}};
    out.part("podium",
             pierced({{-13.4f, kCryptFloor, -11.4f}, {13.4f, kCryptCeiling, 42.4f}},
                     {room, {{-14, kCryptFloor, kPassage.min.z}, {-kHalfWidth, 0, kPassage.max.z}}})
                 .add(Box{{kPassage.min.x, kPassage.max.y, kPassage.min.z},
                          {kPassage.max.x, kCryptCeiling, kPassage.max.z}}),
             stones.ashlar);
    out.part("crypt floor", block({{-14.6f, kPodiumFoot - 4, -12.6f}, {14.6f, kCryptFloor, 43.6f}}), stones.paving);

    Shape masonry;
    Shape tombs;
    for (const float z : {16.0f, 22.0f, 28.0f, 34.0f}) {
        for (const float x : {-4.0f, 4.0f})
            masonry.add(Box{{x - 0.7f, kCryptFloor, z - 0.7f}, {x + 0.7f, kCryptCeiling, z + 0.7f}});
        masonry.add(spandrel(6.6f, 3.5f, z - 0.5f, z + 0.5f).scaled({1, 0.7f, 1}).moved({0, kCryptCeiling - 2.45f, 0}));
        if (z > 16 && z != 28)
            tombs.add(block({{-1.2f, 0, -0.5f}, {1.2f, 0.9f, 0.5f}})
                          .add(Box{{-1.3f, 0.9f, -0.6f}, {1.3f, 1.1f, 0.6f}})
                          .moved({-6.8f, kCryptFloor, z - 3}));
    }
    tombs.add(
        block({{-0.7f, 0, -1.4f}, {0.7f, 0.9f, 1.4f}})
            .add(prism({{-0.82f, 0.9f}, {0.82f, 0.9f}, {0.82f, 1.05f}, {0, 1.3f}, {-0.82f, 1.05f}}, -1.52f, 1.52f))
            .moved({0, kCryptFloor, 25.9f}));
    constexpr int kSteps = 24;
    for (int i = 0; i < kSteps; ++i)
        masonry.add(
            Box{{kStairwell.min.x, kCryptFloor, kStairwell.min.z + 0.4f * float(i)},
                {kHalfWidth, kCryptFloor * float(i + 1) / (kSteps + 1), kStairwell.min.z + 0.4f * float(i + 1)}});
    out.part("crypt piers and stair", masonry, stones.ashlar);
    out.part("tombs", tombs, stones.rock);

    Shape bars;
    for (int i = 1; i < 8; ++i) {
        const float at = 3.0f * float(i) / 8;
        bars.add(Box{{kGrate.min.x + at - 0.04f, -0.08f, kGrate.min.z}, {kGrate.min.x + at + 0.04f, 0, kGrate.max.z}});
        bars.add(
            Box{{kGrate.min.x, -0.16f, kGrate.min.z + at - 0.04f}, {kGrate.max.x, -0.08f, kGrate.min.z + at + 0.04f}});
    }
    out.part("grate", bars, out.material({"bronze", {0.3f, 0.24f, 0.13f}, 0.55f, 1}));
    out.area("crypt", room, R"({"cellSize": 0.75})");
    out.portal("stairwell", kStairwell);
    out.portal("grate", kGrate);
}

/// A slab of stone in the outer mouth of the passage. It sinks into the floor as the tour passes, and later rises
/// again.
void addCryptDoor(GltfWriter& out, const Stones& stones) {
    const Box slab{kPassage.min + vec3{0.3f, 0, 0}, {kPassage.min.x + 0.7f, kPassage.max.y, kPassage.max.z}};
    const vec4 sunk{0, -0.02f - slab.size().y, 0, 0};
    out.animate(out.part("crypt door slab", block(slab), stones.rock), "translation",
                {0, 41, 44.5f, 54, 57, kLoopSeconds}, {vec4{0}, vec4{0}, sunk, sunk, vec4{0}, vec4{0}});
    out.area("crypt", {{slab.max.x, kPassage.min.y, kPassage.min.z}, kPassage.max}, R"({"cellSize": 0.75})");
    out.portal("crypt door", {slab.min - vec3{0.3f, 0, 0}, slab.max});
}

void addTorches(GltfWriter& out) {
    constexpr float kCandelas = 90;
    constexpr vec3 kFire{1, 0.46f, 0.16f};
    const int iron = out.material({"iron", vec3{0.12f}, 0.6f});
    // A flame is clear, so that the lamp inside it shines out.
    const int fire = out.material(
        {.name = "flame", .color = vec3{0}, .alpha = 0.5f, .more = R"({"emissiveFactor": [0.125, 0.04, 0.005]})"});
    const Shape sconce = lathe({{0.02f, -0.62f}, {0.03f, -0.3f}, {0.075f, -0.22f}, {0.07f, -0.19f}}, 8)
                             .add(Box{{0, -0.5f, -0.015f}, {0.42f, -0.46f, 0.015f}});
    const Shape flame = lathe({{0.04f, -0.19f}, {0.085f, -0.1f}, {0.06f, 0.02f}, {0.005f, 0.2f}}, 8);
    for (const vec2 pier : {vec2{4, 22}, {-4, 16}, {-4, 28}}) {
        const float side = glm::sign(pier.x);
        const vec3 at{pier.x - 1.12f * side, kCryptFloor + 2.1f, pier.y};
        out.part("sconce", sconce.turned(side > 0 ? 0 : kPi).moved(at), iron);
        out.part("flame", flame.moved(at), fire);
        out.lamp("torch", {at}, kCandelas, kFire);
    }
}

void addTower(GltfWriter& out, const Stones& stones) {
    Shape tower;
    float y = kHeight + kWall;
    for (const vec2 tier : {vec2{9, 7}, {7, 9}, {5, 10}, {3.2f, 8}}) {
        const float half = tier.x;
        tower.add(lathe({{half * 1.414f, y},
                         {half * 1.3f, y + tier.y - 1},
                         {half * 1.45f, y + tier.y - 0.6f},
                         {half * 1.45f, y + tier.y}},
                        4, false));
        for (int corner = 0; corner < 4; ++corner)
            tower.add(lathe({{0.9f, 0}, {0.7f, 2.4f}, {0.9f, 2.6f}, {0.05f, 5}}, 4, false)
                          .moved(vec3{half * 0.9f, y + tier.y, half * 0.9f})
                          .turned(kPi / 2 * float(corner)));
        y += tier.y;
    }
    out.part("tower", tower.add(lathe({{2.6f, y}, {1.6f, y + 4}, {0.05f, y + 15}}, 8, false)).moved({0, 0, 12}),
             stones.ashlar);

    Shape buttresses;
    const Shape buttress =
        prism({{0, 0}, {2.8f, 0}, {2.4f, 7}, {1.2f, 10}, {0, kHeight}}, -0.7f, 0.7f).moved({kHalfWidth + kWall, 0, 0});
    for (int i = 0; i < 6; ++i)
        for (const float turn : {0.0f, kPi}) buttresses.add(buttress.turned(turn).moved({0, 0, 4 + kBay * float(i)}));
    out.part("buttresses", buttresses, stones.ashlar);
    Shape obelisks;
    for (const float x : {-5.0f, 5.0f}) obelisks.add(pillar(0.6f, x < 0 ? 8 : 5.5f).moved({x, 0, -10}));
    out.part("terrace pillars", obelisks, stones.rock);
}

void addBridge(GltfWriter& out, const Stones& stones) {
    constexpr int kArches = 6;
    constexpr float kStart = -12;
    constexpr float kPitch = (kStart - kBridgeEnd) / kArches;
    Shape masonry;
    for (int i = 0; i <= kArches; ++i) {
        const float z = kStart - kPitch * float(i);
        if (i > 0)
            masonry.add(
                lathe({{3.6f, -62}, {2.3f, -8.4f}, {2.7f, -8}, {2.7f, -7.4f}, {2.1f, -7.4f}, {2.1f, -0.6f}}, 4, false)
                    .scaled({1.7f, 1, 1})
                    .moved({0, 0, z}));
        if (i == kArches) break;
        masonry.add(spandrel(kPitch - 2.8f, 6.8f, -2.2f, 2.2f).turned(kPi / 2).moved({0, -7.4f, z - kPitch / 2}));
        for (const float x : {-2.5f, 2.5f}) {
            masonry.add(
                lathe({{0.5f, 0}, {0.42f, 1.5f}, {0.55f, 1.6f}, {0.05f, 2.3f}}, 4, false).moved({x, 0, z - kPitch}));
            for (int stone = 0; stone < 5; ++stone) {  // a parapet, with the gaps that age has left
                const float from = z - 0.6f - 2.3f * float(stone);
                if (const float age = noise({from, x}, 4); age > 0.3f)
                    masonry.add(Box{{x - 0.2f, 0, from - 2.25f}, {x + 0.2f, 0.3f + 0.6f * age, from}});
            }
        }
    }
    out.part("bridge", masonry, stones.ashlar);
    out.part("bridge deck", block({{-2.9f, -0.6f, kBridgeEnd - 4}, {2.9f, 0, kStart}}), stones.paving);
}

}  // namespace

void addBuilding(GltfWriter& out, const Stones& stones) {
    addHall(out, stones);
    addCrypt(out, stones);
    addCryptDoor(out, stones);
    addTorches(out);
    addTower(out, stones);
    addBridge(out, stones);
}

}  // namespace lt::demos::shrine
