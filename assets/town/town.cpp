#include "assets/town/town.h"

#include "assets/town/building.h"

namespace lt::town {
namespace {

using namespace kit;

constexpr int kFullColumns = 45;
constexpr float kLot = 22.25f;

float groundAt(vec2 point, uint seed) {
    return 14 * noise(point / 190.0f + 50.0f, seed) + 2 * noise(point / 47.0f + 50.0f, seed + 1);
}

/// Points round a square of half size 1, anticlockwise from above.
constexpr int kRound = 16;
vec2 roundSquare(int i) {
    const float along = float(i % 4) / 2 - 1;
    return std::array{vec2{along, 1}, vec2{1, -along}, vec2{-along, -1}, vec2{-1, along}}[i % kRound / 4];
}

/// From the lot's edge to just inside the slab of the ground floor, so that none of it crosses the cellar.
Shape groundRound(vec2 centre, const dmat4& worldFromBuilding, vec2 halfSize, uint seed) {
    constexpr int kRings = 3;
    const auto at = [&](int ring, int i) {
        const vec2 edge = centre + roundSquare(i) * (kLot / 2);
        const vec2 foot = roundSquare(i) * (halfSize - 0.07f);
        const vec3 inner = worldFromBuilding * dvec4{foot.x, -0.1f, foot.y, 1};
        const vec3 outer{edge.x, groundAt(edge, seed), edge.y};
        const float out = float(ring) / kRings;
        return ring == kRings ? outer : mix(inner, outer, vec3{out, glm::smoothstep(0.0f, 1.0f, out), out});
    };
    Shape ground;
    for (int ring = 0; ring < kRings; ++ring)
        for (int i = 0; i < kRound; ++i)
            ground.add(Triangle{{at(ring, i), at(ring + 1, i), at(ring + 1, i + 1)}})
                .add(Triangle{{at(ring, i), at(ring + 1, i + 1), at(ring, i + 1)}});
    return ground;
}

std::vector<std::optional<FindingKind>> scatterFaults(size_t buildings, const Plan& plan) {
    constexpr size_t kKinds = houses::kFaultKinds.size() - 1;  // all but thin walls
    std::vector<std::optional<FindingKind>> faults(buildings);
    for (size_t i = 0; i < std::min(plan.faults, buildings); ++i) faults[i] = houses::kFaultKinds[i % kKinds];
    Random random{plan.seed};
    for (size_t i = buildings; i > 1; --i) std::swap(faults[i - 1], faults[random.bits() % i]);
    return faults;
}

}  // namespace

Town build(const Plan& plan) {
    const double wanted = plan.fraction * kFullColumns * kFullColumns;
    const int columns = std::max(int(std::ceil(std::sqrt(wanted))), 1);
    const int rows = std::max(int(std::lround(wanted / columns)), 1);
    Town town{.buildings = size_t(columns) * rows};
    GltfWriter& scene = town.scene;
    const auto plaster = [&](vec3 color) { return scene.material({"plaster", color}); };
    const Palette palette{{plaster({0.7f, 0.66f, 0.58f}), plaster({0.68f, 0.54f, 0.36f}), plaster({0.6f, 0.44f, 0.38f}),
                           plaster({0.5f, 0.56f, 0.58f})},
                          scene.material({"wood", {0.36f, 0.23f, 0.13f}}),
                          scene.material({"tiles", {0.42f, 0.2f, 0.13f}}),
                          scene.material({"stone", {0.42f, 0.4f, 0.37f}})};
    const int grass = scene.material({"grass", {0.2f, 0.27f, 0.11f}});
    const int leaves = scene.material({"leaves", {0.07f, 0.16f, 0.06f}});
    const auto onGround = [&](vec2 point, float above) {
        return vec3{point.x, groundAt(point, plan.seed) + above, point.y};
    };

    // Down a street from near the town's edge, with nearly all of it ahead.
    const vec2 street{0.3f * kLot, kLot * std::floor(float(rows) / 2)};
    scene.camera("street", onGround(street, 1.7f), onGround(street + vec2{40, 4}, 3), 1);

    const auto faults = scatterFaults(town.buildings, plan);
    for (size_t i = 0; i < town.buildings; ++i) {
        Random random{plan.seed, uint(i) + 1};
        const vec2 centre = (vec2{i % columns, i / columns} + 0.5f) * kLot;
        const Lot lot{"house " + std::to_string(i + 1),
                      {random.between(4.4f, 5.4f), random.between(3.2f, 4.2f)},
                      faults[i],
                      plan.hasDoors};
        const Transform placement{onGround(centre, 0.3f),
                                  glm::angleAxis(double(random.between(-0.4f, 0.4f)), dvec3{0, 1, 0})};

        scene.setRoot({});
        scene.part(lot.name + " ground", groundRound(centre, placement.matrix(), lot.halfSize, plan.seed), grass);
        const vec3 foot = onGround(centre + vec2{random.between(-6, 6), 8.6f}, -0.6f);
        const int tree =
            scene.part(lot.name + " tree", lathe({{0.18f, 0}, {0.13f, 2.2f}}, 6).moved(foot), palette.wood);
        scene.draw(tree, lathe({{0.5f, 2.2f}, {1.3f, 3}, {1.2f, 4.2f}, {0.7f, 5.6f}, {0.1f, 6.8f}}, 10).moved(foot),
                   leaves);

        scene.setRoot(placement);
        const Box fault = addBuilding(scene, palette, lot, random);
        if (!lot.fault) continue;
        Box& bounds = town.faults.emplace_back(houses::Fault{*lot.fault}).bounds;
        for (int corner = 0; corner < 8; ++corner)
            bounds.add(vec3{placement.matrix() * dvec4{fault.corner(corner), 1}});
    }
    return town;
}

Score score(const std::vector<houses::Fault>& faults, const std::vector<Finding>& findings, dvec3 origin) {
    const auto found = size_t(std::ranges::count_if(faults, [&](const houses::Fault& fault) {
        return std::ranges::any_of(findings, [&](const Finding& f) {
            return f.isError && f.kind == fault.kind &&
                   fault.bounds.grown(0.3f).contains(vec3{dvec3{f.position} + origin});
        });
    }));
    return {found, size_t(std::ranges::count_if(findings, &Finding::isError)) - found};
}

}  // namespace lt::town
