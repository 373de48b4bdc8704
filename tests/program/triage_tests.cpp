// Seeing a fault, sorting many, and letting some stay; and the viewer's views and camera moves.
#include <fmt/format.h>

#include "base/files.h"
#include "editor/tools/camera_moves.h"
#include "editor/tools/finding_filter.h"
#include "editor/tools/visibility.h"
#include "render/renderer.h"
#include "tests/support/session.h"
#include "validation/known/accepted.h"
#include "validation/report/report.h"

namespace lt::test {
namespace {

/// A sealed room with a slit of 2 cm by 3 m in its west wall, and a namesake of that wall far off.
GltfWriter slitRoom() {
    GltfWriter scene;
    scene.part("walls", shell(kAir, 0.2f, {{{-0.2f, 2, 0.5f}, {0, 2.02f, 3.5f}}}), -1);
    scene.part("walls", block({{20, 0, 0}, {21, 1, 1}}), -1);
    scene.area("vault", kAir);
    return scene;
}

Finding madeUp(FindingKind kind, const std::string& node, const std::string& area) {
    return {.kind = kind, .isError = true, .area = area, .nodes = {node}, .message = std::string(250, 'm'), .id = node};
}

/// The mean colour of a picture of the level, from 0 to 255.
vec3 meanSeen(const Level& level, View view, dvec3 eye, dvec3 target, const std::vector<bool>& hidden = {}) {
    needOpenGl();
    const DrawList surfaces = listSurfaces(level);
    Renderer renderer{level, surfaces};
    renderer.setBake(bakeOf(level, {.generator = GeneratorKind::Trace, .cellSize = 2, .bounces = 0, .lines = 128}));
    renderer.hide(surfaces, hidden);
    const dvec3 origin = level.scene->origin;
    renderer.draw(
        {.camera = lookAt(eye - origin, target - origin, 0.3f), .pose = std::make_shared<Pose>(restPose(*level.scene))},
        {.shadowSize = 256}, view, {32, 32});
    const Image picture = renderer.readPicture();
    vec3 sum{0};
    for (size_t i = 0; i < picture.channels.size(); i += 4)
        sum += vec3{picture.channels[i], picture.channels[i + 1], picture.channels[i + 2]};
    return sum / (32.0f * 32);
}

}  // namespace

TEST_CASE("a crack is drawn along its whole length and seen from its room") {
    const Level level = open(slitRoom());
    const std::vector<Finding> findings = findingsOf(level);
    REQUIRE(kindsOf(findings) == std::vector{FindingKind::Crack});
    const Finding& crack = findings[0];
    const vec3 origin{level.scene->origin};
    Box drawn;
    for (const Segment& line : crack.gap)
        for (const vec3 end : {line.from, line.to}) drawn.add(end + origin);
    CHECK(distance(drawn.min, vec3{-0.1f, 2.01f, 0.5f}) < 0.15f);
    CHECK(distance(drawn.max, vec3{-0.1f, 2.01f, 3.5f}) < 0.15f);

    const Viewpoint viewpoint = viewpointOf(level, Tracer{level}, crack);
    CHECK(kAir.contains(viewpoint.eye + origin));
    for (const vec3 end : {drawn.min, drawn.max}) {
        const vec3 at = lookAt(viewpoint.eye, viewpoint.target).project(end - origin, {150, 100});
        CHECK(Box{{0, 0, 0}, {150, 100, 10}}.contains(at));
    }
    const std::vector<Segment> outline = outlineOfNodes(level, crack);
    CHECK(!outline.empty());
    CHECK(std::ranges::all_of(outline, [&](const Segment& edge) { return edge.from.x + origin.x < 5; }));
}

TEST_CASE("the views of the geometry show a black room and tell backs from fronts") {
    GltfWriter scene;
    scene.part("room", shell(kAir, 0.2f), -1);
    scene.part("poster", sheet({{0.5f, 0.5f, 2}, {3.5f, 2.5f, 2}}, 2), -1);
    scene.area("room", kAir);
    const Level level = open(scene);
    const dvec3 poster{2, 1.5, 2};
    const dvec3 front{2, 1.5, 3.5};
    CHECK(meanSeen(level, View::Final, front, poster) == vec3{0});
    CHECK(meanSeen(level, View::WorkLight, front, poster).y > 100);
    CHECK_THAT(meanSeen(level, View::Unlit, front, poster).y, within(188, 1.5));  // the grey of 0.5, in sRGB
    // The poster's diagonal runs through the middle of the picture, and not through its corner.
    CHECK(meanSeen(level, View::Wireframe, front, poster).y <
          meanSeen(level, View::Wireframe, {1.2, 2, 2.5}, {1.2, 2, 2}).y - 2);
    const vec3 blue = meanSeen(level, View::BackFaces, front, poster);
    const vec3 red = meanSeen(level, View::BackFaces, {2, 1.5, 0.5}, poster);
    CHECK((blue.z > 1.5f * blue.x && red.x > 2 * red.z));
    // With the poster hidden, the wall behind it shows its front.
    const vec3 wall = meanSeen(level, View::BackFaces, {2, 1.5, 0.5}, poster, {false, true});
    CHECK(wall.z > 1.5f * wall.x);
}

TEST_CASE("hidden nodes stay hidden in a new export") {
    viewer::Visibility visibility;
    visibility.follow(open(house()).scene);
    visibility.isolate({2});
    REQUIRE(visibility.instances());
    CHECK(*visibility.instances() == std::vector{true, true, false});
    visibility.showAll();
    CHECK(!visibility.instances());

    const auto sceneOf = [](const std::vector<std::string>& names) {
        auto scene = std::make_shared<Scene>();
        for (const std::string& name : names) {
            scene->instances.push_back({int(scene->nodes.size())});
            scene->nodes.push_back({name});
        }
        return scene;
    };
    visibility.follow(sceneOf({"roof", "wall"}));
    visibility.setHidden({0}, true);
    visibility.follow(sceneOf({"chair", "wall", "roof"}));
    CHECK(*visibility.instances() == std::vector{false, false, true});
}

TEST_CASE("a floor plan has a storey for each floor with its rooms at their size") {
    GltfWriter scene = house();
    const Box attic{{0, 3, 0}, {8, 5.5f, 4}};
    scene.part("attic", shell(attic, 0.1f), -1);
    scene.area("attic", attic);
    const Level level = open(scene);
    const std::vector<Storey> plan = floorPlanOf(level);
    REQUIRE(plan.size() == 2);
    REQUIRE((plan[0].rooms.size() == 3 && plan[1].rooms.size() == 1));
    CHECK_THAT(plan[1].floor - plan[0].floor, within(3, 1e-3));
    float area = 0;
    for (const auto& [a, b, c] : plan[1].rooms[0].triangles) area += length(cross(vec3{b - a, 0}, vec3{c - a, 0})) / 2;
    CHECK_THAT(area, within(32, 1e-2));
    CHECK(!plan[1].walls.empty());
    // A fault in the ceiling of a lower room is on that room's storey.
    CHECK(storeyOf(plan, "west", plan[1].floor) == 0);
    CHECK(storeyOf(plan, "attic", plan[1].floor) == 1);
}

TEST_CASE("findings are filtered and grouped and accepted by rule") {
    std::vector findings{madeUp(FindingKind::Crack, "Door.001", "hall"),
                         madeUp(FindingKind::FlippedFace, "wall", "cellar"),
                         madeUp(FindingKind::Crack, "Door.002", "cellar")};
    const auto idsOf = [&](const viewer::FindingFilter& filter) {
        std::string ids;
        for (const Finding* finding : filter.arrange(findings)) ids += finding->id + " ";
        return ids;
    };
    CHECK(idsOf({.grouping = viewer::Grouping::Mesh}) == "Door.001 Door.002 wall ");
    CHECK(idsOf({.area = "cellar", .search = "DOOR"}) == "Door.002 ");

    SideFile side;
    addAcceptRule(side, {.kind = "crack", .node = "door", .area = "cel*", .reason = "draughty"});
    markAccepted(findings, side, {});
    CHECK(idsOf({.standing = "accepted"}) == "Door.002 ");
    // A fault that is also in a room which the rule does not name still counts.
    findings[2].places = {findings[2].allPlaces()[0], findings[0].allPlaces()[0]};
    markAccepted(findings, side, {});
    CHECK(idsOf({.standing = "accepted"}).empty());
}

TEST_CASE("a rule from the command line passes its findings and a misspelt one is refused", "[slow]") {
    const std::string scene = save(slitRoom()).string();
    const std::string validate = "validate " + scene + " --check leaks --set bake.lines=128 --set bake.cellSize=1";
    REQUIRE(run("accept " + scene + " --kind crack --node 'roof*' --reason tiles").status == 0);
    CHECK(run(validate).status == 1);
    REQUIRE(run("accept " + scene + " --kind crack --node 'wall*' --reason slit").status == 0);
    CHECK(run(validate).status == 0);
    CHECK(run("accept " + scene + " --kind crak --reason slit").status == 2);
    CHECK(run("accept " + scene + " --reason everything").status == 2);
    writeFileAtomically(readSideFile(scene).path,
                        R"({"acceptRules": [{"kind": "crack", "nodes": "x", "reason": "r"}]})");
    CHECK(has(run(validate).err, "acceptRules"));
}

TEST_CASE("the summary of a hundred findings fits a screen") {
    SceneReport scene{.scene = "town.glb", .checks = {"leaks", "timing"}};
    for (int i = 0; i < 100; ++i)
        scene.findings.push_back(madeUp(FindingKind(i % 3), fmt::format("node{}", i), "hall"));
    for (int box = 0; box < 30; ++box)
        for (const int fps : {15, 120})
            scene.timing.push_back(
                {"afterglow", fmt::format("box{}", box), fmt::format("{} fps", fps), double(fps), 0.25, 0.2, "s"});
    const std::string summary = reportSummary({{scene}});
    size_t lines = 0;
    for (size_t start = 0, end = 0; (end = summary.find('\n', start)) != std::string::npos; start = end + 1)
        lines += (end - start + 99) / 100;
    CHECK(lines <= 40);
    CHECK(has(summary, "34 bad-volume, 33 intrusion, 33 flipped-face"));
    CHECK(has(summary,
              "  effect                unit  set to  15 fps  120 fps\n"
              "  afterglow in 'box0'   s     0.2     0.25    0.25\n"));
}

TEST_CASE("a bookmark draws what its eye and target do", "[slow]") {
    const std::filesystem::path scene = save(house());
    SideFile side = readSideFile(scene);
    setBookmark(side, "by the door", {{1, 1.5, 1}, {4, 1, 2}});
    writeSideFile(side);
    const auto picture = [&](const std::string& camera) {
        const std::filesystem::path out = scratch("out.png");
        REQUIRE(run(fmt::format(
                        "render {} --view work-light --set bake.lines=128 --set bake.bounces=0 --size 48x32 -o {} {}",
                        scene.string(), out.string(), camera))
                    .status == 0);
        return readFile(out);
    };
    const std::string bookmarked = picture("--camera 'by the door'");
    CHECK(bookmarked == picture("--eye 1,1.5,1 --target 4,1,2"));
    CHECK(bookmarked != picture("--camera overview"));
    CHECK(has(run("render " + scene.string() + " -o no.png --camera nope").err, "by the door"));
}

TEST_CASE("the walk enters a scene box through its door and the swing turns from its window") {
    GltfWriter scene = house();
    scene.sceneBox("east look", kEastRoom, "{}");
    scene.sceneBox("shed look", {{0, 0, 40}, {4, 2.8f, 44}}, R"({"farDistance": 10, "afterglow": 0.3})");
    const Level level = open(scene);
    const Tracer tracer{level};
    const SceneBoxes boxes{level.scene->sceneBoxes};
    const vec3 origin{level.scene->origin};
    const viewer::CameraMove walk = viewer::walkInto(level, tracer, boxes, 0, vec3{0});
    const Segment way{walk.front().camera.position + origin, walk.back().camera.position + origin};
    CHECK((kWest.contains(way.from) && kEastRoom.contains(way.to)));
    CHECK(kInnerDoor.contains(way.at((4.1f - way.from.x) / (way.to.x - way.from.x))));

    const viewer::CameraMove swing = viewer::swingIn(level, tracer, boxes, 1, level.scene->sceneBoxes[1].look);
    const vec3 toWindow = normalize(kWestWindow.centre() + vec3{0, 0, 40} - origin - swing.front().camera.position);
    CHECK(dot(swing.front().camera.forward(), toWindow) > 0.8f);
    CHECK(dot(swing.at(2).camera.forward(), toWindow) < 0.1f);
    CHECK(swing.back().camera == swing.front().camera);
    CHECK(!viewer::cameraOn(swing, 60));
}

TEST_CASE("the walk into a sealed room starts in the room next door") {
    GltfWriter scene;
    scene.part("west", shell(kWest, 0.1f), -1);
    scene.part("east", shell(kEastRoom, 0.1f), -1);
    scene.sceneBox("east look", kEastRoom, "{}");
    const Level level = open(scene);
    const vec3 origin{level.scene->origin};
    const viewer::CameraMove walk =
        viewer::walkInto(level, Tracer{level}, SceneBoxes{level.scene->sceneBoxes}, 0, vec3{0});
    CHECK(kWest.contains(walk.front().camera.position + origin));
    CHECK(kEastRoom.contains(walk.back().camera.position + origin));
}

}  // namespace lt::test
