#pragma once

#include "level/trace/tracer.h"

namespace lt::infer {

/// What divides a level's air: all that stops light but foliage, and glass too. A double-sided closed piece that
/// has things in it is hollow.
class Obstacles {
public:
    explicit Obstacles(const Tracer& level);

    const std::vector<Facet>& facets() const { return tracer_.level().facets; }
    const BoxTree& tree() const { return tree_; }
    bool isGlass(uint facet) const;
    bool isProp(uint facet) const;

    Sight look(vec3 from, vec3 direction, float reach = kInfinity) const {
        return tracer_.look(from, direction, 0, reach);
    }
    /// How far a line gets, up to `reach`.
    float room(vec3 from, vec3 direction, float reach) const {
        return std::min(look(from, direction, reach).distance, reach);
    }

private:
    Tracer tracer_;
    BoxTree tree_;
};

}  // namespace lt::infer
