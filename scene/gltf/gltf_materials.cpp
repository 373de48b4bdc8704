#include <fmt/core.h>

#include "scene/gltf/gltf_file.h"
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
            .uvSet = number("texCoord", float(info.texCoord)) >= 1 ? 1 : 0,
            .transform = {vec3{std::cos(angle), -std::sin(angle), 0} * number("scale", 1, 0),
                          vec3{std::sin(angle), std::cos(angle), 0} * number("scale", 1, 1),
                          vec3{number("offset", 0, 0), number("offset", 0, 1), 1}}};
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
        .baseColorMap = readUse(file, scene, pbr.baseColorTexture),
        .metallicRoughnessMap = readUse(file, scene, pbr.metallicRoughnessTexture),
        .normalMap = readUse(file, scene, m.normalTexture),
        .occlusionMap = readUse(file, scene, m.occlusionTexture),
        .emissiveMap = readUse(file, scene, m.emissiveTexture),
        .alphaMode = m.alphaMode == "MASK"    ? AlphaMode::Mask
                     : m.alphaMode == "BLEND" ? AlphaMode::Blend
                                              : AlphaMode::Opaque,
        .alphaCutoff = float(m.alphaCutoff),
        .doubleSided = m.doubleSided,
        .unlit = m.extensions.contains("KHR_materials_unlit"),
    };
    TagValues extras{file.path, fmt::format("material '{}'", m.name)};
    extras.add(file.json(m.extras_json_string), {"albedo", "clear"}, false, scene.warnings);
    material.albedo = extras.number("albedo", 0, 1);
    material.clear = extras.flag("clear").value_or(
        material.transmission > 0 || (material.alphaMode == AlphaMode::Blend && material.baseColor.a < kClearAlpha));
    return material;
}

}  // namespace

void readMaterials(GltfFile& file, Scene& scene) {
    for (const tinygltf::Texture& source : file.model.textures) {
        SceneTexture& texture = scene.textures.emplace_back();
        if (source.source >= 0 && !file.item(file.images, source.source, "image").channels.empty())
            texture.image = source.source;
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
}

}  // namespace lt
