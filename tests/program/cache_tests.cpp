// The cache, and the stored bakes that the viewer finds.
#include <fmt/core.h>

#include "base/files.h"
#include "lsao/bake_file.h"
#include "pipeline/packed_zoning.h"
#include "pipeline/stored_bake.h"
#include "tests/support/support.h"

namespace lt::test {
namespace {

GltfWriter untaggedHut(float windowWidth) {
    return onGround(shell(kAir, 0.2f, {{{1, 1, -0.2f}, {1 + windowWidth, 2, 0}}}));
}

std::vector<std::filesystem::path> filesIn(const std::filesystem::path& folder) {
    return {std::filesystem::directory_iterator{folder}, {}};
}

}  // namespace

TEST_CASE("a second bake comes from the cache unless something has changed", "[slow]") {
    const std::filesystem::path scene = save(untaggedHut(1));
    const std::filesystem::path home = scratch("cache");
    const auto bake = [&](const std::string& flags = "") {
        const std::filesystem::path output = scratch("out.lsao");
        const Outcome outcome = run(fmt::format("bake {} -o {} --set bake.lines=128 --set bake.cellSize=2 {}",
                                                scene.string(), output.string(), flags),
                                    "LIGHTTIGHT_CACHE=on XDG_CACHE_HOME=" + home.string());
        REQUIRE(outcome.status == 0);
        CHECK(has(outcome.err, "inferred 1 area and 1 portal"));
        return std::pair{has(outcome.out, "from the cache"), readFile(output)};
    };
    const auto [wasCached, first] = bake();
    CHECK(!wasCached);
    CHECK(bake() == std::pair{true, first});
    CHECK(bake("--set cache.enabled=false") == std::pair{false, first});
    CHECK(!bake("--set bake.maxAlbedo=0.2").first);
    const auto [keepsAmbient, otherSun] = bake("--set render.sunAzimuth=10");
    CHECK((keepsAmbient && otherSun != first));

    for (const std::filesystem::path& entry : filesIn(home / "lighttight")) {
        std::string bytes = readFile(entry);
        bytes[bytes.size() / 2] ^= 1;
        writeFileAtomically(entry, bytes);
    }
    CHECK(bake() == std::pair{false, first});
    untaggedHut(2).write(scene);
    CHECK(!bake().first);
}

TEST_CASE("packed sides serve only the same surfaces in the same order") {
    const auto hut = [](bool isGroundFirst) {
        const Box window{{1, 1, -0.2f}, {2, 2, 0}};
        const Shape ground = block({{-5, -0.1f, -5}, {9, 0.1f, 9}});  // it runs through the room, so it is cut
        GltfWriter scene;
        if (isGroundFirst) scene.part("ground", ground, -1);
        scene.part("walls", shell(kAir, 0.2f, {window}), -1);
        if (!isGroundFirst) scene.part("ground", ground, -1);
        scene.area("room", kAir);
        scene.portal("window", window);
        return open(scene);
    };
    const Level level = hut(true);
    REQUIRE(!level.cuts.empty());
    const std::string packed = packZoning(level);
    Level bare = level;
    bare.sides = {};
    bare.cuts = {};
    bare.portalFaces = {};
    CHECK(unpackZoning(bare, packed));
    CHECK(packZoning(bare) == packed);

    Level reordered = hut(false);
    CHECK(!unpackZoning(reordered, packed));
    CHECK(packZoning(resolveLevel(reordered.scene, {}, {.zoning = packed})) == packZoning(reordered));
}

TEST_CASE("a report has the same pictures whatever the cache holds", "[slow]") {
    GltfWriter leaky = untaggedHut(1);
    leaky.area("room", kAir);  // and no portal
    const std::filesystem::path scene = save(leaky);
    const std::string environment = "LIGHTTIGHT_CACHE=on XDG_CACHE_HOME=" + scratch("cache").string();
    const std::string flags = " --set bake.lines=128 --set bake.cellSize=2 --set scene.infer=false";
    const auto pictures = [&](const std::string& more, const std::string& variables) {
        const std::filesystem::path folder = scratch("report");
        const Outcome outcome =
            run(fmt::format("validate {} --check leaks --report {}{}{}", scene.string(), folder.string(), flags, more),
                variables);
        REQUIRE(outcome.status == 1);
        const std::string page = readFile(folder / "index.html");
        std::vector<std::string> found;
        for (size_t at = page.find("base64,"); at != std::string::npos; at = page.find("base64,", at + 1))
            found.push_back(page.substr(at, page.find('"', at) - at));
        return found;
    };
    const std::vector<std::string> fresh = pictures("", "LIGHTTIGHT_CACHE=off");
    REQUIRE(fresh.size() >= 4);
    // This leaves the sun's bounce in the cache.
    REQUIRE(
        run(fmt::format("bake {} -o {}{}", scene.string(), scratch("out.lsao").string(), flags), environment).status ==
        0);
    CHECK(pictures("", environment) == fresh);
    // With no OpenGL they can only come from the cache.
    const std::string withoutOpenGl = environment + " __EGL_VENDOR_LIBRARY_FILENAMES=none";
    CHECK(pictures("", withoutOpenGl) == fresh);
    CHECK(pictures(" --set render.sunAzimuth=10", withoutOpenGl).empty());
}

TEST_CASE("the cache drops what was used longest ago and leaves other files alone") {
    const std::filesystem::path folder = scratch("cache");
    const Cache cache{folder, 3500};
    const std::string bytes(1000, 'x');
    writeFileAtomically(folder / "notes.txt", std::string(9000, 'x'));
    for (const char* key : {"a", "b", "c"}) cache.write(key, bytes);
    for (const std::filesystem::path& entry : filesIn(folder))
        last_write_time(entry, last_write_time(entry) - std::chrono::hours{1});
    CHECK(cache.read("a") == bytes);
    CHECK(cache.read("c") == bytes);
    cache.write("d", bytes);
    CHECK((cache.read("a") && !cache.read("b") && cache.read("c") && cache.read("d")));
    CHECK(exists(folder / "notes.txt"));

    const Cache unwritable{folder / "notes.txt", 3500};
    unwritable.write("a", bytes);
    CHECK(!unwritable.read("a"));
}

TEST_CASE("several runs share the cache at once", "[slow]") {
    const std::filesystem::path scene = save(untaggedHut(1));
    const std::filesystem::path home = scratch("cache");
    const std::string command = fmt::format("bake {} -o {}/$i.lsao --quiet --set bake.lines=128 --set bake.cellSize=2",
                                            scene.string(), home.parent_path().string());
    run(command + " & done; wait; true",
        fmt::format("for i in 1 2 3 4; do LIGHTTIGHT_CACHE=on XDG_CACHE_HOME={}", home.string()));
    for (const char* name : {"2.lsao", "3.lsao", "4.lsao"})
        CHECK(readFile(home.parent_path() / name) == readFile(home.parent_path() / "1.lsao"));
    CHECK(filesIn(home / "lighttight").size() == 2);
}

TEST_CASE("the viewer takes the bake beside a scene only if it fits") {
    const std::filesystem::path scene = save(untaggedHut(1));
    const auto opened = [&] { return openLevel(SceneFile{scene, {}}, {}, InferScope::NewRooms); };
    const BakeSettings settings{.generator = GeneratorKind::Trace, .cellSize = 2, .lines = 128};
    std::string warning;
    const auto finds = [&](const BakeSettings& wanted) {
        return findStoredBake(opened(), wanted, nullptr, [&](const std::string& text) { warning = text; }).has_value();
    };
    CHECK(!finds(settings));
    writeFileAtomically(scene.parent_path() / "scene.lsao", encodeBake(bakeOf(*opened().level, settings)));
    CHECK(finds(settings));
    CHECK(finds({.cellSize = 2, .lines = 128}));
    CHECK(!finds({.cellSize = 1, .lines = 128}));
    untaggedHut(2).write(scene);
    CHECK(!finds(settings));
    CHECK(warning.empty());
    writeFileAtomically(scene.parent_path() / "scene.lsao", "LSAO, but cut off");
    CHECK(!finds(settings));
    CHECK(has(warning, "scene.lsao was not used"));
}

TEST_CASE("each demo has a bake that fits it") {
    for (const char* name : {"shrine", "townhouse", "leaky-house"}) {
        const std::filesystem::path scene = assetPath(fmt::format("{0}/{0}.glb", name));
        const Settings settings = sceneSettings(scene);
        const OpenedLevel opened =
            openLevel(SceneFile{scene, settings.scene}, readSideFile(scene), scopeFor(settings.scene));
        CHECK(findStoredBake(opened, settings.bake, nullptr, [](const std::string& text) { FAIL(text); }));
    }
}

}  // namespace lt::test
