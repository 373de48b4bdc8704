#pragma once

#include "scene/pose.h"

namespace lt {

/// The G-buffer has nine bits for a bone's number. 0 is no character, and this is a character's part with no bone.
constexpr uint kSpareBone = 511;

/// The triangles of a character that follow one joint, or its node, as a capsule.
struct Bone {
    int node = 0;
    std::array<vec3, 2> ends{};  ///< in the node's frame
    float radius = 0;

    vec3 endAt(int end, const Pose& pose) const { return pose.worldFromNode[node] * dvec4{ends[end], 1}; }
    float radiusAt(const Pose& pose) const;
};

/// The bones of a scene's characters.
class Skeleton {
public:
    explicit Skeleton(const Scene& scene);

    /// Bone i has the number i + 1.
    const std::vector<Bone>& bones() const { return bones_; }
    uint numberOf(const Instance& instance, const Primitive& primitive, size_t firstIndex) const;

    /// The middle of the first character, and the size of the box round it.
    vec3 leadCentre(const Pose& pose) const;
    float leadSize(const Pose& pose) const;

private:
    const Scene& scene_;
    std::vector<Bone> bones_;
    std::vector<uint> numbers_;  ///< by node
    size_t leadBones_ = 0;
};

}  // namespace lt
