#pragma once

#include <atomic>
#include <filesystem>

#include "base/json.h"
#include "scene/gltf/gltf_compression.h"
#include "scene/gltf/gltf_model.h"
#include "scene/scene.h"

namespace lt {

/// A parsed .gltf or .glb. Every index and range is checked as it is used.
class GltfFile {
public:
    GltfFile(std::filesystem::path file, bool mayReadOutside);

    std::filesystem::path path;
    gltf::Model model;
    std::vector<std::unique_ptr<SceneImage>> images;  ///< null where one is unused, missing or no image
    RoundingSteps roundingSteps;

    std::vector<std::filesystem::path> files;  ///< that it refers to
    std::vector<std::string> warnings;

    [[noreturn]] void fail(const std::string& problem) const;

    template <class T>
    const T& item(const std::vector<T>& list, int index, const char* what) const {
        if (index < 0 || size_t(index) >= list.size())
            fail("refers to " + std::string{what} + " " + std::to_string(index) + ", which it does not have");
        return list[index];
    }

    struct Numbers {
        size_t width = 0;
        std::vector<double> values;

        size_t count() const { return values.size() / width; }
        /// Element i, filled up from `padding`.
        vec4 at(size_t i, vec4 padding = vec4{0}) const;
    };
    /// An accessor's values: strided, sparse or normalised, and all finite.
    Numbers read(int accessor) const;

private:
    std::span<const uint8_t> bytesOf(int view, size_t offset, size_t length) const;
    void readElements(Numbers& out, const gltf::Elements& elements, size_t count, bool normalized) const;
    std::unique_ptr<SceneImage> findImage(GltfContainer& container, const Json& entry);

    std::vector<std::shared_ptr<const std::string>> buffers_;
    mutable std::atomic<size_t> valuesRead_ = 0;
};

/// Fills the scene's materials, textures and images. The last material is for primitives that have none.
void readMaterials(GltfFile& file, bool clearGlass, Scene& scene);

/// Fills the scene's meshes, one for each of the file's. It needs the materials.
void readMeshes(const GltfFile& file, Scene& scene);

/// Fills the scene's nodes, parents first, and gives the file's index of each.
std::vector<int> readNodes(const GltfFile& file, Scene& scene);

/// Fills the scene's cameras, skins and animations. `playing` names an animation, or is empty.
void readMotion(const GltfFile& file, const std::vector<int>& fileNodes, const std::string& playing, Scene& scene);

void readLamps(const GltfFile& file, const std::vector<int>& fileNodes, Scene& scene);
/// The places of a node's mesh: one, or those of EXT_mesh_gpu_instancing.
std::vector<dmat4> readPlacements(const GltfFile& file, const gltf::Node& node);

}  // namespace lt
