#include "render/geometry/gpu_materials.h"

#include <bit>

#include "base/gl/context.h"
#include "render/constants.h"

namespace lt {
namespace {

/// 256 bytes is the most that OpenGL may ask a block's offset to be a multiple of.
struct alignas(256) AlignedMaterial {
    MaterialConstants constants;
};

}  // namespace

bool drawsOpaque(const Material& material) {
    return material.transmission <= 0 &&
           (material.alphaMode != AlphaMode::Blend || material.baseColor.a >= kClearAlpha);
}

bool drawsBlended(const Material& material) {
    return material.transmission > 0 || material.alphaMode == AlphaMode::Blend;
}

bool hasHoles(const Scene& scene) {
    return std::ranges::any_of(scene.materials, [](const Material& material) { return material.blockingAlpha() > 0; });
}

GpuMaterials::GpuMaterials(const Scene& scene) {
    std::vector<AlignedMaterial> blocks;
    for (const Material& m : scene.materials) {
        MaterialConstants constants{.baseColor = m.baseColor,
                                    .emissive = {m.emissive, m.blockingAlpha()},
                                    .factors = {m.metallic, m.roughness, m.normalScale, m.occlusionStrength},
                                    .blending = {m.transmission, m.alphaMode == AlphaMode::Blend,
                                                 drawsOpaque(m) ? m.blockingAlpha() : 2, m.unlit}};
        const std::array uses{m.baseColorMap, m.metallicRoughnessMap, m.normalMap, m.occlusionMap, m.emissiveMap};
        auto& maps = maps_.emplace_back();
        for (int i = 0; i < kMaps; ++i) {
            const mat3 rows = transpose(uses[i].transform);
            constants.uvRows[2 * i] = {rows[0], uses[i].texture < 0 ? -1 : uses[i].uvSet};
            constants.uvRows[2 * i + 1] = {rows[1], 0};
            maps[i] =
                uses[i].texture < 0 ? 0 : upload(scene, uses[i].texture, i == kBaseColorMap || i == kEmissiveMap).id();
        }
        blocks.push_back({constants});
    }
    constants_ = {"the materials", blocks};
}

const gl::Texture& GpuMaterials::upload(const Scene& scene, int index, bool isColor) {
    const auto [entry, isNew] = textures_.try_emplace({index, isColor});
    gl::Texture& texture = entry->second;
    if (!isNew) return texture;
    const SceneTexture& source = scene.textures[index];
    const Image& image = scene.images[source.image];
    texture = {"a material's map",
               GLenum(isColor ? GL_SRGB8_ALPHA8 : GL_RGBA8),
               {image.width, image.height, int(std::bit_width(uint(std::max(image.width, image.height))))}};
    texture.write(GL_UNSIGNED_BYTE, image.channels.data());
    const GLuint id = texture.id();
    glGenerateTextureMipmap(id);
    glTextureParameteri(id, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    glTextureParameteri(id, GL_TEXTURE_MAG_FILTER, source.nearest ? GL_NEAREST : GL_LINEAR);
    const auto known = [](int wrap) {
        return wrap == GL_CLAMP_TO_EDGE || wrap == GL_MIRRORED_REPEAT ? wrap : GL_REPEAT;
    };
    glTextureParameteri(id, GL_TEXTURE_WRAP_S, known(source.wrapS));
    glTextureParameteri(id, GL_TEXTURE_WRAP_T, known(source.wrapT));
    if (GLAD_GL_EXT_texture_filter_anisotropic && gl::takesGpuPaths())
        glTextureParameterf(id, GL_TEXTURE_MAX_ANISOTROPY_EXT, source.nearest ? 1 : 4);
    return texture;
}

void GpuMaterials::bind(int material) const {
    glBindBufferRange(GL_UNIFORM_BUFFER, kMaterialBlock, constants_.id(), GLintptr(material * sizeof(AlignedMaterial)),
                      sizeof(MaterialConstants));
    glBindTextures(0, kMaps, maps_[material].data());
}

}  // namespace lt
