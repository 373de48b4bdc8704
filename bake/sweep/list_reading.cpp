#include "bake/sweep/list_reading.h"

#include <fmt/core.h>

#include "bake/sweep/list_builder.h"
#include "level/trace/light_rule.h"

namespace lt {
namespace {

using Item = ListReading::Item;
using Verdict = ListReading::Verdict;

Item decode(const Chain& chain, size_t position, const Tile& tile, vec3 point) {
    const bool isPortal = (chain.first & kBrightnessMask) == kPortalEntry;
    const uint entry = isPortal ? chain.first : chain.second;
    const bool isHidden = !isPortal && chain.first >> kDepthShift == kHiddenArea;
    return {.words = {chain.first, chain.second},
            .position = position,
            .isPortal = isPortal,
            .isHidden = isHidden,
            .along = (float(entry >> kDepthShift) - dot(tile.toDepth, vec4{point, 1})) / length(vec3{tile.toDepth}),
            .facesBack = (entry & kFacesBack) != 0,
            .area = AreaId(isPortal   ? chain.second & 0xffffu
                           : isHidden ? 0
                                      : chain.first >> kDepthShift),
            .other = AreaId(isPortal ? chain.second >> 16 : 0),
            .brightness = isPortal ? 0 : std::pow(float(entry & kBrightnessMask) / kWhite, 4.0f)};
}

/// By the rule of gather.comp, for a sample just past the first surface.
ListReading::Pair judge(const std::vector<Item>& items, std::optional<size_t> first, std::optional<size_t> second,
                        const AreaMap& map) {
    if ((first && items[*first].facesBack) || (second && !items[*second].facesBack)) {
        const Item& back = items[first && items[*first].facesBack ? *first : second.value_or(0)];
        return {first, second, Verdict::NotFacing,
                (back.words.x & kOpenBack) != 0 ? "behind a single-sided surface, which gives no light"
                                                : "inside a solid, which is no air"};
    }
    if (std::ranges::any_of(std::array{first, second}, [&](auto end) { return end && items[*end].isHidden; }))
        return {first, second, Verdict::NotFacing, "in hidden space, which is no air"};
    const AreaId from = first ? items[*first].area : AreaId::Exterior;
    const AreaId to = second ? items[*second].area : AreaId::Exterior;
    if (from == to) return {first, second, Verdict::SameArea, fmt::format("both ends are in '{}'", map.name(from))};

    uint route = routeFrom(uint(from));
    const auto pass = [&](const Item& portal) {
        if (!routeHolds(route, uint(to))) route = routeThrough(route, portal.words.y);
    };
    for (size_t i = first.value_or(0); first && i-- > 0;) {  // the line may start inside a portal
        if (items[i].isPortal && items[i].facesBack) pass(items[i]);
        if (items[i].isPortal) break;
    }
    for (size_t i = first.value_or(0); i < second.value_or(items.size()); ++i)
        if (items[i].isPortal) pass(items[i]);
    const bool passes = routeHolds(route, uint(to));
    return {first, second, passes ? Verdict::ThroughPortals : Verdict::NoRoute,
            fmt::format("{} from '{}' to '{}'", passes ? "a portal leads" : "no portal on the line leads",
                        map.name(from), map.name(to))};
}

}  // namespace

ListReading readListAlong(const Level& level, const Bake& bake, const BakeSettings& settings, vec3 point,
                          vec3 direction) {
    const float pixelSize = bake.layout->grids[0].cellSize;
    ListBuilder lists{level, level.bounds.grown(1), pixelSize, settings};
    const vec2 across = vec2{point * frameAround(direction)} / pixelSize;
    std::deque<Tile> queue = lists.tilesFor({{.direction = direction, .shift = -across}}, {point, point}, pixelSize);
    queue[0].rect = {0, 0, 1, 1};
    const Tile tile = lists.build(queue, GpuLayout{*bake.layout}, {"the cells", bake.cellWords}, true)[0];

    ListReading reading{point, direction};
    std::vector<Item>& items = reading.items;
    for (const Chain& chain : lists.readList(tile, {0, 0})) items.push_back(decode(chain, items.size(), tile, point));
    std::ranges::sort(items, {},
                      [](const Item& item) { return std::pair{item.words[item.isPortal ? 0 : 1], item.position}; });
    std::optional<size_t> last;
    for (size_t i = 0; i < items.size(); ++i)
        if (!items[i].isPortal) reading.pairs.push_back(judge(items, std::exchange(last, i), i, *level.areas));
    reading.pairs.push_back(judge(items, last, {}, *level.areas));
    return reading;
}

}  // namespace lt
