#include <fmt/core.h>
#include <set>

#include "scene/gltf/gltf_extensions.h"
#include "scene/gltf/gltf_file.h"
#include "scene/lamp_groups.h"
#include "scene/scene_hash.h"
#include "scene/tags/tag_values.h"

namespace lt {
namespace {

vec4 factors(const std::vector<double>& values, vec4 fallback) {
    for (size_t i = 0; i < std::min<size_t>(values.size(), 4); ++i) fallback[int(i)] = float(values[i]);
    return fallback;
}

TextureUse readUse(const GltfFile& file, const Scene& scene, const gltf::TextureInfo& info) {
    if (info.index < 0 || file.item(scene.textures, info.index, "texture").image < 0) return {};
    const auto angle = float(info.rotation);
    const vec2 scale = factors(info.scale, vec4{1});
    return {.texture = info.index,
            .uvSet = std::max(info.texCoord, 0),
            .transform = {vec3{std::cos(angle), -std::sin(angle), 0} * scale.x,
                          vec3{std::sin(angle), std::cos(angle), 0} * scale.y,
                          vec3{vec2{factors(info.offset, vec4{0})}, 1}}};
}

/// A vertex holds two sets of texture coordinates: any two of the file's that its material wants.
void chooseUvSets(Material& m, std::vector<std::string>& warnings) {
    std::vector<TextureUse*> maps{&m.baseColorMap,         &m.transmissionMap, &m.normalMap,
                                  &m.metallicRoughnessMap, &m.emissiveMap,     &m.occlusionMap};
    std::erase_if(maps, [](const TextureUse* map) { return map->texture < 0; });
    std::set<int> wanted;
    for (const TextureUse* map : maps)
        if (wanted.size() < 2) wanted.insert(map->uvSet);
    for (const int set : wanted)
        if (set > 1) m.uvSets[wanted.contains(m.uvSets[1]) ? 0 : 1] = set;
    for (TextureUse* map : maps) {
        if (wanted.contains(map->uvSet)) {
            map->uvSet = map->uvSet == m.uvSets[0] ? 0 : 1;
            continue;
        }
        warnings.push_back(fmt::format(
            "material '{}': it uses over two sets of texture coordinates, and goes without the map on set {}", m.name,
            map->uvSet));
        *map = {};
    }
}

/// The least and the most of one channel of a map.
vec2 rangeOf(const Scene& scene, const TextureUse& map, size_t channel) {
    if (map.texture < 0) return vec2{1};
    const std::vector<uint8_t>& codes = scene.imageOf(map).digest().samples.channels;
    if (codes.empty()) return vec2{1};
    vec2 range{255, 0};
    for (size_t i = channel; i < codes.size(); i += 4)
        range = {std::min<float>(range.x, codes[i]), std::max<float>(range.y, codes[i])};
    return range / 255.0f;
}

/// Light passes where the transmission map lets it, and the surface is no metal.
void findSeeThroughParts(const Scene& scene, Material& material) {
    const vec2 metallic = material.metallic * rangeOf(scene, material.metallicRoughnessMap, 2);
    const vec2 passed = rangeOf(scene, material.transmissionMap, 0) * (1.0f - vec2{metallic.y, metallic.x});
    if (passed.y <= kMinTransmission) material.transmission = 0;
    material.isSeeThrough = passed.x > kMinTransmission;
    material.isPartlySeeThrough = !material.isSeeThrough && material.transmission > 0;
}

/// A bake reads maps at fewer pixels if they would take more than this.
void limitDigests(const Scene& scene) {
    constexpr size_t kDigestBytes = size_t{256} << 20;
    std::set<SceneImage*> images;
    for (const Material& m : scene.materials)
        for (const TextureUse* map : {&m.baseColorMap, &m.emissiveMap, &m.transmissionMap, &m.metallicRoughnessMap})
            if (map->texture >= 0 && (m.isColor(map) || m.transmission > 0))
                images.insert(scene.images[scene.textures[map->texture].image].get());
    const int side = sideThatFits({images.begin(), images.end()}, kDigestBytes);
    for (SceneImage* image : images) image->limitDigest(side);
}

Material readMaterial(const GltfFile& file, Scene& scene, const gltf::Material& m) {
    Material material{
        .name = m.name,
        .baseColor = clamp(factors(m.baseColorFactor, vec4{1}), 0.0f, 1.0f),
        .metallic = float(m.metallicFactor),
        .roughness = float(m.roughnessFactor),
        .emissive = vec3{factors(m.emissiveFactor, vec4{0})} * float(m.emissiveStrength),
        .normalScale = float(m.normalScale),
        .occlusionStrength = float(m.occlusionStrength),
        .transmission = float(m.transmissionFactor),
        .ior = float(m.ior),
        .baseColorMap = readUse(file, scene, m.baseColorTexture),
        .metallicRoughnessMap = readUse(file, scene, m.metallicRoughnessTexture),
        .normalMap = readUse(file, scene, m.normalTexture),
        .occlusionMap = readUse(file, scene, m.occlusionTexture),
        .emissiveMap = readUse(file, scene, m.emissiveTexture),
        .transmissionMap = readUse(file, scene, m.transmissionTexture),
        .hasGlossinessMap = m.extensions.contains(kSpecularGlossiness),
        .alphaMode = m.alphaMode == "MASK"    ? AlphaMode::Mask
                     : m.alphaMode == "BLEND" ? AlphaMode::Blend
                                              : AlphaMode::Opaque,
        .alphaCutoff = float(m.alphaCutoff),
        .doubleSided = m.doubleSided,
        .unlit = m.extensions.contains("KHR_materials_unlit"),
    };
    if (material.unlit) {  // its emission is only for viewers that lack the extension
        material.emissive = vec3{0};
        material.emissiveMap = {};
    }
    chooseUvSets(material, scene.warnings);
    return material;
}

/// Its extras, or else its alpha and its transmission, say what the bake makes of a material.
void readBakeKeys(const GltfFile& file, const gltf::Material& source, bool clearGlass, Scene& scene,
                  Material& material) {
    TagValues extras{file.path, fmt::format("material '{}'", source.name)};
    extras.add(source.extras, {"albedo", "clear"}, false, scene.warnings);
    material.albedo = extras.orWarn("albedo", scene.warnings, [&] { return extras.number("albedo", 0, 1); });
    if (material.transmission > 0) findSeeThroughParts(scene, material);
    const std::optional<bool> told = extras.orWarn("clear", scene.warnings, [&] { return extras.flag("clear"); });
    const bool isBlendedAway = material.alphaMode == AlphaMode::Blend && material.baseColor.a < kSeeThroughAlpha;
    material.isSeeThrough = told.value_or(material.isSeeThrough || isBlendedAway);
    material.isPartlySeeThrough &= !told && !material.isSeeThrough;
    material.isClear = told.value_or(clearGlass);
    if (material.emissive == vec3{0}) return;
    extras.add(source.extras, {"group"}, false, scene.warnings);
    if (const auto group = extras.orWarn("group", scene.warnings, [&] { return extras.text("group"); }))
        material.lampGroup = lampGroupNamed(scene, *group);
}

}  // namespace

void readMaterials(GltfFile& file, bool clearGlass, Scene& scene) {
    for (const gltf::Texture& source : file.model.textures) {
        SceneTexture& texture = scene.textures.emplace_back();
        if (source.source >= 0 && file.item(file.images, source.source, "image")) texture.image = source.source;
        if (source.sampler < 0) continue;
        const gltf::Sampler& sampler = file.item(file.model.samplers, source.sampler, "sampler");
        const auto wrap = [](int mode) {
            const bool known = mode == gltf::kClampToEdge || mode == gltf::kMirroredRepeat;
            return known ? mode : gltf::kRepeat;
        };
        texture.wrapS = wrap(sampler.wrapS);
        texture.wrapT = wrap(sampler.wrapT);
        texture.nearest = sampler.magFilter == gltf::kNearest;
    }
    for (const gltf::Material& material : file.model.materials)
        scene.materials.push_back(readMaterial(file, scene, material));
    scene.materials.emplace_back();
    scene.images = SharedList{std::move(file.images)};
    limitDigests(scene);
    for (size_t i = 0; i < file.model.materials.size(); ++i) {
        Material& material = scene.materials[i];
        readBakeKeys(file, file.model.materials[i], clearGlass, scene, material);
        if (const int texture = material.baseColorMap.texture; texture >= 0)
            scene.images[scene.textures[texture].image]->addHashSeed(seedOfBaseColorMap(scene, material));
    }
}

}  // namespace lt
