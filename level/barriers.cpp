#include "level/barriers.h"

#include "base/memory.h"
#include "base/parallel.h"

namespace lt {

std::vector<Facet> Barriers::facetsOf(const Level& level) {
    return parallelCollect<Facet>(level.surfaces.size(), 8192, [&](size_t i, std::vector<Facet>& facets) {
        const Surface& surface = level.surfaces[i];
        // One can look into an open solid, so only a closed one buries what is inside it.
        const uint kind = !surface.isOpen ? surface.kind : surface.doubleSided ? kSheet : kOneSided;
        if (surface.stopsLight() && !surface.isCutOut) facets.push_back(makeFacet(surface.triangle, kind));
    });
}

Barriers::Barriers(std::vector<Facet> facets) : facets_{std::move(facets)} {
    releaseFreedMemory();
    inParallel([&] { caster_ = std::make_unique<RayCaster>(facets_); },
               [&] {
                   std::vector<Box> boxes(facets_.size());
                   parallelFor(boxes.size(), [&](size_t i) { boxes[i] = triangleOf(facets_[i]).bounds(); });
                   tree_ = BoxTree{boxes};
               });
}

}  // namespace lt
