// What an edit keeps of the level before it must be just what resolving and planning the edited level afresh gives.
#include <nlohmann/json.hpp>

#include "air/kept_owners.h"
#include "bake/gpu/gpu_level.h"
#include "bake/kept/kept_bricks.h"
#include "bake/rays/gpu_first_light.h"
#include "base/parallel.h"
#include "base/random.h"
#include "geometry/groups.h"
#include "level/zoning/air_trees.h"
#include "scene/scene_hash.h"
#include "tests/support/session.h"

namespace lt::test {
namespace {

bool isSameSide(const Level& a, SideCode inA, const Level& b, SideCode inB) {
    if (inA < kCutBit || inB < kCutBit) return inA == inB;
    const Cut& p = a.cuts[inA - kCutBit];
    const Cut& q = b.cuts[inB - kCutBit];
    return p.plane == q.plane && isSameSide(a, p.above, b, q.above) && isSameSide(a, p.below, b, q.below);
}

bool isSameZoning(const Level& a, const Level& b) {
    const auto isSamePortal = [](const Portal& p, const Portal& q) {
        return std::tie(p.name, p.back, p.front, p.open, p.centre, p.halfSize, p.throat, p.firstOpening) ==
               std::tie(q.name, q.back, q.front, q.open, q.centre, q.halfSize, q.throat, q.firstOpening);
    };
    const auto areSameSides = [&](const Sides& p, const Sides& q) {
        return isSameSide(a, p[0], b, q[0]) && isSameSide(a, p[1], b, q[1]);
    };
    const auto isSameFace = [&](const Facet& p, const Facet& q) {
        return p.bits == q.bits && triangleOf(p).corners == triangleOf(q).corners && isSameSide(a, p.front, b, q.front);
    };
    return a.areas->names() == b.areas->names() && a.air->nodes == b.air->nodes &&
           a.areas->air().nodes == b.areas->air().nodes &&
           std::ranges::equal(a.areas->fences().triangles(), b.areas->fences().triangles(), {}, &Triangle::corners,
                              &Triangle::corners) &&
           std::ranges::equal(a.areas->portals(), b.areas->portals(), isSamePortal) &&
           std::ranges::equal(a.sides, b.sides, areSameSides) &&
           std::ranges::equal(a.portalFaces, b.portalFaces, isSameFace);
}

bool areSameOwners(const Owners& a, const Owners& b) {
    return a.ofCell == b.ofCell && a.spaces == b.spaces && a.ways == b.ways && a.isInPortal == b.isInPortal;
}

bool isSameList(const DrawList& a, const DrawList& b) {
    const auto keyOf = [](const Batch& batch) {
        return std::tie(batch.material, batch.first, batch.count, batch.area, batch.bounds.min, batch.bounds.max);
    };
    return haveSameBytes(a.triangles, b.triangles) && a.instances == b.instances &&
           std::ranges::equal(a.batches, b.batches, {}, keyOf, keyOf);
}

bool isSamePlan(const CellPlan& a, const CellPlan& b) {
    return haveSameBytes(a.layout->bricks, b.layout->bricks) && haveSameBytes(a.layout->splits, b.layout->splits) &&
           haveSameBytes(a.sites, b.sites);
}

/// Edits a level as the viewer does, and bakes nothing.
class EditedLevel {
public:
    EditedLevel(const std::filesystem::path& path, const BakeSettings& settings) : settings_{settings} {
        live.open(path);
        settle();
        plan_ = planner_.planFor(live.ready(), settings_);
    }

    const Scene& scene() const { return live.ready()->scene(); }
    const CellPlan& plan() const { return *plan_; }
    VolumeRef area(size_t index) const { return refTo(scene(), VolumeKind::Area, index); }
    VolumeRef portal(size_t index) const { return refTo(scene(), VolumeKind::Portal, index); }

    /// Waits for the edit or the undo that has been asked for, and compares. Gives how the level has changed.
    ZoningChange check() {
        const std::shared_ptr<const viewer::ReadyLevel> before = live.ready();
        settle();
        const Level& level = live.ready()->level();
        REQUIRE(level.geometry == before->level().geometry);
        const Level fresh = resolveLevel(level.scene, {}, {level.geometry});
        CHECK(isSameZoning(level, fresh));
        CHECK(areSameOwners(ownersOf(level), ownersOf(fresh)));
        CHECK(!isSameZoning(before->level(), fresh));  // the control
        CHECK(level.sceneHash() == hashScene(*level.scene));
        CHECK(live.ready()->surfaces.geometry == before->surfaces.geometry);
        CHECK(isSameList(live.ready()->surfaces, listSurfaces(level)));

        const CellPlan freshPlan = planCells(fresh, Tracer{fresh}, settings_);
        changedPlans += int(!isSamePlan(*plan_, freshPlan));
        plan_ = planner_.planFor(live.ready(), settings_);
        CHECK(isSamePlan(*plan_, freshPlan));
        return {before->level(), level};
    }
    ZoningChange check(const std::string& label, const std::function<void(LevelEditor&)>& change) {
        INFO(label);
        live.edit(label, change);
        return check();
    }

