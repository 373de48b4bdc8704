#include <fmt/core.h>

#include <numeric>

#include <atomic>
#include "base/error.h"
#include "base/parallel.h"
#include "scene/gltf/gltf_file.h"

namespace lt {
namespace {

using gltf::Attributes;

/// Calls `store(vertex, value)` for each element of the attribute, if there is one.
void readAttribute(const GltfFile& file, const Attributes& attributes, const std::string& name, size_t count,
                   vec4 padding, const auto& store) {
    const auto found = attributes.find(name);
    if (found == attributes.end()) return;
    const GltfFile::Numbers numbers = file.read(found->second);
    if (numbers.count() != count)
        file.fail(fmt::format("has {} values of {} for {} vertices", numbers.count(), name, count));
    for (size_t i = 0; i < count; ++i) store(i, numbers.at(i, padding));
}

std::vector<uint> readTriangleList(const GltfFile& file, const gltf::Primitive& source, size_t vertexCount) {
    std::vector<uint> order;
    if (source.indices < 0) {
        order.resize(vertexCount);
        std::iota(order.begin(), order.end(), 0);
    } else {
        for (const double index : file.read(source.indices).values) {
            if (index < 0 || index >= double(vertexCount))
                file.fail(fmt::format("has the index {} in accessor {}, for {} vertices", index, source.indices,
                                      vertexCount));
            order.push_back(uint(index));
        }
    }
    if (source.mode == gltf::kTriangles) {
        order.resize(order.size() / 3 * 3);
        return order;
    }
    std::vector<uint> list;
    for (size_t i = 0; i + 2 < order.size(); ++i) {
        if (source.mode == gltf::kTriangleFan)
            list.insert(list.end(), {order[i + 1], order[i + 2], order[0]});
        else
            list.insert(list.end(), {order[i], order[i + 1 + i % 2], order[i + 2 - i % 2]});
    }
    return list;
}

/// Embree aborts on the NaN normals of triangles with no area.
void dropEmptyTriangles(Primitive& primitive) {
    if (!primitive.targets.empty()) return;  // a morph may open them
    std::vector<uint> kept;
    for (size_t i = 0; i < primitive.indices.size(); i += 3) {
        const auto corner = [&](size_t k) { return dvec3{primitive.vertices[primitive.indices[i + k]].position}; };
        if (length(cross(corner(1) - corner(0), corner(2) - corner(0))) > 0)
            kept.insert(kept.end(), {primitive.indices[i], primitive.indices[i + 1], primitive.indices[i + 2]});
    }
    primitive.indices = std::move(kept);
}

/// How finely the file could store the positions, in the mesh's units.
float positionStep(const GltfFile& file, const gltf::Primitive& source, const Primitive& primitive) {
    Box box;
    for (const Vertex& vertex : primitive.vertices) box.add(vertex.position);
    if (box.empty()) return 0;
    const int index = source.attributes.at("POSITION");
    if (const auto step = file.roundingSteps.find(size_t(index)); step != file.roundingSteps.end())
        return step->second.size;
    const gltf::Accessor& accessor = file.model.accessors[index];
    if (accessor.componentType == gltf::kFloat) return maxOf(max(-box.min, box.max)) * 0x1p-23f;
    return accessor.normalized ? std::exp2(-8 * float(gltf::sizeOfComponent(accessor.componentType))) : 1;
}

Rounding roundingOf(const GltfFile& file, const gltf::Primitive& source) {
    const int index = source.attributes.at("POSITION");
    if (const auto step = file.roundingSteps.find(size_t(index)); step != file.roundingSteps.end())
        return step->second.isDraco ? Rounding::Draco : Rounding::Meshopt;
    return file.model.accessors[index].componentType == gltf::kFloat ? Rounding::Floats : Rounding::Integers;
}

/// From the counts alone, before any memory is taken.
void checkSize(const GltfFile& file) {
    double vertices = 0;
    double triangles = 0;
    for (const gltf::Mesh& mesh : file.model.meshes) {
        for (const gltf::Primitive& p : mesh.primitives) {
            if (!p.hasTriangles() || !p.attributes.contains("POSITION")) continue;
            const auto count = [&](int accessor) {
                return double(file.item(file.model.accessors, accessor, "accessor").count);
            };
            const int positions = p.attributes.at("POSITION");
            vertices += count(positions) * (1 + 0.5 * double(p.targets.size()));
            triangles += count(p.indices >= 0 ? p.indices : positions) / (p.mode == gltf::kTriangles ? 3 : 1);
        }
    }
    if (triangles > kMaxTriangles || vertices > 3 * kMaxTriangles)
        throw InputError{file.path, fmt::format("it has over {} triangles or {} vertices; split the level",
                                                kMaxTriangles, 3 * kMaxTriangles)};
}

std::vector<std::vector<VertexSkin>> readSkins(const GltfFile& file, const Attributes& attributes, size_t count) {
    if (!attributes.contains("JOINTS_0")) return {};
    std::vector<std::vector<VertexSkin>> sets;
    std::vector<float> sums(count);
    while (attributes.contains(fmt::format("JOINTS_{}", sets.size()))) {
        const size_t number = sets.size();
        std::vector<VertexSkin>& set = sets.emplace_back(count, VertexSkin{uvec4{0}, vec4{0}});
        readAttribute(file, attributes, fmt::format("JOINTS_{}", number), count, vec4{0},
                      [&](size_t i, vec4 v) { set[i].joints = clamp(v, 0.0f, 65535.0f); });
        readAttribute(file, attributes, fmt::format("WEIGHTS_{}", number), count, vec4{0}, [&](size_t i, vec4 v) {
            set[i].weights = v;
            sums[i] += v.x + v.y + v.z + v.w;
        });
    }
    for (std::vector<VertexSkin>& set : sets)
        for (size_t i = 0; i < count; ++i)
            set[i].weights = sums[i] > 0 ? set[i].weights / sums[i] : vec4{&set == sets.data(), 0, 0, 0};
    return sets;
}

Primitive readPrimitive(const GltfFile& file, const gltf::Primitive& source, const std::vector<Material>& materials) {
    Primitive p;
    p.hasOwnMaterial = source.material >= 0;
    if (p.hasOwnMaterial) file.item(file.model.materials, source.material, "material");
    p.material = p.hasOwnMaterial ? source.material : int(file.model.materials.size());
    const Material& material = materials[p.material];

    const size_t count = file.item(file.model.accessors, source.attributes.at("POSITION"), "accessor").count;
    const auto read = [&](const std::string& name, const auto& store, vec4 padding = vec4{0}) {
        readAttribute(file, source.attributes, name, count, padding, store);
    };
    read("POSITION", [&](size_t i, vec4 v) {
        if (i == 0) p.vertices.reserve(count);  // now that the file is known to hold so many
        p.vertices.push_back({.position = v});
    });
    read("NORMAL", [&](size_t i, vec4 v) { p.vertices[i].normal = v; });
    for (size_t set = 0; set < 2; ++set)
        read(fmt::format("TEXCOORD_{}", material.uvSets[set]), [&](size_t i, vec4 v) { p.vertices[i].uv[set] = v; });
    if (material.normalMap.texture >= 0 && source.attributes.contains("NORMAL"))
        read("TANGENT", [&](size_t, vec4 v) { p.tangents.push_back(v); });
    read("COLOR_0", [&](size_t i, vec4 v) { p.vertices[i].color = clamp(v, 0.0f, 1.0f); }, vec4{1});
    p.skins = readSkins(file, source.attributes, count);
    for (const Attributes& attributes : source.targets) {
        MorphTarget& target = p.targets.emplace_back();
        readAttribute(file, attributes, "POSITION", count, vec4{0},
                      [&](size_t, vec4 v) { target.positions.emplace_back(v); });
        if (source.attributes.contains("NORMAL"))
            readAttribute(file, attributes, "NORMAL", count, vec4{0},
                          [&](size_t, vec4 v) { target.normals.emplace_back(v); });
    }
    p.indices = readTriangleList(file, source, count);
    dropEmptyTriangles(p);
    p.positionStep = positionStep(file, source, p);
    p.rounding = roundingOf(file, source);
    return p;
}

}  // namespace

void readMeshes(const GltfFile& file, Scene& scene) {
    checkSize(file);
    std::atomic<int> skipped = 0;
    std::vector<Mesh> meshes(file.model.meshes.size());
    readInParallel(meshes.size(), [&](size_t i) {
        meshes[i].name = file.model.meshes[i].name;
        for (const gltf::Primitive& primitive : file.model.meshes[i].primitives) {
            if (!primitive.hasTriangles())
                ++skipped;
            else if (primitive.attributes.contains("POSITION"))
                meshes[i].primitives.push_back(readPrimitive(file, primitive, scene.materials));
        }
        for (const Primitive& primitive : meshes[i].primitives)
            for (const Vertex& vertex : primitive.vertices) meshes[i].bounds.add(vertex.position);
    });
    scene.meshes = SharedList{std::move(meshes)};
    if (skipped > 0)
        scene.warnings.push_back(fmt::format("{} primitives are points or lines, and are skipped", skipped.load()));
}

}  // namespace lt
