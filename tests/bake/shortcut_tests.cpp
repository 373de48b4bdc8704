// Short cuts must give the long way's result. How much time they save is for `bench` to say.
#include <nlohmann/json.hpp>

#include "assets/town/town.h"
#include "base/files.h"
#include "editor/dynamic_resolution.h"
#include "scene/load.h"
#include "tests/support/studio.h"

namespace lt::test {
namespace {

/// Every side's code, every cut and every facet.
std::vector<float> sidesOf(const Level& level) {
    std::vector<float> numbers;
    const auto add = [&](SideCode code) { numbers.insert(numbers.end(), {float(code >> 16), float(code & 0xffff)}); };
    for (const Sides& sides : level.sides) std::ranges::for_each(sides, add);
    for (const Cut& cut : level.cuts) {
        numbers.insert(numbers.end(), {cut.plane.x, cut.plane.y, cut.plane.z, cut.plane.w});
        add(cut.above);
        add(cut.below);
    }
    for (const Facet& facet : level.geometry->facets) {
        numbers.insert(numbers.end(), {facet.a.x, facet.b.y, facet.c.z});
        for (const SideCode code : {facet.front, facet.back, SideCode(facet.bits)}) add(code);
    }
    return numbers;
}

/// The scale at which it settles, where a frame takes `fixed` seconds and `full` more for all its pixels.
float settledScale(double fixed, double full) {
    viewer::DynamicResolution resolution{true};
    std::vector<float> scales;
    for (int frame = 0; frame < 300; ++frame) {
        const float scale = scales.emplace_back(resolution.scale());
        resolution.add(fixed + full * scale * scale + (frame % 20 == 0 ? 1 : 0));  // now and then a frame stalls
    }
    std::ranges::sort(scales);
    return scales[scales.size() / 2];
}

}  // namespace

TEST_CASE("an edit keeps the geometry and gives the sides of a fresh start", "[slow]") {
    Scene scene = loadScene(assetPath("townhouse/townhouse.glb"), {});
    const bool isInferred = GENERATE(false, true);
    for (AreaTag& area : scene.areas) area.volume.inferred = isInferred;
    const auto shift = [](Volume& volume, vec3 by) {
        for (Triangle& triangle : volume.triangles)
            for (vec3& corner : triangle.corners) corner += by;
    };
    const std::vector<std::function<void()>> edits{
        [&] { scene.portals[1].open = false; },
        [&] { scene.portals.erase(scene.portals.begin()); },
        [&] { shift(scene.portals[4].volume, {0, 0.3f, 0}); },
        [&] { shift(scene.areas[2].volume, {0.6f, 0, 0}); },
        [&] { scene.areas[3].volume.name = "a room that now comes first"; },
        [&] { scene.areas.erase(scene.areas.begin() + 1); },
    };
    const Level first = resolveLevel(std::make_shared<Scene>(scene));
    std::vector<float> before = sidesOf(first);
    for (size_t i = 0; i < edits.size(); ++i) {
        CAPTURE(i);
        edits[i]();
        const auto edited = std::make_shared<Scene>(scene);
        const std::vector<float> fresh = sidesOf(resolveLevel(edited));
        const Level kept = resolveLevel(edited, {}, {first.geometry});
        const bool isSame = kept.geometry == first.geometry && sidesOf(kept) == fresh;
        const bool matters = std::exchange(before, fresh) != fresh;  // the control: keeping all would be wrong
        CHECK(isSame);
        CHECK(matters);
    }
}

TEST_CASE("occlusion culling draws fewer triangles and the same picture whatever the frame before", "[slow]") {
    const GltfWriter town = town::build({.fraction = 0.05}).scene;
    Studio studio{town};
    studio.settings = {.portalCulling = false, .antiAliasing = GENERATE(false, true), .shadowSize = 256};
    studio.size = {325, 183};
    const Box& bounds = studio.level.bounds;
    const vec3 middle = bounds.centre();
    const std::array cameras{studio.player.frame().camera, lookAt(bounds.max + 30.0f, middle),
                             lookAt({bounds.min.x, middle.y, bounds.min.z}, middle)};
    size_t all = 0;
    size_t drawn = 0;
    for (const Camera& camera : cameras) {
        studio.settings.occlusionCulling = false;
        const Luma whole = studio.draw({.camera = camera});
        all += studio.renderer.drawnTriangles();
        studio.settings.occlusionCulling = true;
        for (int frame = 0; frame < 3; ++frame) {  // the first is culled by what the last camera saw
            Camera moved = camera;
            moved.position.y += frame == 1 ? 0.1f : 0;
            const Luma culled = studio.draw({.camera = moved});
            const bool isSame = culled.values == whole.values;
            CHECK(isSame == (frame != 1));
        }
        drawn += studio.renderer.drawnTriangles();
    }
    CHECK(double(drawn) < 0.8 * double(all));
}

TEST_CASE("a moving picture is as large as the time allows") {
    constexpr double kFrame = viewer::DynamicResolution::kFrameSeconds;
    CHECK(settledScale(0.001, 0.01) == 1);
    CHECK(settledScale(0, 100 * kFrame) == 0.25f);
    // A third of the pixels fit. One step has 0.71 of the pixels of the next.
    const float third = settledScale(kFrame / 2, 1.5 * kFrame);
    CHECK((third * third <= 1.1f / 3 && third * third > 0.7f / 3));
    // Where the triangles alone miss the frame, a smaller picture would be blurred for nothing.
    CHECK(settledScale(3 * kFrame, 0.5 * kFrame) == 1);
}

TEST_CASE("bench times a level from its file and in the viewer", "[slow]") {
    const Outcome outcome =
        run("bench " + fixture("cases/three-rooms.gltf").string() +
            " --json --parts start,infer,bake --size 96x54 --set bake.lines=128 --set bake.cellSize=1");
    REQUIRE(outcome.status == 0);
    std::map<std::string, double> figures;
    const Json printed = Json::parse(outcome.out);
    for (const Json& row : printed["figures"]) figures[row["name"]] = row["value"];
    CHECK(figures.at("from the file/to first light") > figures.at("bake/first light"));
    CHECK(figures.at("from the file/to a grey bake") > figures.at("from the file/to first light"));
    CHECK(figures.at("start/to a finished picture") >= figures.at("start/to a first picture"));
    CHECK(figures.at("moving/the picture's width") >= 24);  // a quarter
    CHECK(figures.at("infer") > 0);
}

}  // namespace lt::test
