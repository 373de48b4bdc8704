#include "render/geometry/gpu_materials.h"

#include <bit>
#include <set>

#include "base/error.h"
#include "base/gl/context.h"
#include "base/parallel.h"
#include "render/constants.h"
#include "scene/lamp_groups.h"

namespace lt {
namespace {

/// 256 bytes is the most that OpenGL may ask a block's offset to be a multiple of.
struct alignas(256) AlignedMaterial {
    MaterialConstants constants;
};

/// A blended surface with more alpha than this hides all that is behind it, to the last 8-bit step.
constexpr float kOpaqueAlpha = 0.998f;

MaterialConstants constantsOf(const Material& m) {
    const float opaqueAlpha = !drawsOpaque(m) ? 2 : m.alphaMode == AlphaMode::Blend ? kOpaqueAlpha : m.blockingAlpha();
    const float amplitude = m.ior >= 1 ? (m.ior - 1) / (m.ior + 1) : 1;  // an IOR of 0 stands for an endless one
    return {.baseColor = m.baseColor,
            .emissive = {m.emissive, m.blockingAlpha()},
            .factors = {m.metallic, m.roughness, m.normalScale, m.occlusionStrength},
            .blending = {m.transmission, m.alphaMode == AlphaMode::Blend, opaqueAlpha, m.unlit},
            .reflectance = amplitude * amplitude,
            .glossinessMap = float(m.hasGlossinessMap),
            .minTransmission = m.isPartlySeeThrough ? kMinTransmission : 2};
}

gl::Texture upload(const Image& image, const SceneTexture& source, bool isColor) {
    gl::Texture texture{"a material's map",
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

}  // namespace

bool drawsOpaque(const Material& material) {
    return (material.transmission <= 0 || material.isPartlySeeThrough) &&
           (material.alphaMode != AlphaMode::Blend || material.baseColor.a >= kBlockingAlpha);
}

bool drawsBlended(const Material& material) {
    return material.transmission > 0 || material.alphaMode == AlphaMode::Blend;
}

bool needsSorting(const Material& material) {
    return !drawsOpaque(material) || (material.alphaMode == AlphaMode::Blend && material.baseColor.a < kOpaqueAlpha);
}

bool hasHoles(const Scene& scene) {
    return std::ranges::any_of(scene.materials,
                               [](const Material& m) { return m.blockingAlpha() > 0 || m.isPartlySeeThrough; });
}

GpuMaterials::GpuMaterials(const Scene& scene) : used_{scene.usedMaterials()} {
    uploadTextures(scene);
    std::vector<AlignedMaterial> blocks;
    for (const Material& m : scene.materials) {
        MaterialConstants& constants = blocks.emplace_back(AlignedMaterial{constantsOf(m)}).constants;
        std::vector<GLuint>& maps = maps_.emplace_back();
        for (const TextureUse* use : m.maps()) {
            const auto texture = textures_.find({use->texture, m.isColor(use)});
            const bool isThere = texture != textures_.end();
            const mat3 rows = transpose(use->transform);
            constants.uvRows[2 * maps.size()] = {rows[0], isThere ? use->uvSet : -1};
            constants.uvRows[2 * maps.size() + 1] = {rows[1], 0};
            maps.push_back(isThere ? texture->second.id() : 0);
        }
    }
    constants_ = {"the materials", blocks};
}

void GpuMaterials::uploadTextures(const Scene& scene) try {
    std::set<TextureKey> wanted;
    for (size_t i = 0; i < used_.size(); ++i)
        for (const TextureUse* use : scene.materials[i].maps())
            if (used_[i] && use->texture >= 0) wanted.emplace(use->texture, scene.materials[i].isColor(use));
    const std::vector<TextureKey> keys{wanted.begin(), wanted.end()};
    const int maxSide = std::min(scene.maxTextureSide(), int(gl::limitOf(GL_MAX_TEXTURE_SIZE)));

    // A few at a time, so that they are not all held twice.
    constexpr size_t kAtOnce = 8;
    for (size_t first = 0; first < keys.size(); first += kAtOnce) {
        std::vector<Image> images(std::min(kAtOnce, keys.size() - first));
        parallelFor(images.size(), [&](size_t i) {
            const auto [texture, isColor] = keys[first + i];
            images[i] = scene.imageOf({texture}).decode(maxSide, isColor);
        });
        for (size_t i = 0; i < images.size(); ++i)
            if (const TextureKey key = keys[first + i]; !images[i].channels.empty())
                textures_[key] = upload(images[i], scene.textures[key.first], key.second);
    }
} catch (const std::bad_alloc&) {
    throwOutOfMemory(MemoryUse::Textures);
}

void GpuMaterials::dimEmission(const Scene& scene, std::span<const float> factors) {
    const std::vector<float> own = emissionFactors(scene, factors);
    for (size_t i = 0; i < own.size(); ++i) {
        if (scene.materials[i].emissive == vec3{0}) continue;
        const vec3 emissive = scene.materials[i].emissive * own[i];
        constants_.write(&emissive, sizeof emissive,
                         i * sizeof(AlignedMaterial) + offsetof(MaterialConstants, emissive));
    }
}

void GpuMaterials::bind(int material) const {
    glBindBufferRange(GL_UNIFORM_BUFFER, kMaterialBlock, constants_.id(), GLintptr(material * sizeof(AlignedMaterial)),
                      sizeof(MaterialConstants));
    glBindTextures(0, kMaps, maps_[material].data());
}

}  // namespace lt
