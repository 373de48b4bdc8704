// The sweep's lists, the baker's manners, and the .lsao file.
#include <fmt/format.h>
#include "bake/cells/cell_plan.h"
#include "bake/schedule.h"
#include "bake/sweep/list_builder.h"
#include "base/error.h"
#include "base/files.h"
#include "base/gl/context.h"
#include "lsao/bake_file.h"
#include "scene/scene_hash.h"
#include "tests/support/support.h"
#include "tests/support/system.h"

namespace lt::test {
namespace {

GltfWriter roomWithWindow() {
    const Box air{{0, 0, 0}, {3, 3, 3}};
    const Box window{{-0.2f, 1, 1}, {0, 2, 2}};
    GltfWriter scene;
    scene.part("walls", shell(air, 0.2f, {window}), -1);
    scene.area("room", air);
    scene.portal("window", window);
    return scene;
}

}  // namespace

TEST_CASE("a list holds markers with their entries and its portals together") {
    needOpenGl();
    const Level level = open(roomWithWindow());
    const BakeSettings settings;
    const CellPlan plan = planCells(level, Tracer{level}, settings);
    BakeMemory memory;
    const GpuFacets facets{level, {0.25f}, true};
    ListBuilder lists{facets, level.bounds.grown(1), settings, memory};
    ListTile tile{};
    lists.build(lists.tilesFor({{normalize(vec3{1, 0.01f, 0.02f})}}, level.bounds, 0.25f), GpuLayout{*plan.layout},
                gl::Buffer{"no light", 4 * cellWordCount(plan.sites.size())}, false,
                [&](const std::vector<ListTile>& batch) { tile = batch[0]; });
    const vec4 through{vec3{0, 1.5f, 1.5f} - vec3{level.scene->origin}, 1};
    const std::vector<ListNode> list =
        lists.readList(tile, ivec2{round(vec2{dot(tile.toX, through), dot(tile.toY, through)})});

    REQUIRE(list.size() == 4);  // the portal's two faces, then the far wall's two
    for (const ListNode& portal : {list[0], list[1]}) {
        CHECK((portal.first & kBrightnessMask) == kPortalEntry);
        CHECK((portal.second == 1u || portal.second == 1u << 16));
    }
    const auto [inner, outer] =
        std::minmax(list[2], list[3], [](const ListNode& a, const ListNode& b) { return a.second < b.second; });
    CHECK(inner.first == (1u << kDepthShift | kVisAreaMarker));
    CHECK(outer.first == kVisAreaMarker);
    CHECK((inner.second & kFacesBack) != (outer.second & kFacesBack));
    CHECK_THAT(double((outer.second >> kDepthShift) - (inner.second >> kDepthShift)) / length(vec3{tile.toDepth}),
               within(0.2, 0.002));
}

TEST_CASE("rays that are lit again give the light that tracing them gives") {
    GltfWriter scene = roomWithWindow();
    scene.part("ramp", block({{1, 0, 1}, {2, 0.2f, 2}}).turned(0.5f, normalize(vec3{1, 2, 3})), -1);
    const Level level = open(scene);
    const Tracer tracer{level};
    const BakeSettings settings = quick();
    const CellPlan plan = planCells(level, tracer, settings);
    std::vector<uint> cells = cellsWorthLines(plan);
    std::erase_if(cells, [&](uint cell) { return plan.sites[cell].area == 0; });

    // Both generators are given the same lines in turn, and only one may take its passes as rough.
    constexpr uint kLines = 32;
    const auto bounce = [&](bool isRough) {
        const std::unique_ptr<Generator> generator = makeTraceGenerator({level, tracer, plan, settings});
        std::vector<glm::dvec2> passes;  // the room's light, and the rays so far
        for (uint pass = 1; pass <= 3 * kDistinctRoughPasses; ++pass) {
            const std::vector<Line> lines = spreadLines((pass - 1) % kDistinctRoughPasses * kLines, kLines, 1);
            double light = 0;
            for (const CellReport& report : generator->run({pass, cells, lines, 0, isRough}, [](float) {}))
                light += report.mean * report.air;
            generator->feedBack(pass);
            passes.emplace_back(light, generator->rays());
        }
        return passes;
    };
    const std::vector<glm::dvec2> cached = bounce(true);
    const std::vector<glm::dvec2> traced = bounce(false);
    for (size_t i = 0; i < cached.size(); ++i)  // the cache has its cosines in 8 bits
        CHECK(std::abs(cached[i].x / traced[i].x - 1) < 0.005);
    CHECK(cached[kDistinctRoughPasses].x > 1.3 * cached[0].x);  // the same rays, now with bounced light
    CHECK(cached.back().y == cached[kDistinctRoughPasses - 1].y);
    CHECK(traced.back().y == 3 * cached.back().y);
}

TEST_CASE("a limit on an area's cells coarsens only large areas and leaks nothing") {
    const Box hall{{0, 0, 0}, {30, 10, 30}};
    const Box closet{{31, 0, 0}, {33, 2, 2}};
    GltfWriter scene;
    scene.part("hall", shell(hall, 0.2f), -1);
    scene.part("closet", shell(closet, 0.2f), -1);
    scene.area("hall", hall);
    scene.area("closet", closet);
    const Level level = open(scene);
    BakeSettings settings = quick();
    const uint unlimited = planCells(level, Tracer{level}, settings).layout->cellCount;
    settings.maxAreaCells = 1000;
    const Bake bake = bakeOf(level, settings);
    const auto local = [&](dvec3 point) { return vec3{point - level.scene->origin}; };
    const auto sizeAt = [&](dvec3 point) {
        return bake.layout->grids[size_t(level.areas->placeAt(local(point)).area)].cellSize;
    };
    CHECK(bake.layout->cellCount < unlimited / 10);
    CHECK(sizeAt({32, 1, 1}) == settings.cellSize);
    CHECK(sizeAt({15, 5, 15}) > 2);  // 9,000 cubic metres in 1,000 cells
    const auto ambientOnFloor = [&](const Bake& baked, dvec3 point) {
        return baked.sampler().ambient(baked.areas->placeBefore(local(point), kUp), local(point), kUp);
    };
    CHECK(ambientOnFloor(bake, {0.1, 0, 15}) == 0);
    settings.visAreas = false;  // the control
    CHECK(ambientOnFloor(bakeOf(level, settings), {0.1, 0, 15}) > 0.01f);
}

TEST_CASE("a bake is the same twice and with less memory", "[slow]") {
    const Level level = open(roomWithWindow());
    BakeSettings settings = quick(GENERATE(GeneratorKind::Trace, GeneratorKind::Sweep));
    settings.lines = 256;
    const Bake first = bakeOf(level, settings);
    CHECK((encodeBake(bakeOf(level, settings)) == encodeBake(first)));
    settings.memoryBudget = 1;
    CHECK((bakeOf(level, settings).cellWords == first.cellWords));
    settings.seed = 2;
    CHECK((bakeOf(level, settings).cellWords != first.cellWords));  // the control
}

TEST_CASE("a list longer than a driver's loops is walked whole or refused", "[slow]") {
    const auto skyOverStack = [](int leaves, int memoryBudget) {
        Shape stack;
        for (int i = 0; i < leaves; ++i) {
            const float y = 2.0f * float(i) / float(leaves);
            stack.add(sheet({{0, y, 0}, {4, y, 4}}, 1));
        }
        GltfWriter scene;
        scene.part("stack", stack, scene.material({.doubleSided = true}));
        const BakeSettings settings{
            .generator = GeneratorKind::Sweep, .cellSize = 2, .bounces = 0, .lines = 128, .memoryBudget = memoryBudget};
        return bakeOf(open(scene), settings).read({2, 5, 2}, kUp).ambient;
    };
    const float whole = skyOverStack(2000, 512);
    // The sky is open there, but the coarse cells are 8 m high and reach down into the stack, which takes a tenth.
    constexpr float kOpenSky = 0.88f;
    CHECK(whole > kOpenSky);
    CHECK(skyOverStack(2000, 1) == whole);  // with so little memory that lists overflow
    // A GPU learns of an overflow only some batches later.
    setVariable("LIGHTTIGHT_GPU_PATHS", "1");
    const std::array unchecked{skyOverStack(300, 512), skyOverStack(300, 1)};
    setVariable("LIGHTTIGHT_GPU_PATHS", "");
    CHECK(unchecked[0] == unchecked[1]);
    CHECK(std::abs(unchecked[0] - skyOverStack(300, 512)) < 0.02f);  // its lanes add in another order
    // llvmpipe ends a shader's loops after 65,535 rounds, and these lists have up to 80,000 nodes.
    if (gl::isSoftwareRenderer())
        CHECK_THROWS_WITH(skyOverStack(40'000, 512),
                          "a line meets more surfaces than this OpenGL driver will walk; set bake.generator=trace");
    else
        CHECK(skyOverStack(40'000, 512) > kOpenSky);
}

TEST_CASE("the paths that only a GPU takes give the same light and picture") {
    needShell();
    const std::string scene = save(roomWithWindow()).string();
    const auto render = [&](const char* environment) {
        const std::filesystem::path output = scratch("room.exr");
        REQUIRE(run(fmt::format(
                        "render {} -o {} --size 48x32 --eye 2.5,1.5,2.5 --target 0,0,0 --set bake.generator=sweep "
                        "--set bake.cellSize=1 --set bake.lines=128 --set bake.bounces=1 --set render.shadowSize=256",
                        scene, output.string()),
                    environment)
                    .status == 0);
        return readExr(output).channels;
    };
    const std::vector<float> usual = render("");
    const std::vector<float> forced = render("LIGHTTIGHT_GPU_PATHS=1");
    CHECK(std::ranges::count_if(usual, [](float value) { return value > 0.001f && value < 1; }) > 1000);
    // Lanes add the same lines in another order, which can move a cell by one code.
    CHECK(std::ranges::equal(usual, forced, [](float a, float b) { return std::abs(a - b) <= 0.05f * a + 1e-6f; }));
}

TEST_CASE("a bake reports rising progress and can be cancelled") {
    const Level level = open(roomWithWindow());
    const BakeSettings settings = quick(GENERATE(GeneratorKind::Trace, GeneratorKind::Sweep));
    needOpenGl();
    std::vector<float> fractions;
    int snapshots = 0;
    const Progress progress = [&](std::string_view, float fraction) { return fractions.emplace_back(fraction) < 0.4f; };
    CHECK_THROWS_AS(bakeLevel(level, Tracer{level}, settings, {progress, [&](const Bake&) { ++snapshots; }}),
                    Cancelled);
    CHECK(std::ranges::is_sorted(fractions));
    CHECK(snapshots > 0);
}

TEST_CASE("a bake's file reads as the bake did and refuses any damage") {
    const Level level = open(roomWithWindow());
    const Bake bake = bakeOf(level, quick(GeneratorKind::Trace, 2));
    const std::string bytes = encodeBake(bake);
    const Bake back = decodeBake(bytes);
    CHECK(back.sceneHash == hashScene(*level.scene));
    CHECK(has(back.settings, R"("bake.cellSize":2)"));
    for (int i = -10; i < 40; ++i) {
        const dvec3 point{0.1 * i, 1.5, 1.5};
        CHECK(back.read(point, kUp).ambient == bake.read(point, kUp).ambient);
        CHECK(back.areas->name(back.read(point, kUp).area) == (i < -2 || i > 32 ? "exterior"
                                                               : i >= 0 && i <= 30
                                                                   ? "room"
                                                                   : bake.areas->name(bake.read(point, kUp).area)));
    }
    size_t refused = 0;
    for (size_t i = 0; i < bytes.size(); ++i) {
        std::string flipped = bytes;
        flipped[i] = char(flipped[i] ^ 16);
        for (const std::string& damaged : {bytes.substr(0, i), flipped}) {
            try {
                decodeBake(damaged);
            } catch (const BakeFileError&) {
                ++refused;
            }
        }
    }
    CHECK(refused == 2 * bytes.size());
}

// The file is the case through-windows at 2 m. It is never made again: every later release must read it so.
TEST_CASE("a bake of format version 1 opens") {
    const Bake bake = decodeBake(readFile(LIGHTTIGHT_SOURCE "/tests/fixtures/version-1.lsao"));
    const Bake::Reading floor = bake.read({2, 0, 2}, kUp);
    CHECK(bake.areas->name(floor.area) == "room_0_0");
    CHECK_THAT(floor.ambient, within(0.0820954, 1e-6));
    CHECK_THAT(bake.read({2, 3.05, 2}, kUp).ambient, within(0.949584, 1e-5));
    CHECK(bake.areas->portals().size() == 2);
}

// The same case. The value is what the release that wrote it read there.
TEST_CASE("a bake of format version 2 opens") {
    const Bake bake = decodeBake(readFile(fixture("version-2.lsao")));
    CHECK(bake.areas->name(bake.read({2, 0, 2}, kUp).area) == "room_0_0");
    CHECK_THAT(bake.read({2, 0, 2}, kUp).ambient, within(0.0724895, 1e-6));
    CHECK(bake.layers[kLsaoSunLayer] != nullptr);
}

}  // namespace lt::test
