// What saves the sweep work: directions of a room's own, and buffers that outlast an edit.
#include <numeric>
#include <ranges>

#include "bake/gpu/gpu_facets.h"
#include "bake/schedule.h"
#include "bake/sweep/own_directions.h"
#include "tests/support/session.h"

namespace lt::test {
namespace {

using glm::dvec2;

/// With a small window at one end.
Level corridor() {
    const Box air{{0, 0, 0}, {12, 2.5f, 2}};
    const Box window{{-0.2f, 1, 0.6f}, {0, 1.8f, 1.4f}};
    GltfWriter scene;
    scene.part("walls", shell(air, 0.2f, {window}), -1);
    scene.area("corridor", air);
    scene.portal("window", window);
    return open(scene);
}

std::vector<uint> cellsOfRooms(const CellPlan& plan, const std::function<bool(vec3)>& isWanted) {
    std::vector<uint> cells = cellsWorthLines(plan);
    std::erase_if(cells, [&](uint cell) { return plan.sites[cell].area == 0 || !isWanted(plan.sites[cell].centre); });
    return cells;
}

}  // namespace

TEST_CASE("lines in a room's own directions have weights that make them even again") {
    const Level level = corridor();
    const CellPlan plan = planCells(level, Tracer{level}, {.cellSize = 1});
    const OwnDirections directions{Aims{*level.areas}, plan, cellsOfRooms(plan, [](vec3) { return true; })};
    const std::vector<Line> lines = directions.applyTo(spreadLines(0, 4096, 1));
    // Over half a sphere, the mean of each squared coordinate is a third.
    vec3 weighted{0};
    vec3 plain{0};
    for (const Line& line : lines) {
        weighted += line.weight * line.direction * line.direction / float(lines.size());
        plain += line.direction * line.direction / float(lines.size());
    }
    for (int axis = 0; axis < 3; ++axis) CHECK_THAT(weighted[axis], withinFraction(1.0 / 3, 0.02));
    CHECK(plain.x > 0.45f);  // the control: they do lie along the corridor
}

TEST_CASE("a dark room needs fewer lines in its own directions for the same light") {
    constexpr uint kPasses = 160;
    needOpenGl();
    const Level level = corridor();
    const Tracer tracer{level};
    const BakeSettings settings{.cellSize = 1};
    const CellPlan plan = planCells(level, tracer, settings);
    const std::vector<uint> cells = cellsOfRooms(plan, [](vec3 centre) { return centre.x > -3; });
    BakeMemory memory;
    const auto generator = makeSweepGenerator({level, tracer, plan, settings}, memory);

    // The mean of the cells' light, and how much a cell's varies from pass to pass. A rough pass has even directions.
    const auto measure = [&](bool isRough) {
        std::vector<dvec2> sums(cells.size());
        for (uint pass = 1; pass <= kPasses; ++pass) {
            const auto reports = generator->run({pass, cells, spreadLines(0, 512, pass), 0, isRough}, [](float) {});
            for (size_t i = 0; i < cells.size(); ++i)
                sums[i] += dvec2{1, reports[i].mean} * double(reports[i].mean) / double(kPasses);
        }
        dvec2 all{0};
        for (const dvec2 sum : sums) all += dvec2{sum.x, sum.y - sum.x * sum.x};
        return all;
    };
    const dvec2 even = measure(true);
    const dvec2 own = measure(false);
    INFO("light " << even.x << " and " << own.x << ", variance " << even.y << " and " << own.y);
    CHECK_THAT(own.x, withinFraction(even.x, 0.1));
    CHECK(own.y < even.y / 3);
}

TEST_CASE("a few cells of a large level get the same light alone as among all the others") {
    needOpenGl();
    GltfWriter scene;
    scene.part("crate", block({{0, 0, 0}, {1, 1, 1}}), -1);
    scene.part("roof", block({{-25, 20, -25}, {25, 21, 25}}), -1);
    const Level level = open(scene);
    const Tracer tracer{level};
    const BakeSettings settings{.cellSize = 2, .belowHorizon = 0};
    const CellPlan plan = planCells(level, tracer, settings);
    BakeMemory memory;
    const auto generator = makeSweepGenerator({level, tracer, plan, settings}, memory);

    const auto isByCrate = [&](uint cell) { return length(plan.sites[cell].centre + vec3{level.scene->origin}) < 3; };
    const auto lightByCrate = [&](const std::vector<uint>& cells) {
        const auto reports = generator->run({1, cells, spreadLines(0, 128, 1), 0, true}, [](float) {});
        dvec2 sum{0};
        for (size_t i = 0; i < cells.size(); ++i)
            if (isByCrate(cells[i])) sum += dvec2{reports[i].mean, 1} * double{reports[i].air};
        return sum.x / sum.y;
    };
    std::vector<uint> cells = cellsWorthLines(plan);
    const double amongAll = lightByCrate(cells);
    std::erase_if(cells, std::not_fn(isByCrate));
    CHECK_THAT(lightByCrate(cells), withinFraction(amongAll, 0.01));
    CHECK(amongAll < 0.35);  // the control: the far roof takes 42% of the sky, which is half of all directions
}

TEST_CASE("the facets that an edit keeps on the GPU are those of a fresh level") {
    needOpenGl();
    const SceneFile file{save(house()), {}};
    const auto whole = std::make_shared<Scene>(file.tagged({}));
    const auto edited = std::make_shared<Scene>(*whole);
    edited->areas.erase(edited->areas.begin() + 1);
    edited->portals.pop_back();
    const Level before = resolveLevel(edited);
    const Level after = resolveLevel(whole, {}, {before.geometry});
    REQUIRE(after.geometry == before.geometry);

    const auto wordsOf = [](const GpuFacets& own) {
        return own.facets.read<uint>((own.surfaceCount + own.portalFaceCount) * sizeof(Facet) / sizeof(uint));
    };
    GpuFacets earlier{before, {0.25f}, true};
    const GLuint buffer = earlier.facets.id();
    const std::vector<uint> old = wordsOf(earlier);
    const GpuFacets kept{after, {0.25f}, true, &earlier};
    CHECK(kept.facets.id() == buffer);
    const std::vector<uint> fresh = wordsOf({after, {0.25f}, true});
    CHECK((wordsOf(kept) == fresh));
    const auto ofSurfaces = std::views::take(kept.surfaceCount * sizeof(Facet) / sizeof(uint));
    CHECK(!std::ranges::equal(old | ofSurfaces, fresh | ofSurfaces));  // the control
}

TEST_CASE("a buffer that is larger than one upload holds what was written") {
    needOpenGl();
    std::vector<uint> words(11'000'001);
    std::iota(words.begin(), words.end(), 0);
    gl::Buffer buffer{"many words", words};
    words[7] = 1;
    buffer.write(&words[7], sizeof(uint), 7 * sizeof(uint));
    CHECK((buffer.read<uint>(words.size()) == words));
}

}  // namespace lt::test
