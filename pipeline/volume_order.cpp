#include "pipeline/volume_order.h"

#include "scene/pieces.h"

namespace lt {
namespace {

float boxDifference(const Box& a, const Box& b) {
    return distance(a.min, b.min) + distance(a.max, b.max);
}

/// Sorts the tags by the items of the tree that are most like them. `misfit(tag, bounds, item)` says how unlike.
template <class Tag>
void orderLike(std::vector<Tag>& tags, const BoxTree& tree, size_t items, const auto& boundsOfTag, const auto& misfit) {
    std::vector<bool> taken(items);
    std::vector<std::pair<size_t, Tag>> ranked;
    for (Tag& tag : tags) {
        const Box bounds = boundsOfTag(tag);
        std::pair best{kInfinity, items};
        tree.forEach(bounds.grown(kGrowth), [&](uint item) {
            if (!taken[item]) best = std::min(best, {misfit(tag, bounds, item), item});
        });
        if (best.second < items) taken[best.second] = true;
        ranked.emplace_back(best.second, std::move(tag));
    }
    std::ranges::stable_sort(ranked, {}, &std::pair<size_t, Tag>::first);
    for (size_t i = 0; i < tags.size(); ++i) tags[i] = std::move(ranked[i].second);
}

}  // namespace

void orderVolumesAs(const AreaMap& stored, Scene& scene) {
    constexpr float kOtherName = 1e6f;
    orderLike(
        scene.areas, stored.partTree(), stored.parts().size(),
        [](const AreaTag& tag) { return partsOf(tag.volume).parts.at(0).bounds(); },
        [&](const AreaTag& tag, const Box& bounds, uint item) {
            const AreaPart& part = stored.parts()[item];
            const bool isNamesake = stored.name(part.area).starts_with(withoutCopySuffix(tag.volume.name));
            return boxDifference(bounds, part.shape.bounds()) + (isNamesake ? 0 : kOtherName);
        });
    orderLike(
        scene.portals, stored.portalTree(), stored.portals().size(),
        [](const PortalTag& tag) { return boundsOf(tag.volume.triangles); },
        [&](const PortalTag& tag, const Box& bounds, uint item) {
            const Portal& portal = stored.portals()[item];
            return boxDifference(bounds, portal.bounds()) +
                   (portal.name == tag.volume.name && (portal.firstOpening || portal.open == tag.open) ? 0
                                                                                                       : kOtherName);
        });
}

bool haveSameNumbers(const AreaMap& a, const AreaMap& b) {
    return a.names() == b.names() && std::ranges::equal(a.portals(), b.portals(), [](const Portal& p, const Portal& q) {
               return p.name == q.name && std::minmax(p.back, p.front) == std::minmax(q.back, q.front) &&
                      p.bounds().overlaps(q.bounds());
           });
}

}  // namespace lt
