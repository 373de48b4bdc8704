#pragma once

#include "scene/scene.h"

namespace lt {

/// Where each node is at one moment, relative to the scene's origin.
struct Pose {
    std::vector<dmat4> worldFromNode;
    std::vector<std::vector<float>> morphWeights;
};

Pose restPose(const Scene& scene);

/// An animation that ends as it began loops; any other stops at its end.
Pose poseAt(const Scene& scene, double seconds);

/// By node, whether an animation really moves it or an ancestor. Exporters also write channels that hold a node still.
std::vector<bool> findMovedNodes(const Scene& scene);

/// Of the longest animation; 0 if there is none.
float animationSeconds(const Scene& scene);

/// Morphed, skinned and placed in the world. So are the primitive's `tangents`, if they are asked for.
std::vector<Vertex> posedVertices(const Scene& scene, const Instance& instance, const Primitive& primitive,
                                  const Pose& pose, std::vector<vec4>* tangents = nullptr);

struct Joint {
    int node;
    dmat4 nodeFromMesh;
};
/// The joint that weighs most on a triangle, or the instance's own node.
Joint jointOf(const Scene& scene, const Instance& instance, const Primitive& primitive, size_t firstIndex);

/// The node's -z in the world. A node that is scaled to nothing points the way that it is turned at rest.
vec3 forwardOf(const Scene& scene, const Pose& pose, int node);

/// Whether a negative scale has turned the instance's triangles round.
bool isMirrored(const Instance& instance, const Pose& pose);

}  // namespace lt
