#include "assets/kit/gltf_writer.h"

#include <nlohmann/json.hpp>

#include "base/files.h"
#include "render/camera.h"
#include "scene/gltf/gltf_container.h"

namespace lt::kit {
namespace {

constexpr int kFloat = 5126;
constexpr int kUnsignedShort = 5123;

int append(Json& list, Json item) {
    list.push_back(std::move(item));
    return int(list.size()) - 1;
}

template <int N, class T>
Json numbers(glm::vec<N, T> v) {
    return std::vector<T>(&v.x, &v.x + N);
}

std::vector<float> gather(const auto& items, int width, const auto& pick) {
    std::vector<float> values;
    for (const auto& item : items)
        for (int i = 0; i < width; ++i) values.push_back(pick(item)[i]);
    return values;
}

}  // namespace

GltfWriter::GltfWriter()
    : root_{std::make_unique<Json>(
          Json::parse(R"({"asset": {"version": "2.0", "generator": "Lighttight"}, "scene": 0, "scenes": [{}]})"))} {}
GltfWriter::GltfWriter(GltfWriter&&) noexcept = default;
GltfWriter& GltfWriter::operator=(GltfWriter&&) noexcept = default;
GltfWriter::~GltfWriter() = default;

Json& GltfWriter::root() {
    return *root_;
}

int GltfWriter::view(const void* data, size_t bytes) {
    const size_t offset = binary_.size();
    binary_.append(static_cast<const char*>(data), bytes).append(-bytes % 4, '\0');
    return append(root()["bufferViews"], {{"buffer", 0}, {"byteOffset", offset}, {"byteLength", bytes}});
}

int GltfWriter::accessor(const std::vector<float>& values, size_t width, bool withBounds) {
    Json entry{{"bufferView", view(values.data(), values.size() * sizeof(float))},
               {"componentType", kFloat},
               {"count", values.size() / width},
               {"type", width == 1    ? "SCALAR"
                        : width == 16 ? "MAT4"
                                      : "VEC" + std::to_string(width)}};
    for (size_t part = 0; withBounds && part < width; ++part) {
        vec2 range{kInfinity, -kInfinity};
        for (size_t i = part; i < values.size(); i += width)
            range = {std::min(range.x, values[i]), std::max(range.y, values[i])};
        entry["min"].push_back(range.x);
        entry["max"].push_back(range.y);
    }
    return append(root()["accessors"], entry);
}

int GltfWriter::texture(const Image& image) {
    const std::string png = encodePng(image);
    const int bytes = view(png.data(), png.size());
    const int source = append(root()["images"], {{"bufferView", bytes}, {"mimeType", "image/png"}});
    return append(root()["textures"], {{"source", source}});
}

int GltfWriter::material(const MaterialSpec& spec) {
    Json entry{
        {"name", spec.name}, {"doubleSided", spec.doubleSided}, {"alphaMode", spec.alpha < 1 ? "BLEND" : "OPAQUE"}};
    Json& surface = entry["pbrMetallicRoughness"];
    surface = {{"baseColorFactor", numbers(vec4{spec.color, spec.alpha})},
               {"metallicFactor", spec.metallic},
               {"roughnessFactor", spec.roughness}};
    if (spec.colorMap >= 0) surface["baseColorTexture"]["index"] = spec.colorMap;
    if (spec.normalMap >= 0) entry["normalTexture"]["index"] = spec.normalMap;
    if (!spec.more.empty()) entry.merge_patch(Json::parse(spec.more));
    mapMetres_.push_back(spec.mapMetres);
    return append(root()["materials"], entry);
}

int GltfWriter::node(const std::string& name, const Transform& t, int parent) {
    const int index =
        append(root()["nodes"], {{"name", name},
                                 {"translation", numbers(t.translation)},
                                 {"rotation", numbers(dvec4{t.rotation.x, t.rotation.y, t.rotation.z, t.rotation.w})},
                                 {"scale", numbers(t.scale)}});
    if (parent < 0) parent = rootNode_;
    Json& siblings = parent < 0 ? root()["scenes"][0]["nodes"] : root()["nodes"][parent]["children"];
    siblings.push_back(index);
    return index;
}

void GltfWriter::setRoot(const Transform& transform) {
    rootNode_ = -1;
    rootNode_ = node("root", transform);
}

int GltfWriter::draw(int node, const Shape& shape, int material) {
    const float metres = material < 0 ? 0 : mapMetres_[material];
    const std::vector<Vertex> vertices = metres > 0 ? shape.mapped(metres).vertices : shape.vertices;
    Json attributes{{"POSITION", accessor(gather(vertices, 3, std::mem_fn(&Vertex::position)), 3, true)},
                    {"NORMAL", accessor(gather(vertices, 3, std::mem_fn(&Vertex::normal)), 3)}};
    if (std::ranges::any_of(vertices, [](const Vertex& v) { return v.uv[0] != vec2{0}; }))
        attributes["TEXCOORD_0"] = accessor(gather(vertices, 2, [](const Vertex& v) { return v.uv[0]; }), 2);
    if (std::ranges::any_of(vertices, [](const Vertex& v) { return v.color != vec4{1}; }))
        attributes["COLOR_0"] = accessor(gather(vertices, 3, std::mem_fn(&Vertex::color)), 3);
    if (!shape.skin.empty()) {
        std::vector<glm::u16vec4> joints;
        joints.reserve(shape.skin.size());
        for (const VertexSkin& bound : shape.skin) joints.emplace_back(bound.joints);
        const int bytes = view(joints.data(), joints.size() * sizeof joints[0]);
        attributes["JOINTS_0"] = append(
            root()["accessors"],
            {{"bufferView", bytes}, {"componentType", kUnsignedShort}, {"count", joints.size()}, {"type", "VEC4"}});
        attributes["WEIGHTS_0"] = accessor(gather(shape.skin, 4, std::mem_fn(&VertexSkin::weights)), 4);
    }
    Json primitive{{"attributes", attributes}};
    if (material >= 0) primitive["material"] = material;
    if (!root()["nodes"][node].contains("mesh")) {
        const int mesh = append(root()["meshes"], Json::object());
        root()["nodes"][node]["mesh"] = mesh;
    }
    root()["meshes"][root()["nodes"][node]["mesh"].get<size_t>()]["primitives"].push_back(primitive);
    return node;
}

void GltfWriter::patch(int node, const std::string& json) {
    root()["nodes"][node].merge_patch(Json::parse(json));
}

void GltfWriter::tag(int node, const std::string& extension, const std::string& json) {
    root()["nodes"][node]["extensions"][extension].merge_patch(Json::parse(json));
    Json& used = root()["extensionsUsed"];
    if (std::find(used.begin(), used.end(), extension) == used.end()) used.push_back(extension);
}

int GltfWriter::volume(const std::string& extension, const std::string& name, const Box& box, const std::string& keys) {
    const int index = node(name, {.translation = box.centre()});
    tag(index, extension, Json{{"box", numbers(box.size())}}.dump());
    tag(index, extension, keys);
    return index;
}

int GltfWriter::camera(const std::string& name, vec3 eye, vec3 target, float yFov) {
    const int index = node(name, {eye, lookAt(eye, target).rotation});
    const int lens =
        append(root()["cameras"],
               {{"name", name}, {"type", "perspective"}, {"perspective", {{"yfov", yFov}, {"znear", 0.05}}}});
    root()["nodes"][index]["camera"] = lens;
    return index;
}

int GltfWriter::lamp(const std::string& name, const Transform& transform, float intensity, vec3 color,
                     const std::string& keys) {
    Json light{{"type", "point"}, {"intensity", intensity}, {"color", numbers(color)}};
    light.merge_patch(Json::parse(keys));
    const int source = append(root()["extensions"]["KHR_lights_punctual"]["lights"], light);
    const int index = node(name, transform);
    tag(index, "KHR_lights_punctual", Json{{"light", source}}.dump());
    return index;
}

void GltfWriter::skin(int node, const std::vector<int>& joints, const std::vector<vec3>& restPositions) {
    std::vector<float> matrices;
    for (const vec3 at : restPositions)
        matrices.insert(matrices.end(), {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -at.x, -at.y, -at.z, 1});
    const int inverses = accessor(matrices, 16);
    const int index = append(root()["skins"], {{"joints", joints}, {"inverseBindMatrices", inverses}});
    root()["nodes"][node]["skin"] = index;
}

void GltfWriter::animate(int node, const std::string& path, const std::vector<float>& times,
                         const std::vector<vec4>& values, const std::string& interpolation) {
    const int width = path == "rotation" ? 4 : path == "weights" ? 1 : 3;
    const int input = accessor(times, 1, true);
    const int output = accessor(gather(values, width, std::identity{}), width);
    Json& animation = root()["animations"][0];
    const int sampler =
        append(animation["samplers"], {{"input", input}, {"output", output}, {"interpolation", interpolation}});
    animation["channels"].push_back({{"sampler", sampler}, {"target", {{"node", node}, {"path", path}}}});
}

void GltfWriter::write(const std::filesystem::path& path) const {
    Json whole = *root_;
    const std::string data = binary_.empty() ? std::string(4, '\0') : binary_;
    whole["buffers"][0]["byteLength"] = data.size();
    writeFileAtomically(path, encodeGlb(whole, data));
}

}  // namespace lt::kit
