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

/// A number of an extension, or an element of one of its arrays.
float extensionNumber(const tinygltf::ExtensionMap& extensions, const char* name, const char* key, float fallback,
                      size_t element = 0) {
    const auto found = extensions.find(name);
    if (found == extensions.end() || !found->second.Has(key)) return fallback;
    const tinygltf::Value& whole = found->second.Get(key);
    const tinygltf::Value& value = element < whole.ArrayLen() ? whole.Get(int(element)) : whole;
    return value.IsNumber() ? float(value.GetNumberAsDouble()) : fallback;
}

TextureUse readUse(const GltfFile& file, const Scene& scene, const auto& info) {
    if (info.index < 0 || file.item(scene.textures, info.index, "texture").image < 0) return {};
    const auto number = [&](const char* key, float fallback, size_t element = 0) {
        return extensionNumber(info.extensions, "KHR_texture_transform", key, fallback, element);
    };
    const float angle = number("rotation", 0);
    return {.texture = info.index,
            .uvSet = int(std::clamp(number("texCoord", float(info.texCoord)), 0.0f, 1e6f)),
            .transform = {vec3{std::cos(angle), -std::sin(angle), 0} * number("scale", 1, 0),
                          vec3{std::sin(angle), std::cos(angle), 0} * number("scale", 1, 1),
                          vec3{number("offset", 0, 0), number("offset", 0, 1), 1}}};
}

/// tinygltf leaves a texture that an extension names as plain JSON.
tinygltf::TextureInfo extensionTexture(const tinygltf::ExtensionMap& extensions, const char* name, const char* key) {
    tinygltf::TextureInfo info;
    const auto found = extensions.find(name);
    if (found == extensions.end() || !found->second.Has(key)) return info;
    const tinygltf::Value& use = found->second.Get(key);
    const auto integer = [&](const char* field, int fallback) {
        return use.Has(field) && use.Get(field).IsInt() ? use.Get(field).GetNumberAsInt() : fallback;
    };
    info.index = integer("index", -1);
    info.texCoord = integer("texCoord", 0);
    if (use.Has("extensions") && use.Get("extensions").IsObject())
        info.extensions = use.Get("extensions").Get<tinygltf::Value::Object>();
    return info;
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

Material readMaterial(const GltfFile& file, Scene& scene, const tinygltf::Material& m) {
    const auto& pbr = m.pbrMetallicRoughness;
    Material material{
        .name = m.name,
        .baseColor = clamp(factors(pbr.baseColorFactor, vec4{1}), 0.0f, 1.0f),
        .metallic = float(pbr.metallicFactor),
        .roughness = float(pbr.roughnessFactor),
        .emissive = vec3{factors(m.emissiveFactor, vec4{0})} *
                    extensionNumber(m.extensions, "KHR_materials_emissive_strength", "emissiveStrength", 1),
        .normalScale = float(m.normalTexture.scale),
        .occlusionStrength = float(m.occlusionTexture.strength),
        .transmission = extensionNumber(m.extensions, "KHR_materials_transmission", "transmissionFactor", 0),
        .ior = extensionNumber(m.extensions, "KHR_materials_ior", "ior", 1.5f),
        .baseColorMap = readUse(file, scene, pbr.baseColorTexture),
        .metallicRoughnessMap = readUse(file, scene, pbr.metallicRoughnessTexture),
        .normalMap = readUse(file, scene, m.normalTexture),
        .occlusionMap = readUse(file, scene, m.occlusionTexture),
        .emissiveMap = readUse(file, scene, m.emissiveTexture),
        .transmissionMap =
            readUse(file, scene, extensionTexture(m.extensions, "KHR_materials_transmission", "transmissionTexture")),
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
void readBakeKeys(const GltfFile& file, const tinygltf::Material& source, bool clearGlass, Scene& scene,
                  Material& material) {
    TagValues extras{file.path, fmt::format("material '{}'", source.name)};
    extras.add(file.json(source.extras_json_string), {"albedo", "clear"}, false, scene.warnings);
    material.albedo = extras.orWarn("albedo", scene.warnings, [&] { return extras.number("albedo", 0, 1); });
    if (material.transmission > 0) findSeeThroughParts(scene, material);
    const std::optional<bool> told = extras.orWarn("clear", scene.warnings, [&] { return extras.flag("clear"); });
    const bool isBlendedAway = material.alphaMode == AlphaMode::Blend && material.baseColor.a < kSeeThroughAlpha;
    material.isSeeThrough = told.value_or(material.isSeeThrough || isBlendedAway);
    material.isPartlySeeThrough &= !told && !material.isSeeThrough;
    material.isClear = told.value_or(clearGlass);
    if (material.emissive == vec3{0}) return;
    extras.add(file.json(source.extras_json_string), {"group"}, false, scene.warnings);
    if (const auto group = extras.orWarn("group", scene.warnings, [&] { return extras.text("group"); }))
        material.lampGroup = lampGroupNamed(scene, *group);
}

}  // namespace

void readMaterials(GltfFile& file, bool clearGlass, Scene& scene) {
    for (const tinygltf::Texture& source : file.model.textures) {
        SceneTexture& texture = scene.textures.emplace_back();
        if (source.source >= 0 && file.item(file.images, source.source, "image")) texture.image = source.source;
        if (source.sampler < 0) continue;
        const tinygltf::Sampler& sampler = file.item(file.model.samplers, source.sampler, "sampler");
        const auto wrap = [](int mode) {
            const bool known =
                mode == TINYGLTF_TEXTURE_WRAP_CLAMP_TO_EDGE || mode == TINYGLTF_TEXTURE_WRAP_MIRRORED_REPEAT;
            return known ? mode : TINYGLTF_TEXTURE_WRAP_REPEAT;
        };
        texture.wrapS = wrap(sampler.wrapS);
        texture.wrapT = wrap(sampler.wrapT);
        texture.nearest = sampler.magFilter == TINYGLTF_TEXTURE_FILTER_NEAREST;
    }
    for (const tinygltf::Material& material : file.model.materials)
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
