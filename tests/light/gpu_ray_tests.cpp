// A layer's first light by the GPU's own rays, against Embree's.
#include "bake/bake_memory.h"
#include "bake/color/emitter_generator.h"
#include "bake/color/lit_surfaces.h"
#include "bake/rays/gpu_first_light.h"
#include "bake/schedule.h"
#include "level/lights/direct_light.h"
#include "level/trace/sampling.h"
#include "tests/support/support.h"

namespace lt::test {
namespace {

/// A porch with a red window, a hall behind its door, and a cellar that only a crack with no portal joins to the hall.
GltfWriter porchAndHall() {
    const Box hall{{4.4f, 0, 0}, {8.4f, 3, 4}};
    const Box cellar{{4.4f, 0, 4.4f}, {8.4f, 3, 6.4f}};
    const Box window{{-0.2f, 1, 1}, {0, 2.5f, 3}};
    const Box door{{4, 0, 1}, {4.4f, 2.1f, 3}};
    const Box crack{{5, 0, 4}, {8, 2, 4.4f}};
    GltfWriter scene;
    scene.part(
        "walls",
        shell(kAir, 0.2f, {window, door}).add(shell(hall, 0.2f, {door, crack})).add(shell(cellar, 0.2f, {crack})),
        scene.material({.color = {0.7f, 0.6f, 0.5f}}));
    scene.part(
        "pane", sheet({{-0.1f, 1, 1}, {-0.1f, 2.5f, 3}}, 0),
        scene.material({.color = {0.9f, 0.4f, 0.2f},
                        .more = R"({"extensions": {"KHR_materials_transmission": {"transmissionFactor": 0.7}}})"}));
    scene.part("panel", block({{0.5f, 1, 0}, {2.5f, 2, 0.1f}}),
               scene.material({.more = R"({"emissiveFactor": [0.2, 0.5, 1]})"}));
    scene.part("bulb", block({{2.4f, 1.4f, 1.4f}, {2.6f, 1.6f, 1.6f}}), -1);
    scene.lamp("lamp", {{2.5f, 1.5f, 1.5f}}, kUnitLamp, {1, 0.5f, 0.2f});
    scene.area("porch", kAir);
    scene.area("hall", hall);
    scene.area("cellar", cellar);
    scene.portal("window", window);
    scene.portal("door", door, R"({"door": true})");
    return scene;
}

/// By area and by whether it has passed a door, in the cells' air or on the surfaces that read them.
std::map<std::pair<std::string, bool>, dvec3> totalsOf(const GeneratorInput& input, const CellColors& colors) {
    std::map<std::pair<std::string, bool>, dvec3> totals;
    const AreaMap& map = *input.level.areas;
    const CellSampler cells{*input.plan.layout, {}};
    Random random{1};
    for (int i = 0; i < 20'000; ++i) {
        const vec3 from =
            mix(input.level.bounds.min, input.level.bounds.max, vec3{random.unit(), random.unit(), random.unit()});
        const Hit hit = input.tracer.trace(from, randomDirection(random));
        if (hit.kind != Hit::Kind::Front || hit.place.area == AreaId::Exterior || hit.place.portal != kNoPortal)
            continue;
        const LsaoGrid& grid = cells.lsaoGrids[size_t(hit.place.area)];
        const auto corners = cells.lsaoCornersAt(grid, hit.point, hit.normal);
        const vec3 n = hit.normal * axesOf(grid);
        for (int corner = 0; corner < 8; ++corner) {
            const uint cell = cells.lsaoCornerCell(grid.bricks, corners, corner).x;
            if (cell == kLsaoNoCell) continue;
            for (uint term = input.terms->termStarts[cell]; term < input.terms->termStarts[cell + 1]; ++term)
                for (int axis = 0; axis < 3; ++axis)
                    totals.try_emplace({map.name(hit.place.area), input.terms->termCells[term].doors != uvec2{0}}, 0.0)
                        .first->second += lsaoDecodeColor(colors[6 * term + cells.lsaoFacesOf(n)[axis]]) *
                                          (n[axis] * n[axis] * cells.lsaoCornerWeight(corners, corner));
        }
    }
    return totals;
}

/// Every cell gets a term with the door and one without.
TermPlan bothTerms(const Level& level, const CellPlan& plan) {
    TermPlan terms{.whole = &plan, .plan = {plan.layout}, .doorMasks = {uvec2{0, 4}}};
    terms.portalMasks.resize(level.areas->portals().size(), uvec2{0});
    terms.portalMasks[level.areas->doors()[0]] = terms.doorMasks[0];
    for (uint cell = 0; cell <= plan.sites.size(); ++cell) terms.termStarts.push_back(2 * cell);
    for (uint term = 0; term < 2 * plan.sites.size(); ++term) {
        terms.termCells.push_back({term % 2 == 0 ? terms.doorMasks[0] : uvec2{0}, term / 2 * 2, term / 2 * 2 + 2});
    }
    terms.plan.sites =
        SharedList{tabulate<CellSite>(2 * plan.sites.size(), [&](size_t term) { return plan.sites[term / 2]; })};
    return terms;
}

}  // namespace

TEST_CASE("the GPU finds the first light that Embree finds and tells it apart by doors", "[slow]") {
    needOpenGl();
    const Level level = open(porchAndHall());
    const Tracer tracer{level};
    const BakeSettings settings = quick(GeneratorKind::Sweep, 1);
    const CellPlan plan = planCells(level, tracer, settings);
    const TermPlan terms = bothTerms(level, plan);
    const GeneratorInput input{level, tracer, terms.plan, settings, nullptr, nullptr, &terms};
    BakeMemory memory;

    const auto compare = [&](const CellColors& onGpu, const CellColors& byEmbree, double tolerance) {
        const auto found = totalsOf(input, onGpu);
        const auto expected = totalsOf(input, byEmbree);
        for (const auto& where : {std::pair{"porch", false}, {"hall", true}}) {
            INFO(where.first);
            for (int c = 0; c < 3; ++c) {
                REQUIRE(expected.at(where)[c] > 0);
                CHECK_THAT(found.at(where)[c], withinFraction(expected.at(where)[c], tolerance));
            }
        }
        for (const auto& where : {std::pair{"hall", false}, {"cellar", false}, {"cellar", true}})
            CHECK(found.at(where) == dvec3{0});
    };
    const std::vector<bool> areas(level.areas->names().size(), true);
    const auto compareLamps = [&](const std::vector<PlacedLamp>& lamps, double tolerance) {
        compare(lightSurfacesOnGpu(input, lamps, areas, memory, {}), lightSurfaces(input, lamps, areas, {}), tolerance);
    };
    compareLamps(level.lamps, 0.05);
    // The two may test the sun at other points, and a patch has only about thirty of them.
    compareLamps({{.shape = {.direction = normalize(vec3{1, -0.35f, 0.05f}), .isDirectional = 1}, .color = vec3{1}}},
                 0.2);

    const EmitterTree emitters{findEmitters(level, poseAt(*level.scene, 0))};
    std::vector<uint> cells = cellsWorthLines(terms.plan);
    std::erase_if(cells, [&](uint cell) { return terms.plan.sites[cell].area == 0; });
    const auto emitted = [&](const std::unique_ptr<Generator>& generator) {
        generator->run({1, cells, spreadLines(0, 128, 1), 0}, [](float) {});
        return generator->cellWords(Filter::None);
    };
    compare(emitted(makeGpuEmitterGenerator(input, emitters, memory)), emitted(makeEmitterGenerator(input, emitters)),
            0.1);
}

}  // namespace lt::test
