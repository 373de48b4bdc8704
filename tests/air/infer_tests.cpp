#include <fmt/format.h>

#include <set>

#include "assets/houses/furniture.h"
#include "assets/houses/house.h"
#include "base/files.h"
#include "pipeline/open_level.h"
#include "scene/gltf/gltf_container.h"
#include "scene/load.h"
#include "scene/scene_hash.h"
#include "tests/support/support.h"
#include "tests/support/system.h"

namespace lt::test {
namespace {

const Box kLowRoom{{0, 0, 0}, {4, 2.8f, 4}};

/// A side file that takes away all of a scene's volumes and forced areas.
SideFile untagging(const std::filesystem::path& path) {
    SideFile side;
    const Scene scene = loadScene(path);
    for (const AreaTag& tag : scene.areas) side.nodes[tag.volume.node]["LT_vis_area"] = nullptr;
    for (const PortalTag& tag : scene.portals) side.nodes[tag.volume.node]["LT_portal"] = nullptr;
    return side;
}

Level inferred(const std::filesystem::path& path) {
    return openInferring(path, untagging(path));
}

Level inferred(const GltfWriter& scene) {
    return inferred(save(scene));
}

AreaId areaIdAt(const Level& level, dvec3 point) {
    return level.areas->placeAt(vec3{point - level.scene->origin}).area;
}

/// The same rooms, by where the tagged ones' middles lie, and the same open portals between them, in the same places.
bool isSameLayout(const Level& tagged, const Level& found) {
    const AreaMap& truth = *tagged.areas;
    std::vector<AreaId> twins(truth.names().size(), AreaId::Exterior);
    for (const AreaPart& part : truth.parts())
        twins[size_t(part.area)] = found.areas->placeAt(part.shape.bounds().centre()).area;
    const auto open = std::ranges::count_if(truth.portals(), &Portal::open);
    return std::set(twins.begin(), twins.end()).size() == twins.size() && roomsOf(found) == roomsOf(tagged) &&
           found.areas->portals().size() == size_t(open) &&
           std::ranges::all_of(truth.portals(), [&](const Portal& portal) {
               return !portal.open || std::ranges::any_of(found.areas->portals(), [&](const Portal& other) {
                   return std::minmax(other.back, other.front) ==
                              std::minmax(twins[size_t(portal.back)], twins[size_t(portal.front)]) &&
                          other.bounds().grown(0.15f).contains(portal.toWorld({0, 0, portal.middle()}));
               });
           });
}

/// Also the same findings, of any severity, each within 0.3 m.
bool isInferredRight(uint seed) {
    constexpr std::array<std::optional<FindingKind>, 4> kFaults{std::nullopt, FindingKind::Crack, FindingKind::Crack,
                                                                FindingKind::FlippedFace};
    const houses::Plan plan = houses::randomPlan(seed, kFaults[seed % 4]);
    const houses::House house = houses::build(plan);
    const std::filesystem::path path = save(house.scene);
    const Level level = inferred(path);
    const std::vector<Finding> findings = findingsOf(level);
    const bool right =
        isSameLayout(open(path), level) && findings.size() == house.faults.size() &&
        std::ranges::all_of(findings, [&](const Finding& finding) {
            const vec3 at{inverse(plan.placement.matrix()) * dvec4{dvec3{finding.position} + level.scene->origin, 1}};
            return finding.isError && finding.kind == house.faults[0].kind &&
                   house.faults[0].bounds.grown(0.3f).contains(at);
        });
    if (right) return true;
    fmt::print("house {}: {} of {} rooms, {} portals\n", seed, roomsOf(level), plan.rooms.size() + size_t(plan.hasLoft),
               level.areas->portals().size());
    for (const Finding& finding : findings) fmt::print("  {}\n", finding.message);
    return false;
}

}  // namespace

TEST_CASE("untagged generated houses give the same rooms and portals and faults", "[slow]") {
    for (uint seed = 0; seed < 8; ++seed) CHECK(isInferredRight(seed));
}

TEST_CASE("the survey of inferred houses", "[.survey]") {
    int right = 0;
    for (uint seed = 5000; seed < 5200; ++seed) right += int(isInferredRight(seed));
    fmt::print("inferred: {} of 200\n", right);
    CHECK(right >= 190);
}

TEST_CASE("the cases without their tags give the same rooms and portals and light", "[slow]") {
    for (const std::string name : {"three-rooms", "three-rooms-turned-far", "three-rooms-double-sided",
                                   "through-windows", "sealed", "fault-crack", "cottage"}) {
        INFO(name);
        const Json truth = readJsonFile(fixture("cases") / (name + ".json"));
        const std::filesystem::path path = fixture("cases") / truth["scene"].get<std::string>();
        const Level level = inferred(path);
        CHECK(isSameLayout(open(path), level));
        if (name.starts_with("three-rooms-")) continue;
        Settings settings{.bake = {.generator = GeneratorKind::Trace}};
        applySettings(settings, truth["settings"], name);
        checkAmbient(bakeOf(level, settings.bake), truth["probes"]);
    }
}

TEST_CASE("a real house has its closed rooms and its windows and real flats stay apart", "[slow]") {
    const auto path = corpus("scenes/fzk-haus.glb");
    if (!path) return;
    const Level house = inferred(*path);
    const std::set rooms{areaIdAt(house, {9.675, 1.4, -6.975}), areaIdAt(house, {5.725, 1.4, -7.845}),
                         areaIdAt(house, {2.05, 1.4, -7.845}), areaIdAt(house, {8.197, 1.4, -1.599}), AreaId::Exterior};
    CHECK(rooms.size() == 5);
    checkAmbient(bakeOf(house, {.generator = GeneratorKind::Trace, .cellSize = 0.5f}),
                 readJsonFile(path->parent_path() / "../cases/fzk-haus.json")["probes"]);
    const Level tagged = open(path->parent_path() / "fzk-haus-tagged.glb");
    int windows = 0;
    for (const Portal& portal : tagged.areas->portals())
        windows +=
            int(portal.name.starts_with("window") &&
                house.areas->portalAt(portal.centre + vec3{tagged.scene->origin - house.scene->origin}) != kNoPortal);
    CHECK(windows == 11);

    const Level duplex = inferred(path->parent_path() / "duplex.glb");
    const AreaMap& map = *duplex.areas;
    std::set flat{areaIdAt(duplex, {2, 1.4, 3})};
    for (size_t round = 0; round < map.portals().size(); ++round)
        for (const Portal& portal : map.portals())
            if (std::min(portal.back, portal.front) != AreaId::Exterior &&
                (flat.contains(portal.back) || flat.contains(portal.front)))
                flat.insert({portal.back, portal.front});
    const AreaId neighbour = areaIdAt(duplex, {6.8, 1.4, 14.8});
    CHECK((!flat.contains(AreaId::Exterior) && neighbour != AreaId::Exterior && !flat.contains(neighbour)));
    std::vector<Finding> findings = findingsOf(duplex);
    std::erase_if(findings, [](const Finding& f) { return f.kind == FindingKind::Crack && !f.isError; });
    REQUIRE(kindsOf(findings) == std::vector{FindingKind::FlippedFace});  // inside-out ceilings, walls and furniture
    CHECK(findings[0].places.size() > 20);
}

TEST_CASE("a gap is a portal from 15 cm and glass is one at any width") {
    for (const float wall : {0.02f, 0.3f}) {
        for (const float x : {1.0f, 1.03f, 1.07f}) {
            INFO(wall << " " << x);
            const auto portalsWith = [&](float width) {
                return inferred(onGround(shell(kLowRoom, wall, {{{x, 1, -wall}, {x + width, 2, 0}}})))
                    .areas->portals()
                    .size();
            };
            CHECK(portalsWith(0.14f) == 0);
            CHECK(portalsWith(0.16f) == 1);
        }
    }
    GltfWriter scene = onGround(shell(kLowRoom, 0.3f, {{{1, 1, -0.3f}, {1.12f, 2, 0}}}));
    scene.part("pane", block({{1, 1, -0.16f}, {1.12f, 2, -0.14f}}), scene.material({.alpha = 0.2f}));
    scene.part("screen", block({{2, 0, 2}, {3, 2, 2.01f}}), scene.material({.alpha = 0.2f}));
    CHECK(inferred(scene).areas->portals().size() == 1);
}

TEST_CASE("glass in a finely made frame gets a portal over all of it") {
    const Box hole{{1, 1, -0.3f}, {1.7f, 1.7f, 0}};
    const Box pane{{1.06f, 1.06f, -0.16f}, {1.64f, 1.64f, -0.14f}};
    GltfWriter scene = onGround(shell(kLowRoom, 0.3f, {hole}));
    scene.part("pane", block(pane), scene.material({.alpha = 0.2f}));
    const Box frame{{1, 1, -0.2f}, {1.7f, 1.7f, -0.1f}};
    for (const Box& bar : kit::piercedBoxes(frame, {{{1.06f, 1.06f, -0.2f}, {1.64f, 1.64f, -0.1f}}})) {
        Shape fine;
        for (const Triangle& face : boxTriangles(bar))
            subdivide(face, 0.04f, [&](const Triangle& piece) { fine.add(piece); });
        scene.part("bar", fine, -1);
    }
    const Level level = inferred(scene);
    REQUIRE(level.areas->portals().size() == 1);
    for (int corner = 0; corner < 8; ++corner)
        CHECK(level.areas->portals()[0].contains(pane.corner(corner) - vec3{level.scene->origin}));
}

TEST_CASE("a doorway's portal leaves out the slit beyond its frame") {
    for (const float wall : {0.1f, 0.2f}) {
        for (const float x : {1.0f, 1.3f, 2.0f}) {
            INFO(wall << " " << x);
            GltfWriter scene = onGround(shell(kLowRoom, wall, {{{x, 0, -wall}, {x + 1, 2.1f, 0}}}));
            const Box frame{{x + 0.02f, 0, -wall - 0.03f}, {x + 1, 2.1f, 0.03f}};
            scene.part("frame", pierced(frame, {{{x + 0.1f, 0, frame.min.z}, {x + 0.9f, 2, frame.max.z}}}), -1);
            const Level level = inferred(scene);
            REQUIRE(level.areas->portals().size() == 1);
            const auto covers = [&](float along) {
                return level.areas->portals()[0].contains(vec3{x + along, 1, -wall / 2} - vec3{level.scene->origin});
            };
            CHECK(covers(0.11f));
            CHECK(!covers(0.01f));
        }
    }
}

TEST_CASE("a gate's portal covers the gap under its lowest bar") {
    GltfWriter scene = onGround(shell(kLowRoom, 0.6f, {{{1, 0, -0.6f}, {2, 2.1f, 0}}}));
    scene.part("bar", block({{1, 0.02f, -0.33f}, {2, 0.1f, -0.27f}}), -1);
    const Level level = inferred(scene);
    CHECK(level.areas->portalAt(vec3{1.5f, 0.01f, -0.3f} - vec3{level.scene->origin}) != kNoPortal);
}

TEST_CASE("a closed door separates rooms and furniture makes none") {
    const Box doorway{{4, 0, 1}, {4.1f, 2.1f, 1.9f}};
    for (const bool closed : {false, true}) {
        GltfWriter scene =
            onGround(shell({{0, 0, 0}, {8, 2.8f, 4}}, 0.2f).add(pierced({{4, 0, 0}, {4.1f, 2.8f, 4}}, {doorway})));
        if (closed) scene.part("leaf", block({{4.03f, 0.01f, 1.004f}, {4.07f, 2.095f, 1.896f}}), -1);
        scene.part("wardrobe", shell({{0.05f, 0.05f, 3.35f}, {2, 2.2f, 3.95f}}, 0.02f), -1);
        scene.part("inside out", block({{5, 0, 3.2f}, {7, 0.9f, 4}}).flipped(), -1);
        scene.part("table", block({{1, 0.75f, 0.2f}, {3.5f, 0.8f, 2}}), -1);
        scene.part("shelves", block({{6, 0, 0}, {6.4f, 1.9f, 1.6f}}), -1);
        const Level level = inferred(scene);
        CHECK(roomsOf(level) == 2);
        CHECK(level.areas->portals().size() == (closed ? 0 : 1));
        CHECK(level.scene->areas.size() == 2);
    }
}

TEST_CASE("props do not divide a room and a wall of modules does") {
    const auto roomsWith = [](float height) {
        GltfWriter scene =
            onGround(shell({{0, 0, 0}, {10, 2.8f, 4}}, 0.2f).add(shell({{0, 3.2f, 0}, {10, 6, 4}}, 0.2f)));
        for (const float z : {0.0f, 1.0f, 3.0f})
            scene.part("module", block({{5, 0, z}, {height < 3 ? 6 : 5.2f, height, z + 1}}), -1);
        return roomsOf(inferred(scene));
    };
    CHECK(roomsWith(2.3f) == 2);
    CHECK(roomsWith(3.2f) == 3);  // their tops are level with the floor upstairs
}

TEST_CASE("stairs under a stairwell leave it one level portal") {
    const Box well{{0.2f, 2.8f, 2.2f}, {1.1f, 3, 3.8f}};
    GltfWriter scene = onGround(shell(kLowRoom, 0.2f, {well}).add(shell({{0, 3, 0}, {4, 5.8f, 4}}, 0.2f, {well})));
    scene.part("flight", houses::stairs({{0.2f, 0, 0.7f}, {1.1f, 2.65f, 3.8f}}), -1);
    const Level level = inferred(scene);
    REQUIRE((roomsOf(level) == 2 && level.areas->portals().size() == 1));
    CHECK(well.contains(level.areas->portals()[0].centre + vec3{level.scene->origin}));
}

TEST_CASE("trees make no rooms and no findings", "[slow]") {
    const Level forest = openInferring(fixture("forest-30.glb"));
    const std::vector<Finding> findings = findingsOf(forest);
    REQUIRE(kindsOf(findings) == std::vector{FindingKind::Crack});  // of the house among them
    for (const AreaPart& part : forest.areas->parts())
        CHECK(part.shape.bounds().grown(10).contains(findings[0].position));
}

TEST_CASE("an untagged room beside a tagged one is inferred and a drawn portal is not excused") {
    const Box window{{-0.2f, 1, 1}, {0, 2, 3}};
    GltfWriter scene = onGround(shell(kLowRoom, 0.2f, {window}));
    scene.area("hall", kLowRoom);
    scene.portal("half", {window.min, window.max - vec3{0, 0, 1}});
    CHECK(roomsOf(openInferring(scene)) == 1);
    scene.part("shed", shell(kLowRoom, 0.2f, {{{1, 1, -0.2f}, {1.02f, 2, 0}}}).moved({9, 0, 0}), -1);
    const Level level = openInferring(scene);
    CHECK(level.areas->names() == std::vector<std::string>{"exterior", "hall", "room_1"});
    std::multiset<FindingKind> errors;
    for (const Finding& finding : findingsOf(level))
        if (finding.isError) errors.insert(finding.kind);
    CHECK(errors == std::multiset{FindingKind::BadPortal, FindingKind::Crack});
}

TEST_CASE("a tagged level is searched as far as its untagged building reaches", "[slow]") {
    // Only the tunnel's first 4 m are high enough to start a search, and it runs on for longer than the first one goes.
    const Box high{{9, 0, 0}, {13, 2.4f, 2}};
    const Box low{{13.2f, 0, 0}, {80, 1.2f, 2}};
    GltfWriter scene;
    scene.part("hall", shell(kLowRoom, 0.2f), -1);
    scene.area("hall", kLowRoom);
    const Box mouth{{13, 0, 0}, {13.2f, 1.2f, 2}};
    scene.part("tunnel", shell(high, 0.2f, {mouth}).add(shell(low, 0.2f, {mouth})), -1);
    const Level level = openInferring(scene);
    CHECK(areaAt(level, {11, 1, 1}) == "room_1");
    CHECK(areaAt(level, {79, 0.6, 1}) == "room_1");
}

TEST_CASE("the kit level has its six rooms and no error", "[slow]") {
    const auto path = corpus("scenes/kit-level.glb");
    if (!path) return;
    const Level level = openInferring(*path);
    CHECK((roomsOf(level) == 6 && level.areas->portals().size() == 6));
    std::set<AreaId> rooms{AreaId::Exterior};
    const Json truth = readJsonFile(path->parent_path() / "kit-level-rooms.json");
    for (const Json& room : truth["rooms"])
        rooms.insert(areaIdAt(level, (vectorOf(room["min"]) + vectorOf(room["max"])) / 2.0 + dvec3{0.3, 1, 0.3}));
    CHECK(rooms.size() == 7);
    CHECK(std::ranges::none_of(findingsOf(level), &Finding::isError));
}

TEST_CASE("a courtyard and a porch stay exterior and a room with a skylight does not") {
    const Box yard{{4, 0, 4}, {9, 3.2f, 9}};
    Shape building =
        shell({{0, 0, 0}, {13, 3, 13}}, 0.2f, {{{4.6f, 3, 4.6f}, {8.4f, 3.2f, 8.4f}}, {{1, 3, 1}, {2.5f, 3.2f, 2.5f}}});
    building.add(pierced({{3.8f, 0, 3.8f}, {9.2f, 3, 9.2f}}, {yard, {{6, 0, 3.8f}, {7, 2.1f, 4}}}))
        .add(Box{{0, 2.6f, -3}, {13, 2.7f, -0.2f}});
    const Level level = inferred(onGround(building));
    CHECK(areaIdAt(level, {6.5, 1, 6.5}) == AreaId::Exterior);
    CHECK(areaIdAt(level, {4.2, 1, 4.2}) == AreaId::Exterior);
    CHECK(areaIdAt(level, {6, 1, -1}) == AreaId::Exterior);
    CHECK(areaIdAt(level, {1.7, 1, 1.7}) != AreaId::Exterior);
}

TEST_CASE("shells and cubes are rooms if they face inward or are lived in") {
    CHECK(roomsOf(inferred(onGround(block(kLowRoom).flipped()))) == 1);
    CHECK(roomsOf(inferred(onGround(block(kLowRoom)))) == 0);
    for (const bool furnished : {false, true}) {
        GltfWriter scene;
        scene.part("cube", block(kLowRoom), scene.material({.doubleSided = true}));
        if (furnished) scene.part("chest", block({{1, 0, 1}, {2, 0.5f, 1.5f}}), -1);
        CHECK(roomsOf(inferred(scene)) == size_t(furnished));
    }
}

TEST_CASE("turned buildings and storeys and slanting walls get few shapes that fit") {
    const Box hatch{{1, 2.8f, 1}, {2, 3, 3}};
    Shape tower = shell(kLowRoom, 0.2f, {hatch}).add(shell({{0, 3, 0}, {4, 5.8f, 4}}, 0.2f, {hatch}));
    GltfWriter scene = onGround(tower.turned(0.4f));
    scene.part("second", shell(kLowRoom, 0.05f).turned(-0.7f).moved({14, 0, 0}), -1);
    const int sheets = scene.material({.doubleSided = true});
    scene.part("tent", kit::prism({{0, 0}, {6, 0}, {6, 1}, {3, 4}, {0, 1}}, 0, 5).flipped().moved({0, 0, 14}), sheets);
    scene.part("silo", kit::lathe({{0, 0}, {3, 0}, {3, 3}, {0, 5}}, 12, false).flipped().moved({16, 0, 16}), sheets);
    const Level level = inferred(scene);
    CHECK(roomsOf(level) == 5);
    CHECK(level.areas->portals().size() == 1);
    CHECK(level.scene->areas.size() <= 7);
    for (const Finding& finding : findingsOf(level)) FAIL_CHECK(finding.message);
}

TEST_CASE("infer keeps the source and its tags and adds the rest", "[slow]") {
    const Box window{{-0.2f, 1, 1}, {0, 2, 3}};
    GltfWriter scene = onGround(shell({{0, 0, 0}, {8, 2.8f, 4}}, 0.2f, {window})
                                    .add(pierced({{4, 0, 0}, {4.1f, 2.8f, 4}}, {{{4, 0, 1}, {4.1f, 2.1f, 2}}})));
    scene.area("hall", kLowRoom);
    scene.portal("casement", window);
    scene.root().merge_patch(
        Json::parse(R"({"extras": {"id": 9007199254740993, "none": []}, "extensions": {"ACME_x": {"a": [{}]}}})"));
    scene.root()["extensionsUsed"].push_back("ACME_x");
    const std::filesystem::path source = save(scene);
    const std::string before = readFile(source);
    CHECK(run(fmt::format("infer {0} -o {0}", source.string())).status == 2);
    CHECK(readFile(source) == before);

    for (const std::string flags : {"a.glb", "b.gltf", "c.glb --named"}) {
        const std::filesystem::path folder = scratch("");
        REQUIRE(run(fmt::format("infer {} -o {}{}", source.string(), folder.string(), flags)).status == 0);
        const std::filesystem::path output = folder / flags.substr(0, flags.find(' '));
        const Json root = readContainer(output, false).root;
        CHECK((root["extras"] == scene.root()["extras"] && root["extensions"] == scene.root()["extensions"]));
        const Level level = open(output);
        CHECK(level.areas->names() == std::vector<std::string>{"exterior", "hall", "room_1"});
        CHECK(level.areas->portals().size() == 2);
        CHECK(level.scene->triangleCount() == loadScene(source).triangleCount());
        REQUIRE(level.scene->sceneBoxes.size() == 2);
        const Look& hall = level.scene->sceneBoxes[0].look;
        CHECK((hall.exposure > 1 && level.scene->sceneBoxes[1].look.exposure > hall.exposure + 1 && hall.glare > 0 &&
               hall.farDistance > 5.6f));
        CHECK(has(run(fmt::format("infer {} -o {}again.glb", output.string(), folder.string())).out,
                  "0 areas and 0 portals, with 0 scene boxes"));
    }
}

TEST_CASE("inferred volumes are the same once saved and they fit the schemas") {
    needShell();
    GltfWriter scene = onGround(shell(kLowRoom, 0.2f, {{{-0.2f, 1, 1}, {0, 2, 3}}}).turned(0.4f));
    scene.part("tent", kit::prism({{0, 0}, {6, 0}, {6, 1}, {3, 4}, {0, 1}}, 0, 5).flipped().moved({0, 0, 14}), -1);
    const SceneFile file{save(scene), {}};
    const OpenedLevel opened = openLevel(file, {}, InferScope::Everything);
    SideFile side;
    addVolumes(side, *opened.level->scene, opened.inference.value_or(Inference{}).volumes);
    REQUIRE(side.volumes.size() == 3);
    const Scene saved = file.tagged(side);
    CHECK(hashVolumes(saved) == hashVolumes(*opened.level->scene));
    CHECK(saved.meshes.isCopyOf(opened.level->scene->meshes));
    for (const Json& entry : side.volumes)
        for (const char* extension : kVolumeExtensions)
            if (entry.contains(extension)) CHECK(fitsSchema(entry[extension], extension));
}

TEST_CASE("commands infer by default and say so and info does not") {
    const std::string scene = save(onGround(shell(kLowRoom, 0.05f))).string();
    const std::filesystem::path points = scratch("points.json");
    writeFileAtomically(points, R"([{"position": [0, 1.4, 2], "normal": [1, 0, 0]}])");
    const std::string probe =
        fmt::format("probe {} --points {} --set bake.cellSize=2 --set bake.lines=128", scene, points.string());
    const Outcome sealed = run(probe);
    CHECK(has(sealed.err, "inferred 1 area and 0 portals"));
    CHECK(Json::parse(sealed.out)[0] == Json{{"ambient", 0.0}, {"light", {0.0, 0.0, 0.0}}, {"area", "room_1"}});
    CHECK(Json::parse(run(probe + " --set scene.infer=false").out)[0]["ambient"] > 0.01);
    CHECK(Json::parse(run("info --json " + scene).out)["areas"].empty());

    const std::string bake = scratch("house.lsao").string();
    REQUIRE(run(fmt::format("bake {} -o {} --set bake.lines=128", scene, bake)).status == 0);
    CHECK(!has(run(probe + " --bake " + bake).err, "stale"));
}

}  // namespace lt::test