    std::string message;
    viewer::LiveLevel live{sceneSettings, message};
    int changedPlans = 0;

private:
    void settle() {
        for (live.update(true); live.loading().isRunning() || (live.ready() && live.isBehind()); live.update(true))
            std::this_thread::sleep_for(std::chrono::milliseconds{1});
        INFO(message);
        REQUIRE(live.state() == viewer::LiveLevel::State::Current);
    }

    BakeSettings settings_;
    viewer::CellPlanner planner_;
    std::shared_ptr<const CellPlan> plan_;
};

/// One of each kind, to the first portal and the first area. Gives the boxes of all their changes.
std::vector<Box> checkEdits(EditedLevel& level) {
    std::vector<Box> boxes;
    const auto check = [&](const std::string& label, const std::function<void(LevelEditor&)>& change) {
        const ZoningChange changed = level.check(label, change);
        std::ranges::copy(changed.boxes(), std::back_inserter(boxes));
    };
    const VolumeRef portal = level.portal(0);
    Placement opening = placementOf(level.scene().portals[0].volume);
    const std::string name = level.area(0).name;
    const auto room = [&] {
        return level.area(
            std::ranges::find(level.scene().areas, name, [](const AreaTag& tag) { return tag.volume.name; }) -
            level.scene().areas.begin());
    };
    Placement box = placementOf(level.scene().areas[0].volume);

    check("close", [&](LevelEditor& editor) { editor.setKeys(portal, {{"open", false}}); });
    opening.centre.y += 0.3f;
    check("move a portal", [&](LevelEditor& editor) { editor.place(portal, opening); });
    check("open", [&](LevelEditor& editor) { editor.setKeys(portal, {{"open", true}}); });
    check("split", [&](LevelEditor& editor) { editor.split(room(), {box.axes[0], -dot(box.axes[0], box.centre)}); });
    level.live.undo();
    level.check();
    box.size *= 0.7f;
    check("shrink an area", [&](LevelEditor& editor) { editor.place(room(), box); });
    check("remove a portal", [&](LevelEditor& editor) { editor.removeWhole(portal); });
    check("rename, which renumbers", [&](LevelEditor& editor) { editor.rename(room(), "a hall"); });
    CHECK(level.changedPlans >= 3);  // the control
    return boxes;
}

/// Houses of one furnished room, 60 m apart along a plain. The first stands at the origin.
GltfWriter street(double turn) {
    constexpr int kHouses = 6;
    GltfWriter scene;
    scene.setRoot({.rotation = glm::angleAxis(turn, dvec3{0, 1, 0})});
    scene.part("ground", block({{-20, -1, -12}, {60 * kHouses, -0.2f, 16}}), -1);
    for (int i = 0; i < kHouses; ++i) {
        const vec3 at{60 * i, 0, 0};
        const std::string name = "house " + std::to_string(i);
        scene.part(name, shell(kWest, 0.2f, {kWestWindow}).add(block({{0.03f, 0, 1}, {0.6f, 1.2f, 2}})).moved(at), -1);
        scene.area(name + " room", {kWest.min + at, kWest.max + at});
        scene.portal(name + " window", {kWestWindow.min + at, kWestWindow.max + at});
    }
    return scene;
}

}  // namespace

TEST_CASE("an edited level has the zoning and the cells of a fresh one", "[slow]") {
    const bool isInferred = GENERATE(false, true);
    GltfWriter scene = house();
    if (isInferred) {
        scene = onGround(shell({kWest.min, kEastRoom.max}, 0.2f, {kWestWindow})
                             .add(pierced({{4, 0, 0}, {4.2f, 2.8f, 4}}, {kInnerDoor})));
    }
    EditedLevel level{save(scene), {.cellSize = 0.5f}};
    const Box shed = Box{kWest.min + vec3{0, 0, 40}, kWest.max + vec3{0, 0, 40}};
    const vec3 origin{level.scene().origin};
    for (const Box& box : checkEdits(level))
        if (!isInferred) CHECK(!box.overlaps({shed.min - origin, shed.max - origin}));
}

TEST_CASE("an edit of a long street looks only at its own house, however the street is turned", "[slow]") {
    EditedLevel level{save(street(GENERATE(0.0, 0.6))), {}};
    const std::shared_ptr<const OpenGround> ground = level.plan().openGround;
    const vec3 origin{level.scene().origin};
    for (const Box& box : checkEdits(level)) CHECK(Box{-origin, -origin}.grown(50).contains(box.centre()));
    CHECK(level.plan().openGround == ground);  // choosing all the cells again would have made another
}

TEST_CASE("the owners of the air are found again only round an edit") {
    EditedLevel edited{save(street(0.6)), {.cellSize = 4}};
    const std::shared_ptr<const viewer::ReadyLevel> before = edited.live.ready();
    edited.check("remove a portal", [&](LevelEditor& editor) { editor.removeWhole(edited.portal(0)); });
    const Level& level = edited.live.ready()->level();
    const AirMap& map = airMapOf(*level.geometry);

    // A wrong owner in the middle of a room stays only if nobody looks there.
    const auto isMended = [&](size_t room) {
        const uint cell = map.air.cellAt(level.areas->parts()[room].shape.bounds().centre());
        Owners spoilt = ownersOf(before->level());
        spoilt.ofCell[cell] = Owner(AreaId::Exterior);
        return areSameOwners(ownersAfterEdit(map, *level.areas, spoilt, *before->level().areas), ownersOf(level));
    };
    CHECK(!isMended(3));
    CHECK(isMended(0));  // the control
}

TEST_CASE("the trees of the air are written again only round an edit") {
    EditedLevel edited{save(street(0.6)), {.cellSize = 4}};
    const std::shared_ptr<const AirBranches> first = edited.live.ready()->level().airBranches;
    CHECK(std::ranges::count(first->isKept, 1) == 0);  // the control
    // The name comes last in order, so all the other rooms get new numbers.
    edited.check("rename", [&](LevelEditor& editor) { editor.rename(edited.area(0), "the last room"); });
    const AirBranches& branches = *edited.live.ready()->level().airBranches;
    CHECK(branches.keptFrom.lock() == first);
    CHECK(std::ranges::count(branches.isKept, 0) > 0);
    CHECK(std::ranges::count(branches.isKept, 1) > std::ranges::count(branches.isKept, 0));
}

TEST_CASE("the change over two edits is the same as to a fresh level, though one only renames a room") {
    const bool renamesFirst = GENERATE(false, true);
    EditedLevel edited{save(street(0)), {.cellSize = 4}};
    const std::shared_ptr<const viewer::ReadyLevel> first = edited.live.ready();
    for (const bool renames : {renamesFirst, !renamesFirst}) {
        edited.check("edit", [&](LevelEditor& editor) {
            if (renames)
                editor.rename(edited.area(0), "house 0 hall");  // it keeps its number
            else
                editor.removeWhole(edited.portal(edited.scene().portals.size() - 1));
        });
    }
    const Level& level = edited.live.ready()->level();
    const Level fresh = resolveLevel(level.scene, {}, {level.geometry});
    CHECK(ZoningChange{first->level(), level}.boxes() == ZoningChange{first->level(), fresh}.boxes());
}

TEST_CASE("fences that edits have changed answer as a new list of the same ones does") {
    constexpr uint kCount = 400;
    Random random{1};
    const auto point = [&] { return 4.0f * vec3{random.unit(), random.unit(), random.unit()}; };
    std::vector<Triangle> all;
    for (uint i = 0; i < kCount; ++i) {
        const vec3 at = point();
        all.push_back(i % 2 == 1 ? all.back() : Triangle{{at, at + point() / 4.0f, at + point() / 4.0f}});  // for ties
    }
    std::vector<bool> isThere(kCount);
    const auto fresh = [&] {
        std::vector<uint> numbers;
        for (uint i = 0; i < kCount; ++i)
            if (isThere[i]) numbers.push_back(i);
        return Fences{pick(all, numbers), numbers};
    };
    for (uint i = 0; i < kCount; ++i) isThere[i] = i % 3 != 0;
    Fences fences = fresh();
    int hits = 0;
    for (uint edit = 0; edit < 30; ++edit) {  // so many that the list is also made anew
        std::vector<uint> removed;
        std::vector<Fences::Fence> added;
        for (uint i = edit * edit % 37; i < kCount; i += 37) {
            if (isThere[i]) removed.push_back(i);
            if (!isThere[i]) added.push_back({all[i], i});
            isThere[i] = !isThere[i];
        }
        const Fences before = std::exchange(fences, fences.changed(removed, added));
        const Fences expected = fresh();
        CHECK(haveSameBytes(fences.triangles(), expected.triangles()));
        CHECK(fences.differencesFrom(before).size() == removed.size() + added.size());
        CHECK(fences.differencesFrom(expected).empty());
        for (int i = 0; i < 20; ++i) {
            const std::array ends{point(), point()};
            const auto numberHitIn = [&](const Fences& set) {
                return set.firstHit(ends[0], ends[1]).value_or(Fences::Hit{0, {{}, kCount}}).fence.number;
            };
            CHECK(numberHitIn(fences) == numberHitIn(expected));
            CHECK(fences.blocks(ends[0], ends[1]) == (numberHitIn(expected) != kCount));
            hits += int(numberHitIn(expected) != kCount);
        }
    }
    CHECK(hits > 100);  // the control
}

TEST_CASE("the GPU's rays follow an edit with the hierarchy that it has kept", "[slow]") {
    needOpenGl();
    const BakeSettings settings{.generator = GeneratorKind::Sweep, .cellSize = 1};
    EditedLevel edited{save(house()), settings};
    const std::vector<PlacedLamp> sun{
        {.shape = {.direction = normalize(vec3{1, -0.5f, 0.05f}), .isDirectional = 1}, .color = vec3{1}}};
    const auto sunlight = [&](BakeMemory& memory) {
        const viewer::ReadyLevel& ready = *edited.live.ready();
        return lightSurfacesOnGpu({ready.level(), ready.tracer(), edited.plan(), settings}, sun,
                                  std::vector<bool>(ready.level().areas->names().size(), true), memory, {});
    };
    BakeMemory kept;
    CellColors before = sunlight(kept);
    const GLuint nodes = kept.level->hierarchy.nodes.id();
    for (const bool isOpen : {false, true}) {
        edited.check("open or close", [&](LevelEditor& editor) {
            for (size_t i = 0; i < edited.scene().portals.size(); ++i)
                editor.setKeys(edited.portal(i), {{"open", isOpen}});
        });
        const CellColors after = sunlight(kept);
        CHECK(kept.level->facets.hasKeptSurfaces);
        CHECK(kept.level->hierarchy.nodes.id() == nodes);
        BakeMemory fresh;
        CHECK(after == sunlight(fresh));
        CHECK(after != std::exchange(before, after));  // the control
    }
}

TEST_CASE("an edit that changes no cell shares the plan's tables with the level before it") {
    EditedLevel level{save(house()), {.cellSize = 1}};
    const std::shared_ptr<const CellLayout> layout = level.plan().layout;
    level.check("close", [&](LevelEditor& editor) { editor.setKeys(level.portal(0), {{"open", false}}); });
    CHECK(level.plan().layout == layout);
    level.check("remove", [&](LevelEditor& editor) { editor.removeWhole(level.portal(0)); });
    CHECK(level.plan().layout != layout);  // the control
}

TEST_CASE("the cuts that edits replace do not pile up") {
    EditedLevel level{save(onGround(shell(kWest, 0.2f, {kWestWindow}))), {.cellSize = 4}};
    const size_t first = level.live.ready()->level().cuts.size();
    REQUIRE(first > 0);
    for (int i = 0; i < 12; ++i) {
        level.check("toggle", [&](LevelEditor& editor) { editor.setKeys(level.portal(0), {{"open", i % 2 == 1}}); });
        CHECK(level.live.ready()->level().cuts.size() <= 4 * first);
    }
}

TEST_CASE("a shape is the same one whatever the sign of its zeros") {
    const auto hashWith = [](float x) {
        return hashShape(std::array{Triangle{{{{x, 0, 0}, {1, 0, 0}, {0, 1, 0}}}}}, 0);
    };
    CHECK(hashWith(-0.0f) == hashWith(0));
    CHECK(hashWith(1e-6f) != hashWith(0));  // the control
}

TEST_CASE("the first edit of an inferred level reaches no further than a later one") {
    EditedLevel level{save(onGround(shell(kWest, 0.2f, {kWestWindow}))), {.cellSize = 2}};
    const auto setOpen = [&](bool isOpen) {
        return level
            .check("open or close", [&](LevelEditor& editor) { editor.setKeys(level.portal(0), {{"open", isOpen}}); })
            .boxes()
            .size();
    };
    const size_t first = setOpen(false);
    CHECK(first == setOpen(true));
}

}  // namespace lt::test
