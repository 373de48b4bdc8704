#pragma once

#include <filesystem>
#include <glm/gtc/quaternion.hpp>
#include <map>

#include "base/table.h"
#include "scene/material.h"
#include "scene/scene_image.h"
#include "scene/tags/tags.h"

namespace lt {

constexpr size_t kMaxTriangles = 50'000'000;
constexpr size_t kMaxInstances = 5'000'000;

struct Vertex {
    vec3 position{0};
    vec3 normal{0};  ///< zero for flat shading
    std::array<vec2, 2> uv{};
    vec4 color{1};
};

/// The vertex at barycentric `weights` of three.
Vertex interpolate(const std::array<Vertex, 3>& corners, vec3 weights);

/// The barycentric weights of one of `count` points that are spread evenly over a triangle.
vec3 spreadWeights(int index, int count);

struct VertexSkin {
    uvec4 joints;
    vec4 weights;
};

struct MorphTarget {
    std::vector<vec3> positions;  ///< offsets; either list may be empty
    std::vector<vec3> normals;
};

/// What has rounded a mesh's positions.
enum class Rounding { Floats, Integers, Meshopt, Draco };

struct Primitive {
    std::vector<Vertex> vertices;
    std::vector<uint> indices;                   ///< a triangle list
    std::vector<vec4> tangents;                  ///< by vertex, if the file has them for a normal map
    std::vector<std::vector<VertexSkin>> skins;  ///< for each set of four joints, by vertex; all weights add up to 1
    std::vector<MorphTarget> targets;
    int material = 0;
    bool hasOwnMaterial = false;
    float positionStep = 0;  ///< to which the file has rounded them
    Rounding rounding = Rounding::Floats;

    /// Calls `visit(joint, weight)` for each joint that moves the vertex.
    void forEachJoint(size_t vertex, const auto& visit) const {
        for (const std::vector<VertexSkin>& set : skins)
            for (int k = 0; k < 4; ++k)
                if (set[vertex].weights[k] > 0) visit(set[vertex].joints[k], set[vertex].weights[k]);
    }
};

struct Mesh {
    std::vector<Primitive> primitives;
    std::string name;
    Box bounds;  ///< of its vertices
};

struct Transform {
    dvec3 translation{0};
    glm::dquat rotation{1, 0, 0, 0};
    dvec3 scale{1};

    dmat4 matrix() const;
};

struct Node {
    std::string name;
    int parent = -1;  ///< always before its children in Scene::nodes
    Transform transform;
    std::optional<dmat4> matrix;  ///< in place of the transform
    std::vector<float> morphWeights;
    int indexInFile = -1;   ///< the side file's volumes have none
    bool isHidden = false;  ///< by KHR_node_visibility, its own or an ancestor's
    std::string visArea;    ///< its own, and not one that it inherits
};

struct Skin {
    std::vector<int> joints;  ///< nodes
    std::vector<dmat4> jointFromMesh;
};

/// A mesh that is drawn, at a node.
struct Instance {
    int node = 0;
    int mesh = 0;
    int skin = -1;
    dmat4 nodeFromMesh{1};
    Role role = Role::Static;
    std::string forcedArea;         ///< empty unless it has a `visArea`
    bool isForcedByExtras = false;  ///< which another tool may have written
    bool castsShadow = true;        ///< from the sun and the lamps
};

/// What the viewer says while a scene's camera plays.
struct Caption {
    float from = 0;  ///< in seconds of the animations
    float to = 0;
    std::string text;
    bool wipes = false;  ///< from plain cells to the level's own bake
};

struct SceneCamera {
    std::string name;
    int node = 0;
    float yFov = 1;
    float halfHeight = 0;  ///< above 0 if it is orthographic
    std::string lensName;  ///< glTF's camera has a name besides its node's
    float near = 0;
    std::vector<Caption> captions;
};

/// The lux, or the candela at a metre, that give a light of 1. Blender exports a sun of strength 1 as 683 lux.
constexpr float kLuxOfWhite = 683 * kPi;

/// A light of KHR_lights_punctual. It shines along its node's -z.
struct Lamp {
    enum class Kind { Point, Spot, Directional };
    Kind kind = Kind::Point;
    int node = 0;
    vec3 intensity{1};  ///< candela, or lux if it is directional
    float range = 0;    ///< 0 is endless
    vec2 cone{0};       ///< a spot's inner and outer angles
    bool castsShadow = true;
    float radius = 0;  ///< in metres; it softens the shadow
    int group = 0;     ///< in Scene::lampGroups
    std::string name;  ///< by which the side file knows it; no other lamp has it
    /// What the side file has done to it.
    enum class Edit { None, Changed, Added };
    Edit edit = Edit::None;
};

enum class Interpolation { Linear, Step, CubicSpline };

struct Channel {
    enum class Path { Translation, Rotation, Scale, Weights };

