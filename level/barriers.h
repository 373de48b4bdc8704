#pragma once

#include "level/trace/ray_caster.h"

namespace lt {

/// The surfaces that stop all light, for finding out what a side sees before any side has its area.
class Barriers {
public:
    static std::vector<Facet> facetsOf(const Level& level);

    explicit Barriers(std::vector<Facet> facets);
    Barriers(const Barriers&) = delete;
    Barriers& operator=(const Barriers&) = delete;

    const std::vector<Facet>& facets() const { return facets_; }
    const RayCaster& caster() const { return *caster_; }
    const BoxTree& tree() const { return tree_; }

private:
    std::vector<Facet> facets_;
    std::unique_ptr<const RayCaster> caster_;
    BoxTree tree_;
};

}  // namespace lt
