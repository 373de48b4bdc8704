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
};

struct TextureUse {
    int texture = -1;  ///< or none
    int uvSet = 0;     ///< which of a vertex's two
    mat3 transform{1};
};

enum class AlphaMode { Opaque, Mask, Blend };

/// A blended surface with less alpha than this is clear.
constexpr float kClearAlpha = 0.9f;

/// The maps of a transmissive material must pass this much for a point to be clear. It is over a JPEG's noise.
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
    bool clear = false;           ///< passes all light
    bool isPartlyClear = false;   ///< its maps say where it does
    std::optional<float> albedo;  ///< the bake's, in place of the base colour's luminance

    std::array<const TextureUse*, 6> maps() const {
        return {&baseColorMap, &metallicRoughnessMap, &normalMap, &occlusionMap, &emissiveMap, &transmissionMap};
    }
    /// Whether the map holds colours in sRGB.
    bool isColor(const TextureUse* map) const { return map == &baseColorMap || map == &emissiveMap; }

    /// The alpha below which a point of a surface that is not clear stops no light.
    float blockingAlpha() const {
        return alphaMode == AlphaMode::Mask                                  ? alphaCutoff
               : alphaMode == AlphaMode::Blend && baseColor.a >= kClearAlpha ? kClearAlpha
                                                                             : 0;
    }
    bool mayHaveHoles() const { return blockingAlpha() > 0 && baseColorMap.texture >= 0; }
};

inline float luminance(vec3 linear) {
    return dot(linear, vec3{0.2126f, 0.7152f, 0.0722f});
}

}  // namespace lt
