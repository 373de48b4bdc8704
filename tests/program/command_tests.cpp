// The program, run as a script would run it.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/files.h"
#include "tests/support/support.h"
#include "tests/support/system.h"

namespace lt::test {
namespace {

const char* const kNoOpenGl = "__EGL_VENDOR_LIBRARY_FILENAMES=/dev/null";

std::string houseWith(const std::vector<Box>& holes, const std::string& name = "house.glb",
                      const std::string& walls = "walls") {
    GltfWriter scene;
    scene.part(walls, shell(kAir, 0.05f, holes), -1);
    scene.area("room", kAir);
    scene.camera("inside", {2, 1.5f, 2}, {0, 1.5f, 2});
    return save(scene, name).string();
}

std::string fileOf(const std::string& name, const std::string& text) {
    std::string path = scratch(name).string();
    writeFileAtomically(path, text);
    return path;
}

std::string points() {
    return fileOf("points.json",
                  R"([{"position": [0, 1, 1], "normal": [2, 0, 0]}, {"position": [2, 3.05, 2], "normal": [0, 1, 0]}])");
}

void checkProbes(const Outcome& outcome) {
    INFO(outcome.err);
    REQUIRE(outcome.status == 0);
    const Json probes = Json::parse(outcome.out);
    CHECK((probes[0]["ambient"] == 0 && probes[0]["area"] == "room"));
    CHECK((probes[1]["ambient"] > 0.95 && probes[1]["area"] == "exterior"));
}

}  // namespace

TEST_CASE("info and bake and probe work together") {
    const std::string house = houseWith({});
    const Json info = Json::parse(run("info --json " + house).out);
    CHECK((info["triangles"] == 72 && info["areas"] == Json::parse(R"([{"name": "room"}])") &&
           info["portals"].empty() && info["sceneBoxes"].empty()));
    const std::string bake = scratch("house.lsao").string();
    REQUIRE(run(fmt::format("bake {} -o {}", house, bake)).status == 0);
    for (const std::string& source :
         {house, house + " --reference portal", house + " --reference physical", "--bake " + bake, bake})
        checkProbes(run(fmt::format("probe {} --points {}", source, points())));

    const std::string changed = houseWith({{{1, 1, -1}, {2, 2, 0}}});
    CHECK(has(run(fmt::format("probe {} --bake {} --points {}", changed, bake, points())).err, "stale"));
    CHECK(!has(run(fmt::format("probe {} --bake {} --points {}", house, bake, points())).err, "stale"));
    CHECK(run(fmt::format("validate {} --bake {}", changed, bake)).status == 2);
}

TEST_CASE("bad input gets one line and status 2") {
    const std::string house = houseWith({});
    const std::vector<std::pair<std::string, std::string>> calls{
        {"info missing.glb", "missing.glb"},
        {"info " + fileOf("cut.glb", readFile(house).substr(0, 300)), "cut off"},
        {"validate " + fileOf("words.gltf", "hello"), "words.gltf"},
        {"bake " + house + " -o x.lsao --set bake.cellSize=0.1", "0.25 to 8"},
        {"info " + house + " --settings " + fileOf("mine.json", R"({"bake.cellsize": 1})"), "mine.json"},
        {"probe " + house + " --points " + fileOf("points.json", R"([{"position": [0, 0]}])"), "point 1"},
        {"probe --bake " + house + " --points " + points(), "house.glb"},
        {"render " + house + " -o x.png --camera nowhere", "inside"},
        {"render " + house + " -o x.png --size 0x5", "--size"},
        {"render " + house + " -o x.png --view shiny", "ambient"},
        {"render " + house + " -o x.gif", ".png"},
        {"validate " + house + " --check all", "leaks"},
        {"validate " + house + " --baseline " + points(), "report"},
        {"bake " + house, "--output"},
    };
    for (const auto& [arguments, clue] : calls) {
        const Outcome outcome = run(arguments);
        INFO(arguments << ": " << outcome.err);
        CHECK((outcome.status == 2 && outcome.out.empty() && has(outcome.err, clue) &&
               std::ranges::count(outcome.err, '\n') == 1));
    }
}

TEST_CASE("with no OpenGL a bake is traced and a picture is status 3") {
    const std::string house = houseWith({});
    checkProbes(run(fmt::format("probe {} --points {} --set bake.generator=sweep", house, points()), kNoOpenGl));
    CHECK(run("validate --check leaks " + house, kNoOpenGl).status == 0);
    CHECK(run(fmt::format("render {} -o {}", house, scratch("x.png").string()), kNoOpenGl).status == 3);
    CHECK(run("view " + house, "DISPLAY= WAYLAND_DISPLAY=").status == 3);
}

TEST_CASE("render writes pictures and folders of frames", "[slow]") {
    const std::string house = houseWith({});
    const std::filesystem::path out = scratch("out");
    const auto render = [&](const std::string& name, const char* flags) {
        REQUIRE(run(fmt::format("render {} --size 48x32 -o {} {}", house, (out / name).string(), flags)).status == 0);
    };
    render("dark.exr", "--view ambient");
    render("leaky.exr", "--view ambient --set bake.visAreas=false");
    render("frames", "--fps 10 --seconds 0.3 --camera overview");
    CHECK(readExr(out / "dark.exr").at(24, 16)[0] == 0);
    CHECK(readExr(out / "leaky.exr").at(24, 16)[0] > 0.01f);
    CHECK(readImageFile(out / "frames/00002.png").at(24, 16)[0] > 90);
    CHECK(!exists(out / "frames/00003.png"));
}

TEST_CASE("validate fails on plain cells and passes with VisAreas", "[slow]") {
    const std::filesystem::path folder = scratch("report");
    const std::string call =
        fmt::format("validate {} --report {} --set bake.cellSize=2", houseWith({}), folder.string());
    CHECK(run(call).status == 0);
    CHECK(run(call + " --set bake.visAreas=false").status == 1);
    const Json report = readJsonFile(folder / "report.json");
    CHECK(report["findings"][0]["kind"] == "thin-wall");
    CHECK(!report["timing"].empty());
    CHECK(fitsSchema(report, "report"));
    CHECK(!fitsSchema(
        report.patch(Json::parse(R"([{"op": "replace", "path": "/findings/0/kind", "value": "draught"}])")), "report"));
    CHECK(has(readFile(folder / "index.html"), "data:image/webp;base64,UklGR"));
    CHECK(has(readFile(folder / "junit.xml"), R"(failures="1")"));
}

TEST_CASE("a baseline and a reason let known findings pass") {
    needShell();
    const Box first{{1, 0, -1}, {1.02f, 3, 0}};
    const Box second{{3, 0, 4}, {3.02f, 3, 5}};
    const std::filesystem::path folder = scratch("report");
    const std::string cracked = houseWith({first});
    const std::string check = "validate --check leaks --set validate.pictures=0 ";
    REQUIRE(run(check + cracked + " --report " + folder.string()).status == 1);
    const std::string id = readJsonFile(folder / "report.json")["findings"][0]["id"];
    const std::string known = check + "--baseline " + (folder / "report.json").string() + " ";
    CHECK(run(known + cracked).status == 0);
    CHECK(run(known + houseWith({first, second})).status == 1);
    CHECK(has(run(known + houseWith({})).out, "fixed: " + id));

    REQUIRE(run(fmt::format("accept {} {} --reason 'an arrow slit'", cracked, id)).status == 0);
    const Outcome accepted = run(check + cracked);
    CHECK((accepted.status == 0 && has(accepted.out, "1 accepted")));
}

TEST_CASE("one unreadable scene does not stop the rest and names stay text") {
    const std::filesystem::path folder = scratch("report");
    const std::string hostile = houseWith({{{1, 0, -1}, {1.02f, 3, 0}}}, "house.glb", "<script>&\"\x1b[2J\n");
    const Outcome outcome = run(fmt::format(
        "validate missing.glb {} --check leaks --set validate.pictures=0 --report {}", hostile, folder.string()));
    CHECK(outcome.status == 2);
    CHECK((has(outcome.out, "crack") && !has(outcome.out, "\x1b")));
    for (const char* name : {"index.html", "junit.xml"}) {
        std::string page = readFile(folder / name);
        if (has(name, ".html")) page.erase(page.rfind("<script"), 1);  // the page has one script of its own
        CHECK((has(page, "&lt;script") && !has(page, "<script") && !has(page, "\x1b") && has(page, "missing.glb")));
    }
}

TEST_CASE("the settings page lists the settings as they are") {
    needShell();
    CHECK(has(readFile(LIGHTTIGHT_SOURCE "/docs/settings.md"), run("settings").out));
}

}  // namespace lt::test
