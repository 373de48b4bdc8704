#include "assets/shrine/parts.h"
#include "base/random.h"

namespace lt::demos::shrine {
namespace {

using glm::smoothstep;

/// Turns a slope into ledges.
float terraced(float height, float step) {
    const float level = height / step;
    return glm::mix(height, step * (std::floor(level) + smoothstep(0.25f, 0.75f, glm::fract(level))), 0.75f);
}

float heightAt(vec2 at) {
    const float rough = roughNoise(at / 45.0f, 1, 5) - 0.5f;
    const float river = -50 + 16 * std::sin(at.x / 70) * smoothstep(10.0f, 60.0f, std::abs(at.x));
    const float across = at.y - river;
    const float trodden = 1 - smoothstep(45.0f, 90.0f, distance(at, vec2{0, -115}));
    const float built = 1 - smoothstep(25.0f, 70.0f, distance(at, vec2{0, 14}));
    const float ground =
        glm::mix(kPodiumFoot, -0.06f, smoothstep(10.0f, -10.0f, across)) + 14 * rough * (1 - std::max(trodden, built));

    const float wild = smoothstep(4.0f, 25.0f, std::abs(at.x));
    const float depth = 1 - smoothstep(12.0f, 35.0f, std::abs(across) + 20 * rough * wild);
    const float remote =
        smoothstep(135.0f, 250.0f, distance(at, vec2{0, -70}) + 110 * (roughNoise(at / 90.0f, 7, 3) - 0.5f));
    const float mesa = smoothstep(0.42f, 0.56f, roughNoise(at / 95.0f, 21, 4)) * smoothstep(0.0f, 0.3f, remote);
    const float mountains =
        (45 * mesa + remote * remote * (25 + 70 * rough)) * smoothstep(30.0f, 90.0f, std::abs(across));
    return ground + terraced(mountains, 13) - terraced(55 * depth, 11);
}

/// The grid is finest round the bridge.
vec3 gridPoint(ivec2 index, int side) {
    const vec2 t = vec2{index} / float(side) * 2.0f - 1.0f;
    const vec2 at = vec2{0, -60} + 130.0f * t + 190.0f * t * t * t;
    return {at.x, heightAt(at), at.y};
}

Vertex groundVertex(ivec2 index, int side) {
    const vec3 point = gridPoint(index, side);
    const vec3 normal = normalize(cross(gridPoint(index + ivec2{0, 1}, side) - gridPoint(index - ivec2{0, 1}, side),
                                        gridPoint(index + ivec2{1, 0}, side) - gridPoint(index - ivec2{1, 0}, side)));
    const vec2 at{point.x, point.z};
    const vec3 grass =
        mix(vec3{0.09f, 0.15f, 0.04f}, vec3{0.3f, 0.28f, 0.11f}, smoothstep(0.3f, 0.7f, roughNoise(at / 22.0f, 9, 4)));
    const vec3 strata = mix(vec3{0.1f, 0.085f, 0.075f}, vec3{0.38f, 0.29f, 0.2f},
                            smoothstep(0.25f, 0.75f, roughNoise({point.y / 6, (at.x + at.y) / 150}, 13, 3)));
    // Hollows are damp and dark, and ridges are bleached, which shows the land's shape beyond the reach of the cells.
    float around = 0;
    for (const vec2 aside : {vec2{9, 0}, {-9, 0}, {0, 9}, {0, -9}}) around += heightAt(at + aside) / 4;
    const float bleach = glm::mix(0.45f, 1.35f, smoothstep(-5.0f, 4.0f, point.y - around));
    return {point, normal, {}, {mix(strata, grass, smoothstep(0.68f, 0.88f, normal.y)) * bleach, 1}};
}

Shape boulder(Random& random, float size) {
    Shape rock = lathe({{0.7f, -0.4f}, {1, 0.1f}, {0.85f, 0.55f}, {0.35f, 0.85f}}, 6, false);
    const vec3 stretch{random.between(0.7f, 1.4f), random.between(0.6f, 1.3f), random.between(0.7f, 1.2f)};
    const float lean = random.between(-0.4f, 0.4f);
    return rock.scaled(stretch * size).turned(lean, {1, 0, 0}).turned(random.between(0, 6));
}

}  // namespace

void addLandscape(GltfWriter& out, const Stones& stones) {
    constexpr int kSide = 168;
    std::vector<Vertex> grid;
    for (int z = 0; z <= kSide; ++z)
        for (int x = 0; x <= kSide; ++x) grid.push_back(groundVertex({x, z}, kSide));
    Shape ground;
    for (int z = 0; z < kSide; ++z)
        for (int x = 0; x < kSide; ++x)
            for (const int corner : {0, kSide + 1, 1, 1, kSide + 1, kSide + 2})
                ground.vertices.push_back(grid[z * (kSide + 1) + x + corner]);
    out.part("ground", ground,
             out.material(textured(out, {.name = "ground", .mapMetres = 17},
                                   mottled(vec3{0.55f}, vec3{0.95f}, 12, 0.035f), 512)));

    Random random{8};
    Shape rocks;
    for (int i = 0; i < 170; ++i) {
        const vec2 at{random.between(-130, 130), random.between(-210, 60)};
        const bool inTheWay = distance(at, vec2{0, -120}) < 42 || (std::abs(at.x) < 20 && at.y > -100);
        const bool onACliff = std::abs(heightAt(at + 2.0f) - heightAt(at - 2.0f)) > 1.5f;
        if (!inTheWay && !onACliff)
            rocks.add(boulder(random, 0.7f + 3.5f * std::pow(random.unit(), 3.0f)).moved({at.x, heightAt(at), at.y}));
    }
    for (int i = 0; i < 11; ++i) {  // a ring of standing stones round the giant's walk
        const float angle = 2 * kPi * (float(i) + 1) / 12;
        const vec2 at = vec2{0, -125} + 44.0f * vec2{std::sin(angle), std::cos(angle)} * vec2{1.1f, 0.95f};
        rocks.add(boulder(random, 1.5f).scaled({1, random.between(3, 6), 1}).moved({at.x, heightAt(at) + 0.5f, at.y}));
    }
    out.part("boulders", rocks, stones.rock);
}

}  // namespace lt::demos::shrine
