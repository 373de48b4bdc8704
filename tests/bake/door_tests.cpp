// One bake for every state of its doors, against a fresh bake of each state.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/files.h"
#include "level/lights/light.h"
#include "lsao/bake_file.h"
#include "lsao/door_state.h"
#include "lsao/library/lighttight.h"
#include "tests/support/support.h"

namespace lt::test {
namespace {

/// Rooms of 4 m on a grid, with doorways between some of them and to the outside.
struct Plan {
    std::vector<ivec2> rooms;
    std::vector<std::pair<ivec2, ivec2>> doors;
    std::function<void(GltfWriter&)> furnish = [](GltfWriter&) {};

    static Box airOf(ivec2 room) {
        const vec3 corner = 4.2f * vec3{room.x, 0, room.y};
        return {corner, corner + kAir.max};
    }

    /// With no `state` its portals are doors. With one, they are open or closed as its bits say.
    GltfWriter build(std::optional<uint> state = {}) const {
        std::vector<Box> holes;
        for (const auto& [a, b] : doors) {
            const vec3 middle = (airOf(a).centre() + airOf(b).centre()) / 2.0f * vec3{1, 0, 1};
            const vec3 half = a.x != b.x ? vec3{0.1f, 0, 0.5f} : vec3{0.5f, 0, 0.1f};
            holes.push_back({middle - half, middle + half + vec3{0, 2.1f, 0}});
        }
        Box all;
        for (const ivec2 room : rooms) all.add(holes.emplace_back(airOf(room)));
        Shape cut;
        for (const Box& wall : kit::piercedBoxes({all.min - vec3{0.2f, 0, 0.2f}, all.max + vec3{0.2f, 0, 0.2f}},
                                                 {holes.begin() + std::ssize(doors), holes.end()}))
            cut.add(pierced(wall, {holes.begin(), holes.begin() + std::ssize(doors)}));
        for (const float y : {-0.2f, 3.0f})
            cut.add(Box{{all.min.x - 0.2f, y, all.min.z - 0.2f}, {all.max.x + 0.2f, y + 0.2f, all.max.z + 0.2f}});
        GltfWriter scene;
        scene.part("house", cut, scene.material({.color = {0.7f, 0.6f, 0.5f}}));
        for (size_t i = 0; i < rooms.size(); ++i) scene.area(fmt::format("room {}", i), airOf(rooms[i]));
        for (size_t i = 0; i < doors.size(); ++i)
            scene.portal(fmt::format("door {}", i), holes[i],
                         !state            ? R"({"door": true})"
                         : *state >> i & 1 ? "{}"
                                           : R"({"open": false})");
        furnish(scene);
        return scene;
    }

    std::vector<float> fractionsOf(uint state) const {
        std::vector<float> fractions(doors.size());
        for (size_t i = 0; i < doors.size(); ++i) fractions[i] = float(state >> i & 1);
        return fractions;
    }

