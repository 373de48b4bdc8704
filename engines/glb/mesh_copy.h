#pragma once

#include "engines/glb/glb_builder.h"
#include "engines/glb/surface_split.h"

namespace lt {

class GltfFile;

/// Writes patches of one of a file's meshes, with all its attributes and morph targets, as plain floats. Flat normals
/// stand in for missing ones, which not every engine makes.
class MeshCopier {
public:
    /// `mesh` is the scene's reading of the file's mesh `index`.
    MeshCopier(const GltfFile& file, int index, const Mesh& mesh);

    /// The `primitives` of a glTF mesh. The patches are in the order of their primitives.
    Json write(GlbBuilder& glb, std::span<const MeshPatch> patches) const;

private:
    struct Column {
        std::string name;
        int target = -1;  ///< the morph target that it is of, if any
        size_t width = 0;
        std::vector<float> values;
    };

    Json writePrimitive(GlbBuilder& glb, std::span<const MeshPatch> patches) const;
    /// The values of all columns, one after the other.
    void readVertex(const MeshPatch& patch, const MeshPatch::Corner& corner, std::vector<float>& row) const;

    const Mesh& mesh_;
    std::vector<std::vector<Column>> columns_;  ///< by primitive
};

}  // namespace lt
