#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "geometry/geometry.h"

namespace lt {

struct SceneTexture {
    int image = -1;
    /// OpenGL's values, as in glTF.
    int wrapS = 10497;
    int wrapT = 10497;
    bool nearest = false;

    /// In an image of that size.
    ivec2 texelAt(vec2 uv, ivec2 size) const;
};

struct TextureUse {
    int texture = -1;  ///< or none
    int uvSet = 0;     ///< which of a vertex's two
    mat3 transform{1};
};

enum class AlphaMode { Opaque, Mask, Blend };

/// A blended material with less alpha than this is see-through all over.
constexpr float kSeeThroughAlpha = 0.98f;
/// A texel of any other blended material is a wall from this alpha up, which allows for a map's compression.
constexpr float kBlockingAlpha = 0.9f;

/// The maps of a transmissive material must pass this much for a point to be see-through. It is over a JPEG's noise.
constexpr float kMinTransmission = 0.05f;

/// The defaults are those of a surface with no material: with glTF's white metal, every room would bake to 1.
struct Material {
    std::string name;
    vec4 baseColor{0.5f, 0.5f, 0.5f, 1};
    float metallic = 0;
    float roughness = 0.9f;
    vec3 emissive{0};
    float normalScale = 1;
    float occlusionStrength = 1;
    float transmission = 0;
    float ior = 1.5f;
    TextureUse baseColorMap, metallicRoughnessMap, normalMap, occlusionMap, emissiveMap, transmissionMap;
    bool hasGlossinessMap = false;    ///< metallicRoughnessMap has glossiness in its alpha, and nothing else
    std::array<int, 2> uvSets{0, 1};  ///< the file's sets of texture coordinates that its vertices hold
    AlphaMode alphaMode = AlphaMode::Opaque;
    float alphaCutoff = 0.5f;
    bool doubleSided = false;
    bool unlit = false;
    bool isSeeThrough = false;        ///< all of it is a pane, which filters light and stops no ray
    bool isPartlySeeThrough = false;  ///< its maps say where it is
    bool isClear = false;             ///< what is see-through of it passes all light
    int lampGroup = 0;                ///< of what it emits, in Scene::lampGroups
    std::optional<float> albedo;      ///< the bake's, in place of the base colour's luminance

    std::array<const TextureUse*, 6> maps() const {
        return {&baseColorMap, &metallicRoughnessMap, &normalMap, &occlusionMap, &emissiveMap, &transmissionMap};
    }
    /// Whether the map holds colours in sRGB.
    bool isColor(const TextureUse* map) const { return map == &baseColorMap || map == &emissiveMap; }

    /// The alpha below which a point of a surface that is not see-through stops no light.
    float blockingAlpha() const {
        return alphaMode == AlphaMode::Mask                                     ? alphaCutoff
               : alphaMode == AlphaMode::Blend && baseColor.a >= kBlockingAlpha ? kBlockingAlpha
                                                                                : 0;
    }
    bool mayHaveHoles() const { return blockingAlpha() > 0 && baseColorMap.texture >= 0; }
    /// Whether any of it may dim or tint the light that passes.
    bool filtersLight() const {
        return !isClear && (isSeeThrough || isPartlySeeThrough || (alphaMode == AlphaMode::Blend && mayHaveHoles()));
    }
};

inline float luminance(vec3 linear) {
    return dot(linear, vec3{0.2126f, 0.7152f, 0.0722f});
}

}  // namespace lt
