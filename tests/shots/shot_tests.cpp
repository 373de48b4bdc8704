// The check of another engine's pictures. Our own renderer stands for the engine: its cells owe nothing to the
// reference's paths. Each fault is then painted in by its formula.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/files.h"
#include "editor/shot_review.h"
#include "tests/support/lit_studio.h"
#include "tests/support/session.h"
#include "validation/shots/choose_shots.h"

namespace lt::test {
namespace {

const Box kVault{{4.2f, 0, 0}, {8.2f, 3, 4}};
const Box kHallWindow{{1, 1, 4}, {3, 2, 4.2f}};
const Box kVaultSlit{{8.2f, 0.5f, 3}, {8.4f, 1.5f, 3.006f}};
const Box kVaultDoorway{{6.5f, 0, -0.2f}, {7.5f, 2.1f, 0}};
constexpr vec3 kHallLamp{3, 2, 1.5f};
constexpr ivec2 kShotSize{160, 90};

/// A hall with a window and a lamp, and beside it a vault, which is sealed but for the holes. All walls are 20 cm
/// thick.
GltfWriter hallAndVault(std::vector<Box> holes = {}) {
    holes.push_back(kHallWindow);
    GltfWriter scene = onGround(shell({kAir.min, kVault.max}, 0.2f, holes).add(block({{4, 0, 0}, {4.2f, 3, 4}})));
    scene.part("chest", block({{5, 0, 0.5f}, {6, 0.8f, 1.2f}}), -1);
    scene.area("hall", kAir);
    scene.area("vault", kVault);
    scene.portal("window", kHallWindow);
    scene.lamp("sconce", {kHallLamp}, 0.3f * kUnitLamp);
    return scene;
}

Settings engineSettings(bool leaks) {
    Settings settings{.bake = quick(GeneratorKind::Trace, 1), .render = {.antiAliasing = false}};
    settings.bake.visAreas = !leaks;
    return settings;
}

/// Takes the shots of a level, and writes them as another engine might.
struct OtherEngine {
    explicit OtherEngine(const GltfWriter& scene, bool leaks = false, View view = View::Light)
        : path{save(scene)}, studio{open(path), engineSettings(leaks)} {
        list.showsMaterials = view != View::Light;
        studio.size = kShotSize;
        take(chooseShots(posed, 4, kShotSize).shots, view);
    }

    void take(std::vector<Shot> shots, View view = View::Light) {
        list.shots = std::move(shots);
        pictures.clear();
        for (const Shot& shot : list.shots) {
            studio.player.moveCamera(shot.cameraIn(*studio.level.scene), true);
            studio.frameAt(0, view);
            pictures.push_back(studio.renderer.readValues());
        }
    }

    /// Gives a pixel's new light, from its old one and its place in the scene's own coordinates.
    using Paint = std::function<float(float light, const Receiver& surface)>;

    std::filesystem::path write(float exposure = 1, const char* extension = ".exr", const Paint& paint = {}) const {
        const std::filesystem::path folder = scratch("shots");
        writeShotList(list, 1, folder);
        for (size_t k = 0; k < pictures.size(); ++k) {
            FloatImage values = pictures[k];
            Image codes{values.width, values.height};
            std::vector<PixelHit> hits =
                posed.tracePixels(list.shots[k].cameraIn(*studio.level.scene), kShotSize, false);
            for (size_t i = 0; i < values.channels.size(); ++i) {
                float& value = values.channels[i];
                PixelHit hit = hits[i / 4];
                hit.point += studio.level.scene->origin;
                value = exposure * (paint && hit.kind != PixelHit::Kind::Sky ? paint(value, hit) : value);
                codes.channels[i] = uint8_t(std::lround(srgbSteps(std::min(value, 1.0f))));
            }
            const std::filesystem::path file = folder / (list.shots[k].name + extension);
            if (file.extension() == ".exr")
                writeExr(file, values);
            else
                writePng(file, codes);
        }
        return folder;
    }

