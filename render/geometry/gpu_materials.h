#pragma once

#include <map>

#include "base/gl/objects.h"
#include "scene/scene.h"

namespace lt {

/// Whether any of the material is drawn with the opaque surfaces, and any over them.
bool drawsOpaque(const Material& material);
bool drawsBlended(const Material& material);

/// Whether any material is cut out. Shaders that never discard keep the early depth test.
bool hasHoles(const Scene& scene);

/// A scene's materials and textures, for material.glsl.
class GpuMaterials {
public:
    explicit GpuMaterials(const Scene& scene);

    void bind(int material) const;

private:
    const gl::Texture& upload(const Scene& scene, int index, bool isColor);

    gl::Buffer constants_;
    std::map<std::pair<int, bool>, gl::Texture> textures_;
    std::vector<std::array<GLuint, 5>> maps_;  ///< by material
};

}  // namespace lt
