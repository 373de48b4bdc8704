#pragma once

#include "level/trace/tracer.h"

namespace lt {

/// One of a mesh's triangles, or a part of one.
struct MeshPatch {
    struct Corner {
        vec3 position;  ///< in the mesh's frame
        vec3 weights;   ///< of the whole triangle's vertices, in the order of its indices
    };
    uint primitive = 0;
    uint firstIndex = 0;
    uint isTurned = 0;  ///< 1 if the file has it inside out; the corners have been put right
    std::array<Corner, 3> corners;
};

/// The numbers of the places that a surface's front and back face.
using SidePlaces = std::array<int, 2>;

/// All of a mesh, as the file has it.
std::vector<MeshPatch> wholePatches(const Mesh& mesh);

/// A static instance's surfaces, by their places. Where there is one entry and it has no patches, the whole mesh lies
/// there as it is. Patches meet corner to corner, so no pinhole opens between them.
std::map<SidePlaces, std::vector<MeshPatch>> splitByPlace(const Level& level, const Tracer& tracer, InstanceId instance,
                                                          bool mirrored);

}  // namespace lt
