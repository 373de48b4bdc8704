// Rooms that are edited as rooms, and volumes whose nodes share a name.
#include "base/files.h"
#include "level/trace/sampling.h"
#include "scene/gltf/export.h"
#include "scene/pieces.h"
#include "scene/sections.h"
#include "tests/support/session.h"

namespace lt::test {
namespace {

using Names = std::vector<std::string>;

VolumeRef areaNamed(const Level& level, const std::string& name) {
    const auto area = AreaId(std::ranges::find(level.areas->names(), name) - level.areas->names().begin());
    return refTo(*level.scene, VolumeKind::Area, volumesOf(level, area).at(0));
}

float capacityOf(const std::vector<Polyhedron>& parts) {
    float sum = 0;
    for (const Polyhedron& part : parts) sum += part.volume();
    return sum;
}

/// Makes the edit in the side file, and opens the level again.
Level edited(const Level& level, const std::function<void(LevelEditor&)>& change) {
    SideFile side = readSideFile(level.scene->path);
    LevelEditor editor{level, side};
    change(editor);
    writeSideFile(side);
    return open(level.scene->path);
}

/// Two scene boxes and a mesh, all on nodes called "hall".
GltfWriter namesakes(bool isSwapped) {
    GltfWriter scene;
    scene.part("hall", shell(kAir, 0.2f), -1);
    for (const float x : {isSwapped ? 2.0f : 0.0f, isSwapped ? 0.0f : 2.0f})
        scene.sceneBox("hall", {{x, 0, 0}, {x + 2, 3, 4}}, "{}");
    return scene;
}

/// From west to east.
std::vector<float> bloomsOf(const std::filesystem::path& path) {
    std::vector<SceneBox> boxes = loadScene(path).sceneBoxes;
    std::ranges::sort(boxes, {}, [](const SceneBox& box) { return boundsOf(box.volume.triangles).min.x; });
    std::vector<float> blooms;
    std::ranges::transform(boxes, std::back_inserter(blooms), [](const SceneBox& box) { return box.look.bloom; });
    return blooms;
}

}  // namespace

TEST_CASE("a volume whose node shares its name is edited alone and found again after a new export") {
    const std::filesystem::path path = save(namesakes(false));
    const Level level = open(path);
    edited(level,
           [&](LevelEditor& editor) { editor.setKeys(refTo(*level.scene, VolumeKind::SceneBox, 1), {{"bloom", 2}}); });
    CHECK(bloomsOf(path) == std::vector<float>{0, 2});
    namesakes(true).write(path);
    CHECK(bloomsOf(path) == std::vector<float>{0, 2});
    for (const TagStyle style : {TagStyle::Extensions, TagStyle::Names}) {
        const std::filesystem::path exported = scratch("exported.glb");
        exportScene({path, {}}, readSideFile(path), exported, style);
        CHECK(bloomsOf(exported) == std::vector<float>{0, 2});
        CHECK(loadScene(exported).triangleCount() == level.scene->triangleCount());
    }
    const Level again = open(path);
    edited(again, [&](LevelEditor& editor) { editor.remove(refTo(*again.scene, VolumeKind::SceneBox, 1)); });
    CHECK(bloomsOf(path) == std::vector<float>{2});
}

TEST_CASE("an export with named volumes needs no extension") {
    const Level level = edited(open(house()), [](LevelEditor& editor) {
        editor.setKeys({VolumeKind::Portal, "door", "door"}, {{"open", false}, {"joins", {"west", "east"}}});
    });
    const std::filesystem::path exported = scratch("named.gltf");
    exportScene({level.scene->path, {}}, readSideFile(level.scene->path), exported, TagStyle::Names);
    Json stripped = readJsonFile(exported);  // as Blender leaves it
    for (Json& node : stripped["nodes"]) node.erase("extensions");
    writeFileAtomically(exported, formatJson(stripped));
    const Level back = open(exported);
    CHECK(back.areas->names() == level.areas->names());
    CHECK((back.areas->portals().size() == 3 && std::ranges::count(back.areas->portals(), false, &Portal::open) == 1));
    CHECK(back.scene->triangleCount() == level.scene->triangleCount());
}

TEST_CASE("a change of size swaps no axes") {
    Level level = open(house());
    for (const float turn : {0.0f, 30.0f, 100.0f}) {
        for (const vec3 size : {vec3{1, 2, 3}, {3, 2, 1}, {2, 5, 0}, {0.1f, 0.2f, 6}}) {
            const Placement to{mat3_cast(angleAxis(glm::radians(turn), kUp)), {1, 1, 1}, size};
            VolumeRef ref;
            level =
                edited(level, [&](LevelEditor& editor) { ref = editor.add(VolumeKind::Portal, to, Json::object()); });
            const Placement back =
                placementOf(level.scene->portals.at(findVolume(*level.scene, ref).value_or(99)).volume);
            CHECK((distance(back.size, size) < 1e-3f && distance(back.axes[0], to.axes[0]) < 1e-3f));
        }
    }
}

TEST_CASE("a room of several volumes is renamed and deleted whole and its portals follow") {
    GltfWriter scene = house();
    scene.area("west.001", {{1, 0, 1}, {3, 2.8f, 3}});
    Level level = edited(open(scene), [](LevelEditor& editor) {
        editor.setKeys({VolumeKind::Portal, "door", "door"}, {{"joins", {"west", "east"}}});
    });
    CHECK(has(
        refusal([&] { edited(level, [&](LevelEditor& editor) { editor.rename(areaNamed(level, "west"), "east"); }); }),
        "already"));
    level = edited(level, [&](LevelEditor& editor) { editor.rename(areaNamed(level, "west"), "hall"); });
    CHECK(level.areas->names() == Names{"exterior", "east", "hall", "shed room"});
    CHECK(std::ranges::all_of(level.areas->portals(), &Portal::joinsAreas));
    level = edited(level, [&](LevelEditor& editor) { editor.removeWhole(areaNamed(level, "hall")); });
    CHECK(level.areas->names() == Names{"exterior", "east", "shed room"});
}

TEST_CASE("a visArea follows its room through a new name and goes with it") {
    GltfWriter scene = house();
    const int group = scene.node("furniture");
    const int crate = scene.draw(scene.node("crate", {}, group), kit::block({{1, 0, 1}, {2, 1, 2}}), -1);
    scene.tag(GENERATE(true, false) ? group : crate, "LT_object", R"({"visArea": "west"})");
    const auto forcedCount = [](const Level& level, const std::string& name) {
        return std::ranges::count(level.scene->instances, name, &Instance::forcedArea);
    };
    Level level = open(scene);
    const std::string name = GENERATE("west", "hall");
    if (name != "west")
        level = edited(level, [&](LevelEditor& editor) { editor.rename(areaNamed(level, "west"), name); });
    CHECK(forcedCount(level, name) == 1);
    level = edited(level, [&](LevelEditor& editor) { editor.removeWhole(areaNamed(level, name)); });
    CHECK(level.areas->names() == Names{"exterior", "east", "shed room"});
    CHECK(forcedCount(level, "") == std::ssize(level.scene->instances));
}

TEST_CASE("merged and split rooms have no leak", "[slow]") {
    Level level = open(house());
    level =
        edited(level, [&](LevelEditor& editor) { editor.merge({areaNamed(level, "east"), areaNamed(level, "west")}); });
    CHECK(level.areas->names() == Names{"exterior", "east", "shed room"});
    CHECK((level.areas->portals().size() == 2 && areaAt(level, {1, 1, 2}) == "east" &&
           areaAt(level, {4.1, 1, 2}) == "east"));
    CHECK(findingsOf(level).empty());

    const vec3 normal = normalize(vec3{1, 0, GENERATE(0.0f, 0.3f)});
    const vec4 plane{normal, -dot(normal, vec3{dvec3{6, 1, 2} - level.scene->origin})};
    level = edited(level, [&](LevelEditor& editor) { editor.split(areaNamed(level, "east"), plane); });
    CHECK((areaAt(level, {5, 1, 2}) == "east" && areaAt(level, {7, 1, 2}) == "east 2"));
    CHECK(findingsOf(level).empty());
    // The control: without the portal that the split made, the cut is an opening.
    level = edited(level, [](LevelEditor& editor) { editor.remove({VolumeKind::Portal, "cut 1", "cut 1"}); });
    CHECK(kindsOf(findingsOf(level)) == std::vector{FindingKind::MissingPortal});
}

TEST_CASE("a concave part is cut into closed parts that add up") {
    // A U of 3 x 2 m with a notch of 1 x 1 m, 2 m high.
    const Polyhedron shape{
        extrude(fillOutline({{0, 0}, {3, 0}, {3, 2}, {2, 2}, {2, 1}, {1, 1}, {1, 2}, {0, 2}}), {0, 2, 0})};
    const std::vector<Polyhedron> arms = partsUnder(shape, {0, 0, -1, 1.5f});
    CHECK(arms.size() == 2);
    CHECK_THAT(capacityOf(arms), within(2 * 1 * 0.5 * 2, 1e-4));
    Random random{1};
    for (int i = 0; i < 200; ++i) {
        const vec3 normal = randomDirection(random);
        const vec4 plane =
            clearOfCorners({normal, -dot(normal, vec3{3 * random.unit(), 1, 2 * random.unit()})}, {&shape, 1});
        CHECK_THAT(capacityOf(partsUnder(shape, plane)) + capacityOf(partsUnder(shape, -plane)), within(10, 1e-3));
    }
}

TEST_CASE("a footprint's corner is moved and added and may not cross a wall") {
    Level level = open(house());
    const auto move = [&](dvec3 from, dvec3 to) {
        const VolumeRef ref = areaNamed(level, "west");
        const auto corners =
            footprintCornersOf(level.scene->areas.at(findVolume(*level.scene, ref).value_or(99)).volume);
        const FootprintCorner corner = std::ranges::min(corners, {}, [&](const FootprintCorner& c) {
            return distance(dvec3{c.edge.from}, from - level.scene->origin);
        });
        level = edited(level, [&](LevelEditor& editor) { editor.moveCorner(ref, corner, to - level.scene->origin); });
        return capacityOf(partsOf(level, areaOf(level, areaNamed(level, "west")).value_or(AreaId::Exterior))) / 2.8f;
    };
    CHECK_THAT(move({0, 0, 0}, {2, 0, 0}), within(16 - 4, 1e-2));
    CHECK_THAT(move({2, 0, 4}, {2, 0, 5}), within(12 + 2, 1e-2));
    CHECK(has(refusal([&] { move({2, 0, 0}, {6, 0, 2}); }), "cross"));
}

TEST_CASE("a room is inferred again and a deleted one stays away", "[slow]") {
    Session session{house(), true};
    const VolumeRef east = areaNamed(session.level(), "east");
    session.bench.live.inferAgain({east});
    session.settle();
    CHECK((areaAt(session.level(), {6, 1, 2}) == "room_1" && areaAt(session.level(), {2, 1, 2}) == "west"));
    CHECK(findingsOf(session.level()).empty());
    session.bench.live.undo();
    session.settle();
    CHECK(areaAt(session.level(), {6, 1, 2}) == "east");

    session.edit([&](LevelEditor& editor) { editor.removeWhole(east); });
    session.save();
    session.reopened();
    CHECK(areaAt(session.level(), {6, 1, 2}) == "exterior");
}

TEST_CASE("every room of the real levels is split into closed halves", "[slow]") {
    for (const char* name : {"kit-level", "modular-house", "fzk-haus", "duplex"}) {
        const std::optional<std::filesystem::path> path = corpus(std::string{"scenes/"} + name + ".glb");
        if (!path) return;
        const Level level = openInferring(*path);
        for (size_t area = 1; area < level.areas->names().size(); ++area) {
            const std::vector<Polyhedron> parts = partsOf(level, AreaId(area));
            const vec3 middle = std::ranges::max(parts, {}, &Polyhedron::volume).bounds().centre();
            for (const vec3 normal : {kEast, kUp, normalize(vec3{1, 0, 2})}) {
                INFO(name << ", " << level.areas->names()[area]);
                const vec4 plane = clearOfCorners({normal, -dot(normal, middle)}, parts);
                float halves = 0;
                for (const Polyhedron& part : parts)
                    halves += capacityOf(partsUnder(part, plane)) + capacityOf(partsUnder(part, -plane));
                CHECK_THAT(halves, withinFraction(capacityOf(parts), 1e-3));
            }
        }
    }
}

}  // namespace lt::test
