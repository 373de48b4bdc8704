#include "tests/fuzz/targets.h"

#include <unistd.h>
#include <xxhash.h>
#include <zstd.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/files.h"
#include "lsao/bake_file.h"
#include "pipeline/resolve_level.h"
#include "scene/gltf/gltf_compression.h"
#include "scene/gltf/meshopt.h"
#include "scene/hints.h"
#include "scene/load.h"
#include "scene/pose.h"
#include "scene/scene_hash.h"

namespace lt::fuzz {
namespace {

namespace fs = std::filesystem;

constexpr size_t kBakeHeader = 32;

void require(bool holds, const char* what) {
    if (!holds) throw std::logic_error{what};
}

std::string sourceFile(const char* name) {
    return readFile(fs::path{LIGHTTIGHT_SOURCE} / name);
}

fs::path scratch(const char* name, std::string_view bytes) {
    struct Folder {
        fs::path path = fs::temp_directory_path() / ("lighttight-fuzz-" + std::to_string(getpid()));
        ~Folder() {
            std::error_code ignored;
            remove_all(path, ignored);
        }
    };
    static const Folder folder;
    writeFileAtomically(folder.path / name, bytes);
    return folder.path / name;
}

Level resolve(const SceneFile& file, const fs::path& path, Known known = {}) {
    return resolveLevel(std::make_shared<Scene>(file.tagged(readSideFile(path))), {}, std::move(known));
}

void useLevel(const Level& level) {
    const Scene& scene = *level.scene;
    exportHints(scene);
    hashScene(scene);
    std::vector<vec4> tangents;
    const Pose pose = poseAt(scene, 0.4);
    for (const Instance& instance : scene.instances)
        for (const Primitive& primitive : scene.meshes[instance.mesh].primitives)
            posedVertices(scene, instance, primitive, pose, &tangents);
    require(std::isfinite(length(level.bounds.size())), "the bounds are finite");
    for (size_t i = 0; i < level.geometry->facets.size(); ++i)
        require(size_t(level.placeAt(level.facetAt(i).front, level.facetAt(i).a).value_or(Place{}).area) <
                    level.areas->names().size(),
                "a side has an area");
}

bool openScene(const fs::path& path) try {
    useLevel(resolve({path, sceneSettings(path).scene}, path));
    return true;
} catch (const InputError&) {
    return false;
}

bool readScene(std::string_view input) {
    return openScene(scratch("scene.gltf", input));
}

/// As the viewer reads a side file that has changed: it goes on from the level with the seed's tags.
bool readTags(std::string_view input) try {
    static const fs::path scene = [] {
        scratch("tagged.lighttight.json", sourceFile("tests/fuzz/seeds/tags.json"));
        return scratch("tagged.gltf", sourceFile("tests/fuzz/seeds/scene.gltf"));
    }();
    static const SceneFile file{scene, sceneSettings(scene).scene};
    static const Level earlier = resolve(file, scene);
    scratch("tagged.lighttight.json", input);
    if (sceneSettings(scene).scene != file.settings()) return openScene(scene);
    useLevel(resolve(file, scene, {.geometry = earlier.geometry, .earlier = &earlier}));
    return true;
} catch (const InputError&) {
    return false;
}

bool readSettings(std::string_view input) {
    Settings settings;
    try {
        if (input.starts_with('{'))
            applySettings(settings, parseJson(input, "settings"), "settings");
        else
            applyAssignment(settings, input);
    } catch (const InputError&) {
        return false;
    }
    Settings copy;
    applySettings(copy, settingsToJson(settings), "copy");
    require(settingsToJson(copy) == settingsToJson(settings), "settings read back as they were written");
    return true;
}

std::string bakeBody() {
    const std::string file = encodeBake(decodeBake(sourceFile("tests/fixtures/version-4.lsao")));
    const std::string_view packed = std::string_view{file}.substr(kBakeHeader);
    std::string body(ZSTD_getFrameContentSize(packed.data(), packed.size()), '\0');
    ZSTD_decompress(body.data(), body.size(), packed.data(), packed.size());
    return body;
}

/// Gives a body a true header, or the checksum would be all that is ever tried.
std::string sealed(std::string_view body) {
    std::string packed(ZSTD_compressBound(body.size()), '\0');
    packed.resize(ZSTD_compress(packed.data(), packed.size(), body.data(), body.size(), 1));
    const std::array<uint64_t, 3> sizes{body.size(), packed.size(), XXH64(packed.data(), packed.size(), 0)};
    return std::string{'L', 'S', 'A', 'O', char(kBakeFileVersion), 0, 0, 0}.append(
               reinterpret_cast<const char*>(sizes.data()), sizeof sizes) +
           packed;
}

bool readBake(std::string_view input) try {
    const Bake bake = decodeBake(looksLikeBake(input) ? std::string{input} : sealed(input));
    std::vector<vec3> points{vec3{0}, vec3{1e6f}};
    for (const AreaPart& part : bake.areas->parts()) points.push_back(part.shape.triangles()[0].centre());
    for (const Portal& portal : bake.areas->portals()) points.push_back(portal.centre);
    for (const vec3 point : points)
        require(size_t(bake.read(bake.origin + dvec3{point}, {0.6f, 0.8f, 0}).area) < bake.areas->names().size(),
                "a point has an area");
    return true;
} catch (const BakeFileError&) {
    return false;
}

/// A byte for the stride, two for the count, and then the stream.
std::string meshoptSeed() {
    const GltfContainer file =
        readContainer(fs::path{LIGHTTIGHT_SOURCE} / "tests/fixtures/inputs/dunes-meshopt.glb", false);
    const Json packed = meshoptOf(file.root["bufferViews"][0]);
    const size_t count = packed["count"];
    return std::string{char(asSize(packed["byteStride"]) / 4 - 1), char(count), char(count >> 8)} +
           file.binary.substr(packed["byteOffset"], packed["byteLength"]);
}

bool readMeshopt(std::string_view input) {
    if (input.size() < 3) return false;
    const size_t stride = 4 + 4 * (uint8_t(input[0]) % 64);
    std::vector<uint8_t> elements(stride * (uint8_t(input[1]) + 256 * (uint8_t(input[2]) % 8)));
    if (!decodeMeshoptAttributes(input.substr(3), stride, elements)) return false;
    undoMeshoptColorFilter(elements, stride == 4 ? 4 : 8);
    return true;
}

}  // namespace

std::span<const Target> targets() {
    static constexpr std::array kTargets{
        Target{"scene", [] { return sourceFile("tests/fuzz/seeds/scene.gltf"); }, readScene},
        Target{"tags", [] { return sourceFile("tests/fuzz/seeds/tags.json"); }, readTags},
        Target{"settings", [] { return sourceFile("tests/fuzz/seeds/settings.json"); }, readSettings},
        Target{"lsao", bakeBody, readBake}, Target{"meshopt", meshoptSeed, readMeshopt}};
    return kTargets;
}

}  // namespace lt::fuzz
