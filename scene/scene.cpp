#include "scene/scene.h"

#include <set>

#include "base/spiral.h"

namespace lt {
namespace {

inline int texelIndex(float coordinate, int size, int wrap) {
    constexpr int kClampToEdge = 33071;
    constexpr int kMirroredRepeat = 33648;
    if (wrap == kMirroredRepeat)
        coordinate = 1 - std::abs(glm::mod(coordinate, 2.0f) - 1);
    else if (wrap != kClampToEdge)
        coordinate = glm::fract(coordinate);
    return coordinate > 0 ? std::min(int(std::min(coordinate, 1.0f) * float(size)), size - 1) : 0;  // NaN gives 0
}

/// Reads a map's digest. It is white if there is no map.
class MapReader {
public:
    MapReader(const Scene& scene, const TextureUse& map) : map_{map} {
        if (map.texture < 0 || scene.imageOf(map).digest().samples.channels.empty()) return;
        image_ = &scene.imageOf(map).digest().samples;
        wraps_ = {scene.textures[map.texture].wrapS, scene.textures[map.texture].wrapT};
    }

    /// The vertex's coordinates for at(). Where there is no map, its set may be any number.
    vec2 uvOf(const Vertex& vertex) const { return image_ ? vertex.uv[map_.uvSet] : vec2{0}; }

    const uint8_t* at(vec2 uv) const {
        static constexpr std::array<uint8_t, 4> kWhite{255, 255, 255, 255};
        if (!image_) return kWhite.data();
        uv = map_.transform * vec3{uv, 1};
        return image_->at(texelIndex(uv.x, image_->width, wraps_.x), texelIndex(uv.y, image_->height, wraps_.y));
    }

private:
    const TextureUse& map_;
    const Image* image_ = nullptr;
    ivec2 wraps_{0};
};

const uint8_t* texelAt(const Scene& scene, const TextureUse& map, const Vertex& vertex) {
    const MapReader reader{scene, map};
    return reader.at(reader.uvOf(vertex));
}

/// What the maps leave of the material's transmission.
float transmissionAt(const Scene& scene, const Material& material, const Vertex& vertex) {
    const float metallic = material.metallic * float(texelAt(scene, material.metallicRoughnessMap, vertex)[2]) / 255;
    return float(texelAt(scene, material.transmissionMap, vertex)[0]) / 255 * (1 - metallic);
}

}  // namespace

ivec2 SceneTexture::texelAt(vec2 uv, ivec2 size) const {
    return {texelIndex(uv.x, size.x, wrapS), texelIndex(uv.y, size.y, wrapT)};
}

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

vec3 spreadWeights(int index, int count) {
    const float radius = std::sqrt((float(index) + 0.5f) / float(count));
    const float across = glm::fract(0.3f - goldenTurns(uint(index)));
    return {1 - radius, radius * across, radius * (1 - across)};
}

dmat4 Transform::matrix() const {
    dmat4 result = glm::mat4_cast(rotation);
    for (int axis = 0; axis < 3; ++axis) result[axis] *= scale[axis];
    result[3] = dvec4{translation, 1};
    return result;
}

bool Scene::hasInstancesOf(const Scene& other) const {
    const auto isSame = [](const Instance& a, const Instance& b) { return a.node == b.node && a.role == b.role; };
    return meshes.isCopyOf(other.meshes) && std::ranges::equal(instances, other.instances, isSame);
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
    vec4 color;
    baseColorsAt(material, {vertex}, std::array{vec3{1, 0, 0}}, {&color, 1});
    return color;
}

void Scene::baseColorsAt(const Material& material, const std::array<Vertex, 3>& corners, std::span<const vec3> weights,
                         std::span<vec4> colors) const {
    const MapReader map{*this, material.baseColorMap};
    const std::array uvs{map.uvOf(corners[0]), map.uvOf(corners[1]), map.uvOf(corners[2])};
    for (size_t i = 0; i < weights.size(); ++i) {
        const vec3 w = weights[i];
        const uint8_t* texel = map.at(uvs[0] * w.x + uvs[1] * w.y + uvs[2] * w.z);
        colors[i] =
            material.baseColor * (corners[0].color * w.x + corners[1].color * w.y + corners[2].color * w.z) *
            vec4{linearFromSrgb(texel[0]), linearFromSrgb(texel[1]), linearFromSrgb(texel[2]), float(texel[3]) / 255};
    }
}

vec3 Scene::emissionAt(const Material& material, const Vertex& vertex) const {
    const uint8_t* texel = texelAt(*this, material.emissiveMap, vertex);
    return material.emissive * vec3{linearFromSrgb(texel[0]), linearFromSrgb(texel[1]), linearFromSrgb(texel[2])};
}

bool Scene::isSeeThroughAt(const Material& material, const Vertex& vertex) const {
    return transmissionAt(*this, material, vertex) > kMinTransmission;
}

std::optional<vec3> Scene::filterAt(const Material& material, const Vertex& vertex) const {
    const vec4 color = clamp(baseColorAt(material, vertex), 0.0f, 1.0f);
    const bool isPane = material.isSeeThrough || (material.isPartlySeeThrough && isSeeThroughAt(material, vertex));
    const bool isHole = color.a < material.blockingAlpha();
    if (!isPane && !isHole) return {};
    if (material.isClear || (isHole && material.alphaMode == AlphaMode::Mask)) return vec3{1};
    const float transmission =
        material.transmission > 0 ? material.transmission * transmissionAt(*this, material, vertex) : 0;
    return mix(vec3{1}, vec3{color} * std::clamp(transmission, 0.0f, 1.0f),
               material.alphaMode == AlphaMode::Blend ? color.a : 1);
}

std::vector<bool> Scene::usedMaterials(bool onlyStatic) const {
    std::vector<bool> used(materials.size());
    std::vector<bool> seen(meshes.size());
    for (const Instance& instance : instances) {
        if ((onlyStatic && instance.role != Role::Static) || seen[instance.mesh]) continue;
        seen[instance.mesh] = true;
        for (const Primitive& primitive : meshes[instance.mesh].primitives) used[primitive.material] = true;
    }
    return used;
}

int Scene::maxTextureSide() const {
    const std::vector<bool> used = usedMaterials();
    std::set<std::pair<int, bool>> counted;
    std::vector<const SceneImage*> drawn;
    for (size_t i = 0; i < used.size(); ++i)
        for (const TextureUse* map : materials[i].maps())
            if (used[i] && map->texture >= 0 && counted.emplace(map->texture, materials[i].isColor(map)).second)
                drawn.push_back(&imageOf(*map));
    return sideThatFits(drawn, textureBytes / 4 * 3);
}

std::vector<std::string> Scene::imageWarnings() const {
    std::vector<std::string> all;
    for (const std::unique_ptr<SceneImage>& image : images)
        if (const auto warning = image ? image->warning() : std::nullopt) all.push_back(*warning);
    return all;
}

}  // namespace lt