    /// Points and normals all over the rooms' surfaces, but for the corners.
    std::vector<std::pair<vec3, vec3>> probes() const {
        std::vector<std::pair<vec3, vec3>> points;
        for (const ivec2 room : rooms) {
            const Box air = airOf(room);
            for (int i = 0; i < 24; ++i) {
                const int axis = i % 3;
                const float side = float(i / 3 % 2);
                vec3 at = vec3{i / 6 % 2 ? 0.2f : 0.8f};
                at[(axis + 1) % 3] = i / 12 ? 0.25f : 0.75f;
                at[axis] = side;
                vec3 normal{0};
                normal[axis] = 1 - 2 * side;
                points.emplace_back(mix(air.min, air.max, at), normal);
            }
        }
        return points;
    }
};

const Plan kRow{{{0, 0}, {1, 0}, {2, 0}}, {{{-1, 0}, {0, 0}}, {{0, 0}, {1, 0}}, {{1, 0}, {2, 0}}}};
const Plan kRing{{{0, 0}, {1, 0}, {1, 1}, {0, 1}},
                 {{{-1, 0}, {0, 0}}, {{0, 0}, {1, 0}}, {{1, 0}, {1, 1}}, {{1, 1}, {0, 1}}, {{0, 1}, {0, 0}}}};

/// Holds a state to a fresh bake of it, and gives the median and the worst ratio.
vec2 compare(const Plan& plan, const Bake& posed, const Bake& fresh, const RenderSettings& settings) {
    std::vector<float> ratios{1};
    for (const auto& [position, normal] : plan.probes()) {
        const auto lightIn = [&, point = position - vec3{fresh.origin}, n = normal](const Bake& bake) {
            return luminance(
                readLight(bake, daylightOf(settings, {}), 0, bake.areas->placeBefore(point, n), point, n).baked());
        };
        if (const float truth = lightIn(fresh); truth == 0)
            CHECK(lightIn(posed) == 0);
        else
            ratios.push_back(std::max(lightIn(posed) / truth, truth / lightIn(posed)));
    }
    std::ranges::sort(ratios);
    return {ratios[ratios.size() / 2], ratios.back()};
}

void checkStates(const Plan& plan, const std::vector<uint>& states, const Settings& settings) {
    const Bake bake = decodeBake(encodeBake(colorBakeOf(open(plan.build()), settings)));
    for (const uint state : states) {
        const Bake fresh = colorBakeOf(open(plan.build(state)), settings);
        const vec2 ratios = compare(plan, withDoors(bake, plan.fractionsOf(state)), fresh, settings.render);
        INFO(fmt::format("state {:b}: median {:.3f}, worst {:.3f}", state, ratios.x, ratios.y));
        CHECK(ratios.x <= 1.15f);
        CHECK(ratios.y <= 2);
    }
}

Settings underSky(int lines) {
    return {.bake = {.generator = GeneratorKind::Trace, .cellSize = 1, .lines = lines}, .render = {.sunIntensity = 0}};
}

}  // namespace

TEST_CASE("three doors in a row give each of their eight states", "[slow]") {
    checkStates(kRow, {0, 1, 2, 3, 4, 5, 6, 7}, underSky(2048));
}

TEST_CASE("a ring of rooms gets its light either way round", "[slow]") {
    checkStates(kRing, {0b11110, 0b00001, 0b01111, 0b11101, 0b10011, 0b10111}, underSky(2048));
}

TEST_CASE("the long way round a ring of rooms is as bright whatever the seed", "[slow]") {
    Settings settings = underSky(2048);
    for (const int seed : {2, 3, 4, 5}) {
        settings.bake.seed = seed;
        checkStates(kRing, {0b11101}, settings);
    }
}

TEST_CASE("doors shut out the lamps and the emissive surfaces and the sun", "[slow]") {
    Plan plan = kRow;
    plan.furnish = [](GltfWriter& scene) {
        scene.lamp("bulb", {{11.5f, 2, 2}}, 0.05f * kUnitLamp, {1, 0.3f, 0.1f});
        scene.part("panel", block({{0.5f, 1, 3.9f}, {1.5f, 2, 4}}),
                   scene.material({.more = R"({"emissiveFactor": [0.01, 0.02, 0.05]})"}));
    };
    Settings settings = underSky(4096);
    settings.render = {.sunAzimuth = -90, .sunElevation = 15, .skyIntensity = 0};
    checkStates(plan, {0b000, 0b010, 0b100, 0b011}, settings);
}

TEST_CASE("the sweep splits the light by doors as the trace generator does", "[slow]") {
    const Plan plan{{{0, 0}, {1, 0}}, {{{-1, 0}, {0, 0}}, {{0, 0}, {1, 0}}, {{1, 0}, {2, 0}}}};
    const Settings settings = underSky(1024);
    BakeSettings swept = settings.bake;
    swept.generator = GeneratorKind::Sweep;
    const Level level = open(plan.build());
    const Bake bake = bakeOf(level, swept);
    const Bake traced = bakeOf(level, settings.bake);
    for (const uint state : {0b000, 0b010, 0b001, 0b011, 0b110}) {
        const std::vector<float> fractions = plan.fractionsOf(state);
        const vec2 ratios = compare(plan, withDoors(bake, fractions), withDoors(traced, fractions), settings.render);
        INFO(fmt::format("state {:b}: median {:.3f}, worst {:.3f}", state, ratios.x, ratios.y));
        CHECK(ratios.x <= 1.15f);
        CHECK(ratios.y <= 2);
    }
}

TEST_CASE("a terrace with more doors than a mask has bits keeps each room behind its own", "[slow]") {
    constexpr int kRooms = 34;
    Plan plan;
    for (int i = 0; i < kRooms; ++i) {
        plan.rooms.emplace_back(i, 0);
        plan.doors.push_back({{i, -1}, {i, 0}});
        if (i > 0) plan.doors.push_back({{i - 1, 0}, {i, 0}});
    }
    BakeSettings settings = underSky(128).bake;
    settings.cellSize = 2;
    const Bake bake = bakeOf(open(plan.build()), settings);
    for (const int room : {1, 17, 33}) {  // the doors of the first and the last are 64 apart
        std::vector<float> fractions(plan.doors.size());
        fractions[2 * room - 1] = 1;
        const Bake posed = withDoors(bake, fractions);
        for (int other = 0; other < kRooms; ++other)
            CHECK((posed.read(Plan::airOf({other, 0}).centre(), kUp).ambient > 0) == (other == room));
    }
}

TEST_CASE("a door that is ajar gives light between shut and open and says what to upload") {
    const Bake bake = bakeOf(open(kRow.build()), underSky(256).bake);
    DoorState state{bake};
    const auto ambient = [&] { return state.bake().read({6.2, 0, 2}, kUp).ambient; };
    const float whole = ambient();
    REQUIRE(whole > 0);
    std::vector<uint8_t> uploaded{state.bytesOf(DoorTable::Cells).begin(), state.bytesOf(DoorTable::Cells).end()};
    for (int step = 0; step <= 20; ++step) {
        const float fraction = float(step) / 20;
        state.set(std::array{fraction, fraction, 1.0f});
        // Doors in a row multiply. A cell rounds the fourth root to 8 bits, which in the dimmest light is over 12%.
        const float expected = whole * fraction * fraction;
        const float code = std::max(255 * std::pow(expected, 0.25f), 1.0f);
        CHECK_THAT(ambient(), withinFraction(expected, std::max(0.12f, std::pow(1 + 0.5f / code, 4.0f) - 1)));
        size_t bytes = 0;
        for (const DoorState::Change& change : state.takeChanges()) {
            if (change.table != DoorTable::Cells) continue;
            std::ranges::copy(state.bytesOf(change.table).subspan(change.offset, change.size),
                              &uploaded[change.offset]);
            bytes += change.size;
        }
        CHECK(std::ranges::equal(uploaded, state.bytesOf(DoorTable::Cells)));
        CHECK(bytes < uploaded.size());
    }
    CHECK(state.takeChanges().empty());
    CHECK(!bakeOf(open(kRow.build(7)), underSky(64).bake).doorTerms);  // a level with no doors pays nothing
}

TEST_CASE("the library keeps the doors apart from the bake") {
    GltfWriter scene = kRow.build();
    for (Json& node : scene.root()["nodes"])
        if (node["name"] == "door 1") node["extensions"]["LT_portal"]["open"] = false;
    const std::string bytes = encodeBake(bakeOf(open(scene), underSky(128).bake));
    LighttightBake* bake = lighttightOpenMemory(bytes.data(), bytes.size(), nullptr, 0);
    REQUIRE(lighttightDoorCount(bake) == 3);
    CHECK(std::string{lighttightDoorName(bake, 1)} == "door 1");
    CHECK(lighttightDoorName(bake, 3) == nullptr);
    const auto ambientIn = [](const LighttightBake* read) {
        const std::array position{6.2, 0.0, 2.0};
        return lighttightAmbient(read, lighttightPlace(read, position.data(), &kUp.x), position.data(), &kUp.x);
    };

    LighttightDoors* doors = lighttightNewDoors(bake);
    size_t count = 1;
    lighttightTakeChanges(doors, &count);
    CHECK(count == 0);
    CHECK(lighttightDoorFraction(doors, 1) == 0);
    CHECK(ambientIn(lighttightDoorsBake(doors)) == 0);
    lighttightSetDoor(doors, 1, 7);
    lighttightSetDoor(doors, 9, 1);
    CHECK(lighttightDoorFraction(doors, 1) == 1);
    CHECK(ambientIn(lighttightDoorsBake(doors)) > 1e-4f);
    CHECK(ambientIn(bake) == 0);  // the bake itself keeps its first state
    const LighttightChange* first = lighttightTakeChanges(doors, &count);
    const std::span changes{first, count};
    CHECK(changes.front().table == LIGHTTIGHT_PORTALS);
    CHECK(changes.back().table == LIGHTTIGHT_CELLS);
    lighttightFreeDoors(doors);
    lighttightClose(bake);
}

TEST_CASE("probe opens doors by name in a bake and in both references", "[slow]") {
    const std::filesystem::path scene = save(kRow.build());
    const std::filesystem::path points = scratch("points.json");
    const std::filesystem::path bake = scratch("row.lsao");
    writeFileAtomically(points, R"([{"position": [2, 0, 2], "normal": [0, 1, 0]}])");
    REQUIRE(run(fmt::format("bake {} -o {} --set bake.lines=512 --set bake.cellSize=1", scene.string(), bake.string()))
                .status == 0);
    const auto probe = [&](const std::string& flags) {
        return run(fmt::format("probe --points {} {}", points.string(), flags));
    };
    for (const std::string& source :
         {"--bake " + bake.string(), fmt::format("{} --bake {}", scene.string(), bake.string()),
          scene.string() + " --reference portal", scene.string() + " --reference physical"}) {
        INFO(source);
        const auto ambientWith = [&](const char* flag) {
            return Json::parse(probe(source + flag).out)[0]["ambient"].get<double>();
        };
        CHECK(ambientWith(" --open 'door 0=0'") == 0);
        CHECK_THAT(ambientWith(" --open 'door 0=0.5'"), withinFraction(ambientWith("") / 2, 0.06));
    }
    for (const auto& [flag, says] : {std::pair{"gate=1", "use one of door 0, door 1"},
                                     {"'door 0=2'", "from 0 to 1"},
                                     {"'door 0'", "from 0 to 1"}}) {
        const Outcome outcome = probe(fmt::format("--bake {} --open {}", bake.string(), flag));
        CHECK(outcome.status == 2);
        CHECK(has(outcome.err, says));
    }
}

}  // namespace lt::test
