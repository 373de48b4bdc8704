#include "tests/support/support.h"

#include <fmt/core.h>

#include <random>

#include "bake/color/color_baker.h"
#include "base/error.h"
#include "base/files.h"
#include "base/gl/context.h"
#include "pipeline/open_level.h"
#include "tests/support/system.h"
#include "validation/leaks/leaks.h"

namespace lt::test {

/// No test may find what an earlier run has left there.
[[maybe_unused]] const bool kCacheOff = setVariable("LIGHTTIGHT_CACHE", "off");

std::filesystem::path scratch(const std::string& name) {
    struct Folder {
        std::filesystem::path path =
            std::filesystem::temp_directory_path() / fmt::format("lighttight-tests-{}", std::random_device{}());
        int made = 0;
        ~Folder() {
            std::error_code ignored;
            remove_all(path, ignored);
        }
    };
    static Folder folder;
    const std::filesystem::path own = folder.path / std::to_string(++folder.made);
    create_directories(own);
    return own / name;
}

std::optional<std::filesystem::path> corpus(const std::string& name) {
    const char* folder = std::getenv("LIGHTTIGHT_CORPUS");
    if (folder != nullptr && *folder != 0) return std::filesystem::path{folder} / name;
    WARN("SKIPPED: LIGHTTIGHT_CORPUS is not set");
    return {};
}

std::filesystem::path fixture(const std::string& name) {
    return std::filesystem::path{LIGHTTIGHT_SOURCE} / "tests/fixtures" / name;
}

void needOpenGl() {
    static const auto* const context = new gl::HeadlessContext;  // never freed: the driver may be gone by then
    REQUIRE(context != nullptr);
}

std::filesystem::path save(const GltfWriter& scene, const std::string& name) {
    std::filesystem::path path = scratch(name);
    scene.write(path);
    return path;
}

Level open(const std::filesystem::path& path, const SceneSettings& settings) {
    return resolveLevel(std::make_shared<Scene>(loadScene(path, settings)));
}

Level openInferring(const std::filesystem::path& path, const SideFile& side) {
    return *openLevel(SceneFile{path, {}}, side, InferScope::NewRooms).level;
}

std::vector<Finding> findingsOf(const Level& level) {
    const Settings settings{.bake = {.generator = GeneratorKind::Trace, .cellSize = 1, .bounces = 3, .lines = 128}};
    std::vector<Finding> findings = findLeaks(level, Tracer{level}, bakeOf(level, settings.bake), settings);
    for (const Finding& finding : findings) UNSCOPED_INFO(finding.id << ": " << finding.message);
    return findings;
}

std::vector<FindingKind> kindsOf(const std::vector<Finding>& findings) {
    std::vector<FindingKind> kinds;
    kinds.reserve(findings.size());
    for (const Finding& finding : findings) kinds.push_back(finding.kind);
    return kinds;
}

BakeSettings quick(GeneratorKind generator, float cellSize) {
    return {.generator = generator, .cellSize = cellSize, .lines = 1024};
}

Bake bakeOf(const Level& level, const BakeSettings& settings) {
    if (settings.generator == GeneratorKind::Sweep) needOpenGl();
    return bakeLevel(level, Tracer{level}, settings).bake;
}

Bake colorBakeOf(const Level& level, const Settings& settings) {
    Bake bake = bakeOf(level, settings.bake);
    bakeColorLayers(bake, level, Tracer{level}, settings);
    return bake;
}

GeneratorKind eachGenerator() {
    const GeneratorKind generator = GENERATE(GeneratorKind::Trace, GeneratorKind::Sweep);
    UNSCOPED_INFO((generator == GeneratorKind::Trace ? "trace" : "sweep"));
    return generator;
}

dvec3 vectorOf(const Json& numbers) {
    return {numbers[0].get<double>(), numbers[1].get<double>(), numbers[2].get<double>()};
}

void checkAmbient(const Bake& bake, const Json& probes) {
    std::vector<double> ratios;
    for (const Json& probe : probes) {
        INFO(probe.dump());
        const float ambient = bake.read(vectorOf(probe["position"]), normalize(vectorOf(probe["normal"]))).ambient;
        if (const double truth = probe["ambient"]; truth == 0)
            CHECK(ambient == 0);
        else
            ratios.push_back(std::max(ambient / truth, truth / ambient));
    }
    std::ranges::sort(ratios);
    CHECK(ratios[ratios.size() / 2] <= 1.15);
    CHECK(ratios.back() <= 1.6);
}

Shape shell(const Box& air, float wall, const std::vector<Box>& holes) {
    Shape shape;
    Box covered = air;
    for (const int axis : {0, 2, 1}) {
        Box low = covered;
        Box high = covered;
        low.max[axis] = air.min[axis];
        high.min[axis] = air.max[axis];
        low.min[axis] = covered.min[axis] -= wall;
        high.max[axis] = covered.max[axis] += wall;
        shape.add(pierced(low, holes)).add(pierced(high, holes));
    }
    return shape;
}

GltfWriter onGround(const Shape& shape, int material) {
    GltfWriter scene;
    scene.part("ground", block({{-12, -0.7f, -12}, {24, -0.3f, 24}}), -1);
    scene.part("building", shape, material);
    return scene;
}

Shape sheet(const Box& flat, int axis, float sign) {
    Shape shape;
    for (const Triangle& face : boxTriangles(flat))
        if (face.doubleAreaNormal()[axis] * sign > 0) shape.add(face);
    return shape;
}

Outcome run(const std::string& arguments, const std::string& environment) {
    const std::filesystem::path out = scratch("out");
    const std::filesystem::path err = scratch("err");
    const std::filesystem::path program = assetPath("").parent_path().parent_path() / "lighttight";
    const int status = runShell(
        fmt::format("{} '{}' {} >'{}' 2>'{}'", environment, program.string(), arguments, out.string(), err.string()));
    return {status, readFile(out), readFile(err)};
}

bool fitsSchema(const Json& value, const std::string& name) {
    const std::filesystem::path file = scratch("value.json");
    writeFileAtomically(file, value.dump());
    return runShell(fmt::format("'{}' -i '{}' '{}/docs/schemas/{}.schema.json'", LIGHTTIGHT_JSONSCHEMA, file.string(),
                                LIGHTTIGHT_SOURCE, name)) == 0;
}

std::string refusal(const std::function<void()>& work) {
    try {
        work();
    } catch (const InputError& error) {
        return error.what();
    }
    return {};
}

}  // namespace lt::test
