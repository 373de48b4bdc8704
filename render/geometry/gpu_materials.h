#pragma once

#include <map>

#include "base/gl/objects.h"
#include "scene/scene.h"

namespace lt {

/// Whether any of the material is drawn with the opaque surfaces, and any over them.
bool drawsOpaque(const Material& material);
bool drawsBlended(const Material& material);
/// Whether all of it is drawn over them.
bool needsSorting(const Material& material);

/// Whether any material is cut out. Shaders that never discard keep the early depth test.
bool hasHoles(const Scene& scene);

/// A scene's materials and textures, for material.glsl.
class GpuMaterials {
public:
    explicit GpuMaterials(const Scene& scene);

    /// Whether it has the textures that another tagging of the same file needs.
    bool serves(const Scene& scene) const { return scene.usedMaterials() == used_; }
    /// By lamp group.
    void dimEmission(const Scene& scene, std::span<const float> factors);
    void bind(int material) const;

private:
    using TextureKey = std::pair<int, bool>;  ///< the scene's texture, and whether it is a colour

    void uploadTextures(const Scene& scene);

    std::vector<bool> used_;
    gl::Buffer constants_;
    std::map<TextureKey, gl::Texture> textures_;
    std::vector<std::vector<GLuint>> maps_;  ///< by material
};

}  // namespace lt
