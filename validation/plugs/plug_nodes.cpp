#include <nlohmann/json.hpp>

#include "base/text.h"
#include "validation/plugs/plugs.h"

namespace lt {

void addPlugs(Json& gltf, const std::vector<Plug>& plugs, const Scene& scene) {
    constexpr int kVertices = 34962;
    constexpr int kFloat = 5126;
    if (plugs.empty()) return;
    const auto append = [&](const char* list, Json item) {
        gltf[list].push_back(std::move(item));
        return gltf[list].size() - 1;
    };
    const auto triple = [](auto v) { return Json::array({v.x, v.y, v.z}); };
    // They have a buffer of their own, so nothing that the file has must move.
    const size_t buffer = append("buffers", Json::object());
    std::string bytes;
    for (const Plug& plug : plugs) {
        const std::string name = "PLUG_" + plug.id;
        const vec3 centre = boundsOf(plug.caps[0].triangles).centre();
        Json primitives = Json::array();
        for (const Plug::Cap& cap : plug.caps) {
            const size_t offset = bytes.size();
            Box bounds;
            for (const Triangle& triangle : cap.triangles) {
                for (const vec3 corner : triangle.corners) {
                    const vec3 position = (corner - centre) / float(scene.scale);
                    bounds.add(position);
                    bytes.append(reinterpret_cast<const char*>(&position), sizeof position);
                }
            }
            const size_t view = append("bufferViews", {{"buffer", buffer},
                                                       {"byteOffset", offset},
                                                       {"byteLength", bytes.size() - offset},
                                                       {"target", kVertices}});
            const size_t positions = append("accessors", {{"bufferView", view},
                                                          {"componentType", kFloat},
                                                          {"count", 3 * cap.triangles.size()},
                                                          {"type", "VEC3"},
                                                          {"min", triple(bounds.min)},
                                                          {"max", triple(bounds.max)}});
            const Json look{{"baseColorFactor", {cap.color.r, cap.color.g, cap.color.b, 1}},
                            {"roughnessFactor", cap.roughness},
                            {"metallicFactor", cap.metallic}};
            const size_t material =
                append("materials", {{"name", name}, {"doubleSided", true}, {"pbrMetallicRoughness", look}});
            primitives.push_back({{"attributes", {{"POSITION", positions}}}, {"material", material}});
        }
        const size_t mesh = append("meshes", {{"name", name}, {"primitives", std::move(primitives)}});
        const size_t node = append(
            "nodes",
            {{"name", name}, {"mesh", mesh}, {"translation", triple((dvec3{centre} + scene.origin) / scene.scale)}});
        // In a file with no scenes, every node with no parent is drawn.
        if (gltf.contains("scenes") && !gltf["scenes"].empty())
            gltf["scenes"].at(gltf.value("scene", size_t{0}))["nodes"].push_back(node);
    }
    gltf["buffers"][buffer] = {{"byteLength", bytes.size()},
                               {"uri", "data:application/octet-stream;base64," + base64(bytes)}};
}

}  // namespace lt
