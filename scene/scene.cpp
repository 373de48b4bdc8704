#include "scene/scene.h"

#include <xxhash.h>

#include <atomic>
#include "base/parallel.h"
#include "scene/pose.h"

namespace lt {
namespace {

int texelIndex(float coordinate, int size, int wrap) {
    constexpr int kClampToEdge = 33071;
    constexpr int kMirroredRepeat = 33648;
    if (wrap == kMirroredRepeat)
        coordinate = 1 - std::abs(glm::mod(coordinate, 2.0f) - 1);
    else if (wrap != kClampToEdge)
        coordinate = glm::fract(coordinate);
    return std::min(int(std::fmin(std::fmax(coordinate, 0.0f), 1.0f) * float(size)), size - 1);
}

struct Hasher {
    uint64_t state = 0;

    void value(const auto& item) { state = XXH64(&item, sizeof item, state); }
    void array(const auto& items) { state = XXH64(items.data(), items.size() * sizeof items[0], state); }
    void volume(const Volume& volume) {
        array(volume.name);
        array(volume.triangles);
    }
};

uint64_t hashMaterial(const Scene& scene, const Material& material) {
    Hasher hash;
    hash.value(material.baseColor);
    hash.value(vec4{material.blockingAlpha(), material.albedo.value_or(-1), material.doubleSided, material.clear});
    if (const TextureUse& map = material.baseColorMap; map.texture >= 0) {
        hash.value(map.transform);
        hash.value(ivec3{map.uvSet, scene.textures[map.texture].wrapS, scene.textures[map.texture].wrapT});
        hash.array(scene.images[scene.textures[map.texture].image].channels);
    }
    return hash.state;
}

}  // namespace

Vertex interpolate(const std::array<Vertex, 3>& corners, vec3 weights) {
    Vertex sum{.color = vec4{0}};
    for (int i = 0; i < 3; ++i) {
        sum.position += corners[i].position * weights[i];
        sum.normal += corners[i].normal * weights[i];
        sum.uv[0] += corners[i].uv[0] * weights[i];
        sum.uv[1] += corners[i].uv[1] * weights[i];
        sum.color += corners[i].color * weights[i];
    }
    return sum;
}

dmat4 Transform::matrix() const {
    dmat4 result = glm::mat4_cast(rotation);
    for (int axis = 0; axis < 3; ++axis) result[axis] *= scale[axis];
    result[3] = dvec4{translation, 1};
    return result;
}

size_t Scene::triangleCount() const {
    size_t count = 0;
    for (const Instance& instance : instances)
        for (const Primitive& primitive : meshes[instance.mesh].primitives) count += primitive.indices.size() / 3;
    return count;
}

std::string Scene::nodeName(int node) const {
    constexpr int kMaxAncestors = 100;  // or a long chain would take quadratic time
    for (int steps = 0; node >= 0 && nodes[node].name.empty(); ++steps)
        node = steps < kMaxAncestors ? nodes[node].parent : -1;
    return node < 0 ? "(unnamed)" : nodes[node].name;
}

vec4 Scene::baseColorAt(const Material& material, const Vertex& vertex) const {
    const vec4 color = material.baseColor * vertex.color;
    const TextureUse& map = material.baseColorMap;
    if (map.texture < 0) return color;
    const SceneTexture& texture = textures[map.texture];
    const Image& image = images[texture.image];
    const vec3 uv = map.transform * vec3{vertex.uv[map.uvSet], 1};
    const uint8_t* texel =
        image.at(texelIndex(uv.x, image.width, texture.wrapS), texelIndex(uv.y, image.height, texture.wrapT));
    return color *
           vec4{linearFromSrgb(texel[0]), linearFromSrgb(texel[1]), linearFromSrgb(texel[2]), float(texel[3]) / 255};
}

uint64_t hashScene(const Scene& scene) {
    return hashSurfaces(scene) + hashVolumes(scene);
}

uint64_t hashSurfaces(const Scene& scene) {
    std::vector<uint64_t> materials;
    materials.reserve(scene.materials.size());
    for (const Material& material : scene.materials) materials.push_back(hashMaterial(scene, material));

    // A sum, so that an export that only reorders the nodes is the same scene.
    std::atomic<uint64_t> sum = 0;
    const Pose rest = restPose(scene);
    parallelFor(scene.instances.size(), [&](size_t i) {
        const Instance& instance = scene.instances[i];
        if (instance.role != Role::Static) return;
        for (const Primitive& primitive : scene.meshes[instance.mesh].primitives) {
            Hasher hash{materials[primitive.material]};
            hash.value(scene.origin);
            hash.array(posedVertices(scene, instance, primitive, rest));
            hash.array(primitive.indices);
            hash.array(instance.forcedArea);
            sum += hash.state;
        }
    });
    return sum;
}

uint64_t hashVolumes(const Scene& scene) {
    uint64_t sum = 0;
    for (const AreaTag& area : scene.areas) {
        Hasher hash;
        hash.volume(area.volume);
        hash.value(area.cellSize.value_or(0));
        sum += hash.state;
    }
    for (const PortalTag& portal : scene.portals) {
        Hasher hash{portal.open ? 1u : 2u};
        hash.volume(portal.volume);
        for (const std::string& name : portal.joins) hash.array(name);
        sum += hash.state;
    }
    return sum;
}

}  // namespace lt
