// The sweep's lists, the baker's manners, and the .lsao file.
#include "bake/cells/cell_plan.h"
#include "bake/sweep/list_builder.h"
#include "base/error.h"
#include "base/files.h"
#include "lsao/bake_file.h"
#include "tests/support.h"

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
    const Tracer tracer{open(roomWithWindow())};
    const BakeSettings settings;
    const CellPlan plan = planCells(tracer, settings);
    ListBuilder lists{tracer.level(), tracer.level().bounds.grown(1), 0.25f, settings};
    std::deque<Tile> queue = lists.tilesFor({{normalize(vec3{1, 0.01f, 0.02f})}}, tracer.level().bounds, 0.25f);
    const Tile tile = lists.build(queue, GpuLayout{*plan.layout},
                                  gl::Buffer{"no light", 4 * cellWordCount(plan.sites.size())}, false)[0];
    const vec4 through{vec3{0, 1.5f, 1.5f} - vec3{tracer.level().scene->origin}, 1};
    const std::vector<Chain> list =
        lists.readList(tile, ivec2{round(vec2{dot(tile.toX, through), dot(tile.toY, through)})});

    REQUIRE(list.size() == 4);  // the portal's two faces, then the far wall's two
    for (const Chain& portal : {list[0], list[1]}) {
        CHECK((portal.first & kBrightnessMask) == kPortalEntry);
        CHECK((portal.second == 1u || portal.second == 1u << 16));
    }
    const auto [inner, outer] =
        std::minmax(list[2], list[3], [](const Chain& a, const Chain& b) { return a.second < b.second; });
    CHECK(inner.first == (1u << kDepthShift | kVisAreaMarker));
    CHECK(outer.first == kVisAreaMarker);
    CHECK((inner.second & kFacesBack) != (outer.second & kFacesBack));
    CHECK_THAT(double((outer.second >> kDepthShift) - (inner.second >> kDepthShift)) / length(vec3{tile.toDepth}),
               within(0.2, 0.002));
}

TEST_CASE("a bake is the same twice and with less memory") {
    const Tracer tracer{open(roomWithWindow())};
    BakeSettings settings = quick(GENERATE(GeneratorKind::Trace, GeneratorKind::Sweep));
    settings.lines = 256;
    const Bake first = bakeOf(tracer, settings);
    CHECK((encodeBake(bakeOf(tracer, settings)) == encodeBake(first)));
    settings.memoryBudget = 1;
    CHECK((bakeOf(tracer, settings).cellWords == first.cellWords));
    settings.seed = 2;
    CHECK((bakeOf(tracer, settings).cellWords != first.cellWords));  // the control
}

TEST_CASE("a list longer than a driver's loops is walked whole or refused") {
    GltfWriter scene;
    Shape leaves;
    for (int i = 0; i < 3000; ++i) leaves.add(sheet({{0, 0.001f * float(i), 0}, {1, 0.001f * float(i), 1}}, 1));
    scene.part("stack", leaves, scene.material({.doubleSided = true}));
    BakeSettings settings = quick(GeneratorKind::Sweep, 1);
    settings.lines = 128;
    settings.bounces = 0;
    settings.memoryBudget = 1;  // so that lists overflow, too
    CHECK(bakeOf(Tracer{open(scene)}, settings).read({0.5, 3, 0.5}, kUp).ambient > 0.7f);
}

TEST_CASE("a bake reports rising progress and can be cancelled") {
    const Tracer tracer{open(roomWithWindow())};
    const BakeSettings settings = quick(GENERATE(GeneratorKind::Trace, GeneratorKind::Sweep));
    needOpenGl();
    std::vector<float> fractions;
    int snapshots = 0;
    const Progress progress = [&](std::string_view, float fraction) { return fractions.emplace_back(fraction) < 0.4f; };
    CHECK_THROWS_AS(bakeLevel(tracer, settings, {progress, [&](const Bake&) { ++snapshots; }}), Cancelled);
    CHECK(std::ranges::is_sorted(fractions));
    CHECK(snapshots > 0);
}

TEST_CASE("a bake's file reads as the bake did and refuses any damage") {
    const Tracer tracer{open(roomWithWindow())};
    const Bake bake = bakeOf(tracer, quick(GeneratorKind::Trace, 2));
    const std::string bytes = encodeBake(bake);
    const Bake back = decodeBake(bytes);
    CHECK(back.sceneHash == hashScene(*tracer.level().scene));
    CHECK(has(back.settings, R"("bake.cellSize":2)"));
    for (int i = -10; i < 40; ++i) {
        const dvec3 point{0.1 * i, 1.5, 1.5};
        CHECK(back.read(point, kUp).ambient == bake.read(point, kUp).ambient);
        CHECK(back.areas->name(back.read(point, kUp).area) == (i < -1 || i > 31 ? "exterior"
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

}  // namespace lt::test
