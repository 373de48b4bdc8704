#pragma once

#include <map>

#include "level/lights/emitters.h"

namespace lt {

/// Picks points of emitters for a point to trace shadow rays to, each about as often as it may light that point.
class EmitterTree {
public:
    explicit EmitterTree(std::vector<Emitter> emitters);

    bool empty() const { return emitters_.empty(); }
    const std::vector<Emitter>& emitters() const { return emitters_; }

    struct Sample {
        vec3 direction;
        float distance;
        AreaId area;
        /// Over the chance of the sample. Times the cosine, and with no shadows, its mean is the light at the point.
        vec3 light;
        int group;  ///< its emitter's
    };
    /// For three numbers from 0 to 1. If the first is evenly spread over several calls, so are the emitters.
    /// Nothing counts as a sample of no light.
    std::optional<Sample> sample(vec3 point, AreaId area, vec3 chances) const;

    /// In depth-first order: an inner node's first child follows it.
    struct Node {
        Box bounds;
        Box normals;
        float power = 0;
        std::optional<AreaId> area;  ///< if all its emitters have the same
        uint second = 0;             ///< 0 in a leaf
        uint emitter = 0;
    };

    /// The tree of all comes first. For the GPU, which walks the same trees.
    const std::vector<Node>& nodes() const { return nodes_; }
    const std::map<AreaId, uint>& roots() const { return roots_; }

private:
    uint build(std::span<uint> emitters);
    float importance(const Node& node, vec3 point, std::optional<AreaId> except) const;

    std::vector<Emitter> emitters_;
    std::vector<Node> nodes_;
    std::map<AreaId, uint> roots_;
};

}  // namespace lt
