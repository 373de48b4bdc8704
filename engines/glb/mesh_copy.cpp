#include "engines/glb/mesh_copy.h"

#include <glm/gtc/type_ptr.hpp>
#include <unordered_map>

#include "scene/gltf/gltf_file.h"

namespace lt {
namespace {

/// The unit normal of the whole triangle, put right.
vec3 flatNormalOf(const Primitive& primitive, const MeshPatch& patch) {
    const auto at = [&](uint i) { return dvec3{primitive.vertices[primitive.indices[patch.firstIndex + i]].position}; };
    const dvec3 normal = cross(at(1) - at(0), at(2) - at(0)) * (patch.isTurned != 0 ? -1.0 : 1.0);
    return length(normal) > 0 ? vec3{normalize(normal)} : vec3{0, 1, 0};
}

vec3 unitOr(vec3 direction, vec3 fallback) {
    return length(direction) > 1e-6f ? normalize(direction) : fallback;
}

}  // namespace

MeshCopier::MeshCopier(const GltfFile& file, int index, const Mesh& mesh) : mesh_{mesh} {
    for (const gltf::Primitive& source : file.item(file.model.meshes, index, "mesh").primitives) {
        if (!source.hasTriangles() || !source.attributes.contains("POSITION")) continue;  // as the scene has skipped it
        const size_t count = mesh.primitives.at(columns_.size()).vertices.size();
        std::vector<Column>& columns = columns_.emplace_back();
        const auto add = [&](const std::map<std::string, int>& attributes, int target) {
            for (const auto& [name, accessor] : attributes) {
                if (name == "TANGENT" && !source.attributes.contains("NORMAL")) continue;
                const GltfFile::Numbers numbers = file.read(accessor);
                const bool isDirection = name == "POSITION" || name == "NORMAL" || name == "TANGENT";
                if (numbers.count() != count || numbers.width > 4 || (isDirection && numbers.width < 3))
                    file.fail("has an attribute " + name + " that does not fit its mesh's vertices");
                columns.push_back({name, target, numbers.width, {numbers.values.begin(), numbers.values.end()}});
            }
        };
        add(source.attributes, -1);
        if (!source.attributes.contains("NORMAL")) columns.push_back({"NORMAL", -1, 3, std::vector<float>(3 * count)});
        for (size_t target = 0; target < source.targets.size(); ++target) add(source.targets[target], int(target));
    }
}

void MeshCopier::readVertex(const MeshPatch& patch, const MeshPatch::Corner& corner, std::vector<float>& row) const {
    const Primitive& primitive = mesh_.primitives[patch.primitive];
    const uint* indices = &primitive.indices[patch.firstIndex];
    row.clear();
    for (const Column& column : columns_[patch.primitive]) {
        vec4 value{0};
        for (int i = 0; i < 3; ++i)
            for (size_t c = 0; c < column.width; ++c)
                value[int(c)] += corner.weights[i] * column.values[indices[i] * column.width + c];
        if (column.target < 0 && column.name == "POSITION") value = {corner.position, 0};
        if (column.target < 0 && column.name == "TANGENT") value = {unitOr(value, {1, 0, 0}), value.w < 0 ? -1 : 1};
        if (column.target < 0 && column.name == "NORMAL") {
            const vec3 flat = flatNormalOf(primitive, patch);
            value = {unitOr(patch.isTurned != 0 && dot(vec3{value}, flat) < 0 ? -value : value, flat), 0};
        }
        if (column.target < 0 && column.name == "COLOR_0") value = clamp(value, 0.0f, 1.0f);
        row.insert(row.end(), value_ptr(value), value_ptr(value) + column.width);
    }
}

Json MeshCopier::writePrimitive(GlbBuilder& glb, std::span<const MeshPatch> patches) const {
    const std::vector<Column>& columns = columns_[patches[0].primitive];
    std::vector<std::vector<float>> written(columns.size());
    std::unordered_map<std::string, uint> known;
    std::vector<uint> indices;
    std::vector<float> row;
    for (const MeshPatch& patch : patches) {
        for (const MeshPatch::Corner& corner : patch.corners) {
            readVertex(patch, corner, row);
            const auto [vertex, isNew] = known.try_emplace(
                {reinterpret_cast<const char*>(row.data()), row.size() * sizeof(float)}, uint(known.size()));
            indices.push_back(vertex->second);
            const float* next = row.data();
            for (size_t c = 0; isNew && c < columns.size(); next += columns[c++].width)
                written[c].insert(written[c].end(), next, next + columns[c].width);
        }
    }
    Json primitive{{"indices", glb.addIndices(indices)}, {"material", mesh_.primitives[patches[0].primitive].material}};
    for (size_t c = 0; c < columns.size(); ++c) {
        using enum GlbBuilder::Use;
        const Column& column = columns[c];
        const size_t accessor = glb.addAccessor(written[c], column.width,
                                                column.name == "POSITION"            ? Positions
                                                : column.name.starts_with("JOINTS_") ? Joints
                                                                                     : Attribute);
        Json& attributes = column.target < 0 ? primitive["attributes"] : primitive["targets"][column.target];
        attributes[column.name] = accessor;
    }
    return primitive;
}

Json MeshCopier::write(GlbBuilder& glb, std::span<const MeshPatch> patches) const {
    Json primitives = Json::array();
    for (auto first = patches.begin(); first != patches.end();) {
        const auto end = std::ranges::upper_bound(patches, first->primitive, {}, &MeshPatch::primitive);
        primitives.push_back(writePrimitive(glb, {first, end}));
        first = end;
    }
    return primitives;
}

}  // namespace lt