    std::vector<Finding> check(const std::filesystem::path& folder, const Settings& settings = {}) const {
        std::vector<Finding> faults;
        const LevelFaults find = [&]() -> const std::vector<Finding>& { return faults = findingsOf(studio.level); };
        return ShotCheck{studio.level, studio.tracer, folder, settings, find}.findings();
    }
    std::string refusalOf(const std::filesystem::path& folder, const Settings& settings = {}) const {
        return refusal([&] { check(folder, settings); });
    }

    std::filesystem::path path;
    LitStudio studio;
    PosedLevel posed{studio.level, studio.tracer, {}};
    ShotList list;
    std::vector<FloatImage> pictures;
};

/// The message of the one leak into the vault.
std::string leakIntoVault(std::vector<Finding> findings) {
    std::erase_if(findings, [](const Finding& f) { return f.area != "vault"; });
    REQUIRE(kindsOf(findings) == std::vector{FindingKind::EngineLeak});
    return findings[0].message;
}

}  // namespace

TEST_CASE("shots see the darkest room first and the outdoors too") {
    const std::filesystem::path scene = save(hallAndVault());
    const std::filesystem::path folder = scratch("chosen");
    const Outcome outcome = run(fmt::format("shots '{}' -o '{}' --size 320x180", scene.string(), folder.string()));
    REQUIRE(outcome.status == 0);
    CHECK(has(outcome.out, "from 2 of 2 rooms"));
    CHECK(fitsSchema(readJsonFile(folder / "shots.json"), "shots"));
    const Level level = open(scene);
    const std::vector<Shot> shots = readShotList(folder).shots;
    REQUIRE(shots.size() >= 3);
    CHECK(std::array{areaAt(level, shots[0].eye), areaAt(level, shots[1].eye), areaAt(level, shots[2].eye)} ==
          std::array<std::string, 3>{"vault", "hall", "exterior"});

    const Scene cameras = SceneFile{folder / "cameras.glb", {}}.tagged({});
    REQUIRE(cameras.cameras.size() == shots.size());
    for (size_t i = 0; i < shots.size(); ++i) {
        const Camera camera = cameraAt(cameras.cameras[i], restPose(cameras));
        CHECK(distance(dvec3{camera.position} + cameras.origin, shots[i].eye) < 1e-3);
        CHECK(dot(dvec3{camera.forward()}, normalize(shots[i].target - shots[i].eye)) > 0.9999);
        CHECK_THAT(glm::degrees(camera.yFov), within(shots[i].fov, 1e-3));
    }
}

TEST_CASE("right pictures pass at any exposure and each painted fault gets its cause", "[slow]") {
    const OtherEngine engine{hallAndVault()};
    for (const float exposure : {0.002f, 1.0f, 700.0f}) CHECK(engine.check(engine.write(exposure)).empty());
    for (const float exposure : {0.3f, 4.0f}) CHECK(engine.check(engine.write(exposure, ".png")).empty());

    const auto ambient = [](float light, const Receiver&) { return light + 0.05f; };
    CHECK(has(leakIntoVault(engine.check(engine.write(30, ".exr", ambient))), "same ambient light everywhere"));
    CHECK(has(leakIntoVault(engine.check(engine.write(1, ".png", ambient))), "same ambient light everywhere"));

    const auto unshadowed = [](float light, const Receiver& surface) {
        const vec3 toLamp = kHallLamp - surface.point;
        const bool isShaded = !kAir.grown(0.01f).contains(surface.point);
        return light +
               (isShaded ? 0.3f * std::max(dot(surface.normal, toLamp), 0.0f) / std::pow(length(toLamp), 3.0f) : 0);
    };
    CHECK(has(leakIntoVault(engine.check(engine.write(5, ".exr", unshadowed))), "'sconce' has no shadow"));

    const auto unlit = [](float light, const Receiver& surface) {
        return kAir.grown(0.01f).contains(surface.point) && surface.point.x < 2.5f ? light / 30 : light;
    };
    const std::vector<Finding> dark = engine.check(engine.write(1, ".exr", unlit));
    REQUIRE(!dark.empty());
    for (const Finding& finding : dark) CHECK((finding.kind == FindingKind::EngineDark && finding.area == "hall"));
}

TEST_CASE("a leak that shows on a prop is put down to the wall behind it", "[slow]") {
    const Box poster{{8.12f, 1, 1.4f}, {8.15f, 2.2f, 2.6f}};
    GltfWriter scene = hallAndVault();
    scene.part("poster", block(poster), -1);
    OtherEngine engine{scene};
    std::vector<Shot> shots = engine.list.shots;
    shots.push_back({.name = "poster", .eye = {5, 1.6, 3}, .target = poster.centre(), .size = kShotSize});
    engine.take(shots);
    const auto glow = [&](float light, const Receiver& surface) {
        return light + (poster.grown(0.01f).contains(surface.point) ? 0.05f : 0);
    };
    CHECK(has(leakIntoVault(engine.check(engine.write(1, ".exr", glow))), "comes through 'building'"));
}

TEST_CASE("in the level's own materials a lamp's highlight is no leak", "[slow]") {
    GltfWriter scene = hallAndVault();
    scene.part("piano", block({{0.5f, 0, 0.5f}, {3.5f, 0.3f, 3}}),
               scene.material({.color = vec3{0.04f}, .roughness = 0.4f}));
    const OtherEngine engine{scene, false, View::Composite};
    CHECK(engine.check(engine.write()).empty());
    const auto ambient = [](float light, const Receiver&) { return light + 0.02f; };
    CHECK(has(leakIntoVault(engine.check(engine.write(1, ".exr", ambient))), "too bright"));
}

TEST_CASE("a glow round a crack is the level's fault", "[slow]") {
    const OtherEngine engine{hallAndVault({kVaultSlit})};
    const auto glow = [](float light, const Receiver& surface) {
        const bool isNear = distance(surface.point, kVaultSlit.centre()) < 1.2f;
        return light + (isNear && kVault.grown(0.01f).contains(surface.point) ? 0.1f : 0);
    };
    CHECK(has(leakIntoVault(engine.check(engine.write(1, ".exr", glow))), "The level is at fault"));
    CHECK(engine.check(engine.write()).empty());
}

TEST_CASE("the light of a bake that lacks a door's leaf is put down to that door", "[slow]") {
    GltfWriter scene = hallAndVault({kVaultDoorway});
    scene.portal("door", kVaultDoorway);
    OtherEngine leafless{scene};
    const int leaf = scene.part("door", block({{6.5f, 0, -0.12f}, {7.5f, 2.1f, -0.08f}}), -1);
    scene.animate(leaf, "translation", {0, 1}, {{0, 0, 0, 0}, {-1, 0, 0, 0}});
    const OtherEngine engine{scene};
    CHECK(engine.check(engine.write()).empty());
    leafless.take(engine.list.shots);
    CHECK(has(leakIntoVault(engine.check(leafless.write())), "through the shut door 'door'"));
}

TEST_CASE("light that is missing in a room which a glowing panel lights is found", "[slow]") {
    GltfWriter scene = hallAndVault();
    scene.part("panel", block({{5.7f, 2.9f, 1.5f}, {6.7f, 3, 2.5f}}),
               scene.material({.more = R"({"emissiveFactor": [1, 1, 1],
                   "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 20}}})"}));
    const OtherEngine engine{scene};
    CHECK(engine.check(engine.write()).empty());
    const auto unlit = [](float light, const Receiver& surface) {
        return kVault.grown(0.01f).contains(surface.point) && surface.point.x > 7 ? light / 30 : light;
    };
    const std::vector<Finding> dark = engine.check(engine.write(1, ".exr", unlit));
    REQUIRE(!dark.empty());
    for (const Finding& finding : dark) CHECK((finding.kind == FindingKind::EngineDark && finding.area == "vault"));
}

TEST_CASE("pictures that cannot be judged are refused with the cause", "[slow]") {
    OtherEngine engine{hallAndVault()};
    CHECK(has(engine.refusalOf(engine.write(1e4f, ".png")), "too bright"));
    CHECK(has(engine.refusalOf(engine.write(1e-4f, ".png")), "too dark"));
    CHECK(has(engine.refusalOf(engine.write(), {.render = {.sunAzimuth = 325}}), "render.sunAzimuth=14"));
    const std::filesystem::path folder = engine.write();
    remove(folder / "02-hall.exr");
    CHECK(has(engine.refusalOf(folder), "neither 02-hall.exr nor 02-hall.png"));
    writeExr(folder / "02-hall.exr", FloatImage{100, 100});
    CHECK(has(engine.refusalOf(folder), "in that shape"));
    writeExr(folder / "02-hall.exr", engine.pictures[2]);
    CHECK(has(engine.refusalOf(folder), "does not show what the camera '02-hall' sees"));
    FloatImage flipped = engine.pictures[1];
    for (int y = 0; y < flipped.height; ++y)
        std::copy_n(engine.pictures[1].at(0, flipped.height - 1 - y), 4 * flipped.width, flipped.at(0, y));
    writeExr(folder / "02-hall.exr", flipped);
    CHECK(has(engine.refusalOf(folder), "upside down"));

    for (
        const auto& [text, cause] :
        {std::pair{R"({"version": 2})", "version 2"},
         {R"({"version": 1, "shots": []})", "no shots"},
         {R"({"version": 1, "shots": [{"name": "a"}]})", "'size'"},
         {R"({"version": 1, "shots": [{"name": "../a", "eye": [0, 0, 0], "target": [0, 0, 1], "fov": 60, "size": [9, 9]}]})",
          "a name that a file can have"}}) {
        writeFileAtomically(folder / "shots.json", text);
        CHECK(has(engine.refusalOf(folder), cause));
    }

    engine.list.shots.emplace_back(Shot{engine.list.shots[1]}).name = "again";
    for (float& value : engine.pictures.emplace_back(FloatImage{engine.pictures[1]}).channels) value *= 8;
    CHECK(has(engine.refusalOf(engine.write()), "3.0 stops brighter than '02-hall'"));
}

TEST_CASE("plain cells' leak through a wall is reported and known and accepted and shown", "[slow]") {
    OtherEngine engine{hallAndVault(), true};
    const std::filesystem::path folder = engine.write(20);
    const std::filesystem::path out = scratch("report");
    const std::string both =
        fmt::format("'{}' --shots '{}' --set bake.lines=128", engine.path.string(), folder.string());
    REQUIRE(run(fmt::format("validate {} --report '{}'", both, out.string())).status == 1);
    const Json report = readJsonFile(out / "report.json");
    CHECK(fitsSchema(report, "report"));
    CHECK_THAT(report["scenes"][0]["shots"]["gains"]["sun"].get<double>(), withinFraction(20, 0.25));
    REQUIRE(!report["findings"].empty());  // the worst comes first; the hall's walls leak too
    const Json& leak = report["findings"][0];
    CHECK((leak["kind"] == "engine-leak" && leak["area"] == "vault" && leak["nodes"][0] == "building"));
    CHECK(kVault.grown(0.01f).contains(vec3{vectorOf(leak["position"])}));
    CHECK(kVault.contains(vec3{vectorOf(leak["viewpoint"]["eye"])}));
    CHECK(has(leak["message"].get<std::string>(), "20 cm thick"));
    CHECK(has(readFile(out / "index.html"), "The engine&apos;s picture"));
    CHECK(run(fmt::format("validate {} --baseline '{}'", both, (out / "report.json").string())).status == 0);

    Session session{hallAndVault(), true};
    REQUIRE(session.bench.takeAsShots(folder));
    session.settle();
    const Finding shown = session.bench.findings.value_or(std::vector<Finding>{}).at(0);
    CHECK(shown.id == leak["id"].get<std::string>());
    viewer::ShotReview review;
    session.runUntil(
        [&] { return review.update(session.bench.shots, shown, session.bench.message) && review.pictures; });
    const ShotPictures pictures = review.pictures.value_or(ShotPictures{});
    const ivec2 worst{review.camera.project(shown.trail[1], kShotSize)};
    CHECK((pictures.engine.at(worst.x, worst.y)[1] > 150 && pictures.reference.at(worst.x, worst.y)[1] == 0));

    REQUIRE(run(fmt::format("accept {} {} --reason glows", both, shown.id)).status == 0);
    const std::string after = run("validate " + both).out;
    CHECK((has(after, "accepted " + shown.id) && !has(after, "error " + shown.id)));
}

}  // namespace lt::test
