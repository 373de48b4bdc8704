// Large levels, and what happens when the machine runs out.
#include <fmt/format.h>
#include <csignal>

#include "assets/town/town.h"
#include "base/files.h"
#include "tests/support/studio.h"
#include "validation/leaks/leaks.h"

namespace lt::test {

TEST_CASE("a seed gives one town whose planted faults are its only errors", "[slow]") {
    const town::Plan plan{.fraction = 0.004, .seed = 3, .faults = 6};
    const town::Town made = town::build(plan);
    const std::filesystem::path path = save(made.scene);
    CHECK(readFile(path) == readFile(save(town::build(plan).scene)));
    const Level level = open(path);
    const Settings settings{.bake = {.generator = GeneratorKind::Trace, .bounces = 3, .lines = 128}};
    const Bake bake = bakeOf(level, settings.bake);
    const town::Score score = town::score(made.faults, findLeaks(level, Tracer{level}, bake, settings), bake.origin);
    CHECK(score.found == 6);
    CHECK(score.falseErrors == 0);
}

TEST_CASE("portal culling draws fewer triangles and the same picture", "[slow]") {
    Studio studio{town::build({.fraction = 0.02}).scene};
    studio.settings = {.shadowSize = 256};
    studio.size = {320, 180};
    const Level& level = studio.level;
    const Portal& window = *std::ranges::find_if(
        level.areas->portals(), [](const Portal& p) { return p.name.ends_with("floor 1 west front"); });
    const vec3 middle = level.bounds.centre();
    size_t saved = 0;
    for (const Camera& camera : {studio.player.frame().camera, lookAt(level.bounds.max, middle),
                                 lookAt(window.toWorld({0, 0, 1}), window.centre),
                                 lookAt(window.toWorld({0, 0, -1}), window.centre), lookAt(window.centre, middle)}) {
        for (const View view : {View::Final, View::Areas}) {
            studio.settings.portalCulling = false;
            const Luma whole = studio.draw({.camera = camera}, view);
            const size_t all = studio.renderer.drawnTriangles();
            studio.settings.portalCulling = true;
            const bool isSame = studio.draw({.camera = camera}, view).values == whole.values;
            CHECK(isSame);
            saved += all - studio.renderer.drawnTriangles();
        }
    }
    CHECK(saved > 10'000);
}

TEST_CASE("with no memory or no disk the last good file stays whole", "[slow]") {
    const std::filesystem::path output = scratch("town.lsao");
    writeFileAtomically(output, "the last good one");
    const auto bake = [&](const GltfWriter& scene, const char* settings, const char* limit) {
        return run(fmt::format("bake {} -o {} --set bake.generator=trace --set bake.bounces=0 --set bake.lines=128 {}",
                               save(scene).string(), output.string(), settings),
                   limit);
    };
    GltfWriter field;
    field.part("field", block({{0, -1, 0}, {500, 0, 500}}).add(Box{{0, 0.5f, 0}, {500, 0.6f, 500}}),
               -1);  // open ground would take few cells
    const Outcome starved = bake(field, "--set bake.cellSize=0.25", "ulimit -d 1000000; taskset -c 0");
    CHECK((starved.status == 3 && has(starved.err, "out of memory") && has(starved.err, "bake.cellSize")));
    CHECK(bake(field, "", "timeout --preserve-status -s INT 0.5").status == 128 + SIGINT);  // and no other failure
    const town::Town small = town::build({.fraction = 0.0005});
    const Outcome full = bake(small.scene, "", "ulimit -f 4;");
    CHECK((full.status == 3 && has(full.err, "disk space")));
    CHECK(readFile(output) == "the last good one");
    CHECK(std::distance(std::filesystem::directory_iterator{output.parent_path()}, {}) == 1);
    CHECK(bake(small.scene, "", "").status == 0);
}

}  // namespace lt::test
