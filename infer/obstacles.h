#pragma once

#include "level/trace/tracer.h"

namespace lt::infer {

/// What divides a level's air: all that stops light but foliage, and glass too. A double-sided closed piece that
/// has things in it is hollow.
class Obstacles {
public:
    /// Those that overlap any of the `regions`.
    Obstacles(const Level& level, const Tracer& tracer, const std::vector<Box>& regions);

    const std::vector<Facet>& facets() const { return facets_; }
    const BoxTree& tree() const { return tree_; }
    bool isGlass(uint facet) const { return traits_[facet].isGlass; }
    bool isProp(uint facet) const { return traits_[facet].isProp; }

    /// Whether the pane of a shut door lies in the box.
    bool hasLeafIn(const Box& box) const {
        return tree_.any(box, [&](uint facet) { return traits_[facet].isLeaf; });
    }

    Hit trace(vec3 from, vec3 direction, float reach = kInfinity) const {
        return caster_.trace(from, direction, 0, reach);
    }
    /// How far a ray gets, up to `reach`.
    float clearance(vec3 from, vec3 direction, float reach) const {
        return std::min(trace(from, direction, reach).distance, reach);
    }

private:
    struct Traits {
        bool isGlass;
        bool isProp;
        bool isLeaf = false;
    };
    /// Fills the facets and their traits, and gives the facets.
    std::span<const Facet> gather(const Level& level, const Tracer& tracer, const BoxTree& regions);

    std::vector<Facet> facets_;
    std::vector<Traits> traits_;  ///< by facet
    RayCaster caster_;
    BoxTree tree_;
};

}  // namespace lt::infer
