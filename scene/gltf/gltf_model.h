// What Lighttight reads of a glTF's JSON, with the names and the defaults of the glTF 2.0 specification. An index that
// the file leaves out is -1, and none is checked here.
#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <vector>

#include "base/json.h"

namespace lt::gltf {

/// OpenGL's numbers, as glTF uses them.
constexpr int kByte = 5120;
constexpr int kUnsignedByte = 5121;
constexpr int kShort = 5122;
constexpr int kUnsignedShort = 5123;
constexpr int kUnsignedInt = 5125;
constexpr int kFloat = 5126;
constexpr int kTriangles = 4;
constexpr int kTriangleFan = 6;
constexpr int kNearest = 9728;
constexpr int kRepeat = 10497;
constexpr int kClampToEdge = 33071;
constexpr int kMirroredRepeat = 33648;

/// In bytes; 0 for a type that glTF does not have.
size_t sizeOfComponent(int type);

/// What any object may have. Its extensions and its extras are always objects.
struct Property {
    std::string name;
    Json extensions;
    Json extras;
};

struct BufferView {
    int buffer = -1;
    size_t byteOffset = 0;
    size_t byteLength = 0;
    size_t byteStride = 0;
};

/// Where some numbers lie.
struct Elements {
    int bufferView = -1;
    size_t byteOffset = 0;
    int componentType = 0;
};

struct Accessor : Elements {
    size_t count = 0;
    size_t width = 0;  ///< the components of its `type`
    bool normalized = false;
    size_t sparseCount = 0;
    Elements sparseIndices;
    Elements sparseValues;
};

using Attributes = std::map<std::string, int>;

struct Primitive {
    Attributes attributes;
    std::vector<Attributes> targets;
    int indices = -1;
    int material = -1;
    int mode = kTriangles;

    bool hasTriangles() const { return mode >= kTriangles && mode <= kTriangleFan; }
};

struct Mesh : Property {
    std::vector<Primitive> primitives;
    std::vector<double> weights;
};

struct Node : Property {
    std::vector<int> children;
    std::vector<double> matrix, translation, rotation, scale, weights;
    int mesh = -1;
    int skin = -1;
    int camera = -1;
    int light = -1;                       ///< by KHR_lights_punctual
    bool visible = true;                  ///< by KHR_node_visibility
    std::optional<Attributes> instances;  ///< by EXT_mesh_gpu_instancing
};

/// With KHR_texture_transform.
struct TextureInfo {
    int index = -1;
    int texCoord = 0;
    std::vector<double> offset, scale;
    double rotation = 0;
};

struct Material : Property {
    std::vector<double> baseColorFactor, emissiveFactor;
    double metallicFactor = 1;
    double roughnessFactor = 1;
    double emissiveStrength = 1;
    double normalScale = 1;
    double occlusionStrength = 1;
    double transmissionFactor = 0;
    double ior = 1.5;
    TextureInfo baseColorTexture, metallicRoughnessTexture, normalTexture, occlusionTexture, emissiveTexture,
        transmissionTexture;
    std::string alphaMode;
    double alphaCutoff = 0.5;
    bool doubleSided = false;
};

struct Texture {
    int source = -1;
    int sampler = -1;
};

struct Sampler {
    int magFilter = 0;
    int wrapS = kRepeat;
    int wrapT = kRepeat;
};

struct Skin : Property {
    std::vector<int> joints;
    int inverseBindMatrices = -1;
};

struct AnimationChannel {
    int sampler = -1;
    int node = -1;
    std::string path;
};

struct AnimationSampler {
    int input = -1;
    int output = -1;
    std::string interpolation = "LINEAR";
};

struct Animation : Property {
    std::vector<AnimationChannel> channels;
    std::vector<AnimationSampler> samplers;
};

struct Camera : Property {
    std::string type;
    double yfov = 0;
    double ymag = 0;
    double znear = 0;
};

struct Light {
    std::string type;
    std::vector<double> color;
    double intensity = 1;
    double range = 0;
    double innerConeAngle = 0;
    double outerConeAngle = 0.7853981633974483;
};

struct Scene {
    std::vector<int> nodes;
};

struct Model {
    std::string generator;
    int scene = 0;
    std::vector<Scene> scenes;
    std::vector<BufferView> bufferViews;
    std::vector<Accessor> accessors;
    std::vector<Mesh> meshes;
    std::vector<Node> nodes;
    std::vector<Material> materials;
    std::vector<Texture> textures;
    std::vector<Sampler> samplers;
    std::vector<Skin> skins;
    std::vector<Animation> animations;
    std::vector<Camera> cameras;
    std::vector<Light> lights;
};

/// A value is of the wrong form, or one that glTF requires is missing.
struct FormError {
    std::string where;  ///< as a JSON pointer
    std::string what;
};

/// Throws FormError.
Model readModel(const Json& root);

}  // namespace lt::gltf
