#pragma once

#include "assets/kit/gltf_writer.h"
#include "bake/baker.h"
#include "pipeline/resolve_level.h"
#include "tests/support/catch.h"
#include "validation/finding.h"

namespace lt::test {

using kit::block;
using kit::GltfWriter;
using kit::pierced;
using kit::Shape;

/// A new path in a folder that goes when the tests end.
std::filesystem::path scratch(const std::string& name);

/// A file of the folder LIGHTTIGHT_CORPUS. Without one, it says that the test is skipped and gives nothing.
std::optional<std::filesystem::path> corpus(const std::string& name);

/// A file of tests/fixtures.
std::filesystem::path fixture(const std::string& name);

/// Makes an OpenGL context current for the rest of the run.
void needOpenGl();

std::filesystem::path save(const GltfWriter& scene, const std::string& name = "scene.glb");
Level open(const std::filesystem::path& path, const SceneSettings& settings = {});
inline Level open(const GltfWriter& scene) {
    return open(save(scene));
}

/// With what its tags leave out inferred, as the commands open it.
Level openInferring(const std::filesystem::path& path, const SideFile& side = {});
inline Level openInferring(const GltfWriter& scene) {
    return openInferring(save(scene));
}

/// Its errors and warnings, from a rough bake.
std::vector<Finding> findingsOf(const Level& level);
std::vector<FindingKind> kindsOf(const std::vector<Finding>& findings);

inline std::string areaAt(const Level& level, dvec3 point) {
    return level.areas->name(level.areas->placeAt(point - level.scene->origin).area);
}

inline size_t roomsOf(const Level& level) {
    return level.areas->names().size() - 1;
}

/// Enough lines for the tests' tolerances, and no more.
BakeSettings quick(GeneratorKind generator = GeneratorKind::Trace, float cellSize = 0.5f);
Bake bakeOf(const Level& level, const BakeSettings& settings = quick());

/// With its colour layers.
Bake colorBakeOf(const Level& level, const Settings& settings);
/// Runs the test once for each.
GeneratorKind eachGenerator();

dvec3 vectorOf(const Json& numbers);

/// Against a case's true values: zeros exactly, the median within 1.15x and the worst within 1.6x.
void checkAmbient(const Bake& bake, const Json& probes);

/// Six slabs round `air`, with the holes cut through them.
Shape shell(const Box& air, float wall, const std::vector<Box>& holes = {});
/// The shape as the node 'building', over a slab of ground whose top is 30 cm below 0.
GltfWriter onGround(const Shape& shape, int material = -1);
/// Two triangles whose front faces along +axis, or with a negative `sign` the other way. The box is flat.
Shape sheet(const Box& flat, int axis, float sign = 1);

struct Outcome {
    int status;
    std::string out, err;
};
/// Runs the program through the shell; `environment` goes before it.
Outcome run(const std::string& arguments, const std::string& environment = "");

/// Whether the value fits docs/schemas/NAME.schema.json, by the validator of the package python3-jsonschema.
bool fitsSchema(const Json& value, const std::string& name);

inline bool has(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

/// The message of the InputError that `work` throws, or nothing.
std::string refusal(const std::function<void()>& work);

/// The air of the room that most tests build.
inline const Box kAir{{0, 0, 0}, {4, 3, 4}};
/// The candelas that give a white surface a light of 1 from a metre away.
constexpr float kUnitLamp = 683 * kPi;
constexpr vec3 kUp{0, 1, 0};
constexpr vec3 kEast{1, 0, 0};

}  // namespace lt::test
