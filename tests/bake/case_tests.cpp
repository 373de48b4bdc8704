// The cases of tests/fixtures/cases, whose true values are from Blender's Cycles.
#include <nlohmann/json.hpp>

#include "base/gl/context.h"
#include "level/trace/reference.h"
#include "tests/support/support.h"
#include "validation/leaks/leaks.h"

namespace lt::test {
namespace {

struct Case {
    std::string name;
    Json truth;
    std::filesystem::path scene;
    Settings settings;
};

std::vector<Case> casesWith(const char* key) {
    std::vector<Case> cases;
    const std::filesystem::path folder = fixture("cases");
    for (const auto& entry : std::filesystem::directory_iterator{folder}) {
        const Json truth = entry.path().extension() == ".json" ? readJsonFile(entry.path()) : Json::object();
        if (!truth.contains(key)) continue;
        Case& added =
            cases.emplace_back(Case{entry.path().stem().string(), truth, folder / truth["scene"].get<std::string>()});
        applySettings(added.settings, truth["settings"], entry.path());
    }
    REQUIRE(cases.size() >= 10);
    return cases;
}

void checkProbes(GeneratorKind generator) {
    for (Case& c : casesWith("probes")) {
        INFO(c.name);
        c.settings.bake.generator = generator;
        needOpenGl();
        // llvmpipe takes half a minute for each. These ask no more of the generator than three-rooms-turned-far does.
        const bool isRepeat = c.name == "three-rooms" || c.name.ends_with("-named") ||
                              c.name.ends_with("-short-volumes") || c.name.ends_with("-applied");
        if (isRepeat && generator == GeneratorKind::Sweep && gl::isSoftwareRenderer()) continue;
        const Bake bake = bakeOf(open(c.scene), c.settings.bake);
        checkAmbient(bake, c.truth["probes"]);
        for (const Json& probe : c.truth["probes"])
            CHECK(bake.areas->name(bake.read(vectorOf(probe["position"]), normalize(vectorOf(probe["normal"]))).area) ==
                  probe["area"].get<std::string>());
    }
}

}  // namespace

TEST_CASE("the trace generator meets every case", "[slow]") {
    checkProbes(GeneratorKind::Trace);
}

TEST_CASE("the sweep meets every case", "[slow]") {
    checkProbes(GeneratorKind::Sweep);
}

TEST_CASE("the portal reference meets every case within 5 percent and noise", "[slow]") {
    for (const Case& c : casesWith("probes")) {
        const Level level = open(c.scene);
        const Tracer tracer{level};
        const Reference reference{level, tracer, ReferenceKind::Portal, c.settings.bake};
        for (const Json& probe : c.truth["probes"]) {
            INFO(c.name << " " << probe.dump());
            const vec3 point{vectorOf(probe["position"]) - level.scene->origin};
            const vec3 normal{normalize(vectorOf(probe["normal"]))};
            const Estimate estimate =
                reference.estimateInParallel(point, normal, level.areas->placeBefore(point, normal).area, 65536, 1);
            const double truth = probe["ambient"];
            CHECK_THAT(estimate.mean(),
                       within(truth, 0.05 * truth + 4 * std::hypot(estimate.standardError(),
                                                                   probe["standardError"].get<double>())));
        }
    }
}

TEST_CASE("each case gives exactly its errors", "[slow]") {
    for (Case& c : casesWith("findings")) {
        INFO(c.name);
        const Level level = open(c.scene);
        c.settings.bake = quick(GeneratorKind::Trace, c.settings.bake.cellSize);
        std::vector<Finding> errors = findLeaks(level, Tracer{level}, bakeOf(level, c.settings.bake), c.settings);
        std::erase_if(errors, [](const Finding& finding) { return !finding.isError; });
        REQUIRE(errors.size() == c.truth["findings"].size());
        for (size_t i = 0; i < errors.size(); ++i) {
            const Json& truth = c.truth["findings"][i];
            const dvec3 position = dvec3{errors[i].position} + level.scene->origin;
            CHECK(std::string{nameOf(errors[i].kind)} == truth["kind"].get<std::string>());
            CHECK(distance(position, clamp(position, vectorOf(truth["min"]), vectorOf(truth["max"]))) <= 0.3);
        }
    }
}

TEST_CASE("gltfpack's output gives the same areas and portals") {
    const auto describe = [](const Level& level) {
        std::vector<std::string> lines = level.areas->names();
        for (const Portal& portal : level.areas->portals()) {
            const auto [first, second] = std::minmax(portal.back, portal.front);
            lines.push_back(portal.name + " " + level.areas->name(first) + " " + level.areas->name(second));
        }
        std::ranges::sort(lines);
        return lines;
    };
    const std::vector<std::string> expected = describe(open(fixture("cases/cottage.glb")));
    CHECK(expected.size() >= 8);
    CHECK(describe(open(fixture("cases/cottage-packed.glb"))) == expected);
}

}  // namespace lt::test
