#pragma once

#include <memory>

#include "assets/kit/shapes.h"
#include "base/json.h"

namespace lt::kit {

struct MaterialSpec {
    std::string name = "plain";
    vec3 color{0.6f};
    float roughness = 0.9f;
    float metallic = 0;
    float alpha = 1;  ///< below 1, it blends
    bool doubleSided = false;
    int colorMap = -1;
    int normalMap = -1;
    float mapMetres = 0;  ///< above 0, shapes are mapped() for it
    std::string more;     ///< a JSON object to merge in
};

/// Builds a tagged .glb. The demos, the generated houses and the tests all make their scenes with it.
class GltfWriter {
public:
    GltfWriter();
    GltfWriter(GltfWriter&&) noexcept;
    GltfWriter& operator=(GltfWriter&&) noexcept;
    ~GltfWriter();

    int texture(const Image& image);
    int material(const MaterialSpec& spec);

    /// Nodes with no parent go under the root, if there is one.
    int node(const std::string& name, const Transform& transform = {}, int parent = -1);
    /// Gives a node a mesh, or its mesh another primitive. A material of -1 is none.
    int draw(int node, const Shape& shape, int material);
    int part(const std::string& name, const Shape& shape, int material) { return draw(node(name), shape, material); }
    /// Places all that is added from now on.
    void setRoot(const Transform& transform);

    /// Merges a JSON object into a node.
    void patch(int node, const std::string& json);
    void tag(int node, const std::string& extension, const std::string& json);
    /// `keys` is a JSON object of the tag's other keys.
    int volume(const std::string& extension, const std::string& name, const Box& box, const std::string& keys = "{}");
    int area(const std::string& name, const Box& box, const std::string& keys = "{}") {
        return volume("LT_vis_area", name, box, keys);
    }
    int portal(const std::string& name, const Box& box, const std::string& keys = "{}") {
        return volume("LT_portal", name, box, keys);
    }
    int sceneBox(const std::string& name, const Box& box, const std::string& look) {
        return volume("LT_scene_box", name, box, look);
    }

    int camera(const std::string& name, vec3 eye, vec3 target, float yFov = 1);
    /// A point lamp, unless the JSON object `keys` says otherwise. Spot and directional lamps shine along the node's
    /// -z.
    int lamp(const std::string& name, const Transform& transform, float intensity, vec3 color = vec3{1},
             const std::string& keys = "{}");
    /// The joints rest unturned at `restPositions`, in the mesh's frame.
    void skin(int node, const std::vector<int>& joints, const std::vector<vec3>& restPositions);
    /// Adds a channel to the one animation. Only a rotation uses the values' w.
    void animate(int node, const std::string& path, const std::vector<float>& times, const std::vector<vec4>& values,
                 const std::string& interpolation = "LINEAR");

    Json& root();
    void write(const std::filesystem::path& path) const;

private:
    int view(const void* data, size_t bytes);
    int accessor(const std::vector<float>& values, size_t width, bool withBounds = false);

    std::unique_ptr<Json> root_;
    std::string binary_;
    std::vector<float> mapMetres_;
    int rootNode_ = -1;
};

/// A rotation as animate() takes it.
inline vec4 xyzw(glm::quat q) {
    return {q.x, q.y, q.z, q.w};
}

}  // namespace lt::kit
