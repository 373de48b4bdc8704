#include "validation/shots/shot_list.h"

#include <fmt/format.h>

#include <set>

#include "base/error.h"
#include "base/files.h"
#include "base/image.h"
#include "scene/gltf/gltf_container.h"
#include "validation/known/known_faults.h"

namespace lt {
namespace {

constexpr int kShotListVersion = 1;

Json camerasGltf(const ShotList& list, double scale) {
    Json gltf{{"asset", {{"version", "2.0"}, {"generator", "Lighttight"}}}, {"scene", 0}};
    for (const Shot& shot : list.shots) {
        const size_t index = gltf["nodes"].size();
        const glm::quat turn = lookAt(vec3{0}, normalize(shot.target - shot.eye)).rotation;
        const Json lens{{"yfov", glm::radians(shot.fov)},
                        {"aspectRatio", double(shot.size.x) / shot.size.y},
                        {"znear", 0.02 / scale}};
        gltf["cameras"].push_back({{"name", shot.name}, {"type", "perspective"}, {"perspective", lens}});
        gltf["nodes"].push_back({{"name", shot.name},
                                 {"camera", index},
                                 {"translation", pointJson(shot.eye / scale)},
                                 {"rotation", {turn.x, turn.y, turn.z, turn.w}}});
        gltf["scenes"][0]["nodes"].push_back(index);
    }
    return gltf;
}

Shot shotIn(const Json& entry, const std::filesystem::path& file) {
    constexpr double kMaxCoordinate = 1e9;
    const auto pointAt = [&](const char* key) {
        const auto [x, y, z] = entry.at(key).get<std::array<double, 3>>();
        return dvec3{x, y, z};
    };
    const auto [width, height] = entry.at("size").get<std::array<double, 2>>();
    Shot shot{entry.at("name").get<std::string>(), pointAt("eye"), pointAt("target"), entry.at("fov").get<double>()};
    const auto require = [&](bool holds, const std::string& rule) {
        if (!holds) throw InputError{file, fmt::format("the shot '{:.60}' needs {}", shot.name, rule)};
    };
    require(!shot.name.empty() && shot.name.find_first_of(std::string_view{"/\\:\0", 4}) == std::string::npos,
            "a name that a file can have");
    require(length(shot.eye) < kMaxCoordinate && length(shot.target) < kMaxCoordinate && shot.eye != shot.target,
            "an eye and a target that lie apart");
    require(shot.fov >= 1 && shot.fov <= 170, "a 'fov' from 1 to 170 degrees");
    require(std::min(width, height) >= 1 && std::max(width, height) <= kMaxImageSide,
            fmt::format("a 'size' from 1 to {} pixels", kMaxImageSide));
    shot.size = {width, height};
    return shot;
}

}  // namespace

Camera Shot::cameraIn(const Scene& scene) const {
    Camera camera = lookAt(vec3{0}, normalize(target - eye), float(glm::radians(fov)));
    camera.position = eye - scene.origin;
    return camera;
}

std::array<std::filesystem::path, 2> shotListFiles(const std::filesystem::path& folder) {
    return {folder / "shots.json", folder / "cameras.glb"};
}

void writeShotList(const ShotList& list, double scale, const std::filesystem::path& folder) {
    Json root{{"version", kShotListVersion}, {"shows", list.showsMaterials ? "final" : "light"}};
    for (const Shot& shot : list.shots)
        root["shots"].push_back({{"name", shot.name},
                                 {"eye", pointJson(shot.eye)},
                                 {"target", pointJson(shot.target)},
                                 {"fov", shot.fov},
                                 {"size", {shot.size.x, shot.size.y}}});
    const auto [json, glb] = shotListFiles(folder);
    writeFileAtomically(glb, encodeGlb(camerasGltf(list, scale), {}));
    writeFileAtomically(json, formatJson(root));
}

ShotList readShotList(const std::filesystem::path& folder) {
    const std::filesystem::path file = shotListFiles(folder)[0];
    if (std::error_code unreadable; !exists(file, unreadable))
        throw InputError{folder, "it has no shots.json; give the folder that 'lighttight shots' wrote"};
    const Json root = readJsonFile(file);
    ShotList list;
    try {
        if (root.at("version") != kShotListVersion)
            throw InputError{file, fmt::format("it has version {}, and this program reads version {}",
                                               quoteJson(root["version"]), kShotListVersion)};
        const std::string shows = root.value("shows", "light");
        if (shows != "light" && shows != "final") throw InputError{file, "'shows' must be \"light\" or \"final\""};
        list.showsMaterials = shows == "final";
        list.engine = root.value("engine", "");
        if (root.contains("cellSize")) list.cellSize = root["cellSize"].get<float>();
        for (const Json& entry : root.at("shots")) list.shots.push_back(shotIn(entry, file));
    } catch (const Json::exception& error) {
        const std::string_view what = error.what();
        throw InputError{file, fmt::format("it is no list of shots:{}", what.substr(what.find(']') + 1))};
    }
    if (list.shots.empty()) throw InputError{file, "it lists no shots"};
    if (!(list.cellSize.value_or(1) > 0)) throw InputError{file, "'cellSize' must be above 0"};
    std::set<std::string> names;
    for (const Shot& shot : list.shots)
        if (!names.insert(shot.name).second)
            throw InputError{file, fmt::format("two shots have the name '{:.60}'", shot.name)};
    return list;
}

}  // namespace lt