    int node = 0;
    Path path = Path::Translation;
    Interpolation interpolation = Interpolation::Linear;
    size_t width = 3;  ///< numbers in one value
    std::vector<float> times;
    std::vector<float> values;  ///< a cubic spline has an in-tangent, a value and an out-tangent for each time
};

struct Animation {
    std::string name;
    float duration = 0;
    std::vector<Channel> channels;
};

/// A loaded level. Every float position, here and in all that is made from it, is in metres from `origin`.
struct Scene {
    std::filesystem::path path;
    dvec3 origin{0};
    double scale = 1;
    std::vector<Node> nodes;
    SharedList<Mesh> meshes;  ///< shared with every other tagging of the same file, as the images are
    std::vector<Instance> instances;
    std::vector<Skin> skins;
    std::vector<Material> materials;
    std::vector<SceneTexture> textures;
    SharedList<std::unique_ptr<SceneImage>> images;  ///< null where no texture can use one
    size_t textureBytes = 0;                         ///< scene.textureMemory
    std::vector<SceneCamera> cameras;
    std::vector<Lamp> lamps;
    std::vector<std::string> lampGroups{"lamps"};
    std::vector<float> lampFactors{1};  ///< by group, how bright it is at first
    float lampUnit = 1;                 ///< the candela or lux that one of its exporter's units stands for
    std::optional<Lamp> sun;            ///< the brightest directional lamp, which is not among the others
    bool hasKnownLampUnits = false;     ///< its exporter's have been converted
    std::vector<Animation> animations;  ///< those that play
    std::vector<AreaTag> areas;
    std::vector<PortalTag> portals;
    std::vector<SceneBox> sceneBoxes;
    /// Those that an animation moves along with a room's walls, at rest. They are not among the others.
    std::vector<AreaTag> ridingAreas;
    std::vector<PortalTag> ridingPortals;
    /// If it is set, every pose is seen from this node, which so stays where it is at rest.
    std::optional<std::pair<int, dmat4>> carrier;
    std::map<int, std::string> singledOut;  ///< by node, the key of the side file's entry for it alone
    Box bounds;                             ///< of what is drawn, at rest, but for a sky
    std::vector<std::string> warnings;

    size_t triangleCount() const;
    /// Whether it is another tagging of the same file that draws the same nodes, each in the same role.
    bool hasInstancesOf(const Scene& other) const;

    /// The name of the node or, as gltfpack moves meshes to unnamed children, of its nearest named ancestor.
    std::string nodeName(int node) const;

    const SceneImage& imageOf(const TextureUse& map) const { return *images[textures[map.texture].image]; }
    /// Linear, with the texture and the vertex colour.
    vec4 baseColorAt(const Material& material, const Vertex& vertex) const;
    /// The same at the barycentric `weights` of a triangle, far faster than one by one.
    void baseColorsAt(const Material& material, const std::array<Vertex, 3>& corners, std::span<const vec3> weights,
                      std::span<vec4> colors) const;
    /// The radiance that it emits, with the texture.
    vec3 emissionAt(const Material& material, const Vertex& vertex) const;
    /// For a material that is partly see-through.
    bool isSeeThroughAt(const Material& material, const Vertex& vertex) const;
    /// The fraction of each channel that a point of a surface lets through; nothing where it is a wall.
    std::optional<vec3> filterAt(const Material& material, const Vertex& vertex) const;

    /// By material, whether any instance has it; with `onlyStatic`, any that is baked.
    std::vector<bool> usedMaterials(bool onlyStatic = false) const;
    /// The side to which drawn textures are limited, so that they fit `textureBytes` with their mipmaps.
    int maxTextureSide() const;
    /// Of the images that have turned out to be damaged.
    std::vector<std::string> imageWarnings() const;
};

}  // namespace lt
