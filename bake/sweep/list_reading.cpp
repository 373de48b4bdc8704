#include "bake/sweep/list_reading.h"

#include <fmt/core.h>

#include "bake/sweep/list_builder.h"
#include "level/trace/light_rule.h"

namespace lt {
namespace {

using Item = ListReading::Item;
using Verdict = ListReading::Verdict;

Item decode(const ListNode& node, size_t position, const ListTile& tile, vec3 point) {
    const bool isPortal = (node.first & kBrightnessMask) == kPortalEntry;
    const uint entry = isPortal ? node.first : node.second;
    const bool isHidden = !isPortal && node.first >> kDepthShift == kHiddenArea;
    return {.words = {node.first, node.second},
            .position = position,
            .isPortal = isPortal,
            .isHidden = isHidden,
            .along = (unpackDepth(tile, float(entry >> kDepthShift)) - dot(tile.toDepth, vec4{point, 1})) /
                     length(vec3{tile.toDepth}),
            .facesBack = (entry & kFacesBack) != 0,
            .area = AreaId(isPortal   ? node.second & 0xffffu
                           : isHidden ? 0
                                      : node.first >> kDepthShift),
            .other = AreaId(isPortal ? node.second >> 16 : 0),
            .brightness = isPortal ? 0 : std::pow(float(entry & kBrightnessMask) / kWhite, 4.0f)};
}

/// What a ray ends on, if it meets the item going towards greater depths, or else towards smaller ones.
uint endAt(const Item* item, bool goesDeeper) {
    if (!item) return kEndsInSky;
    if (item->facesBack != goesDeeper) return (item->words.x & kOpenBack) != 0 ? kEndsOnOpenBack : kEndsInside;
    return item->isHidden ? kEndsInside : kEndsOnFront;
}

/// Why no light passes between two ends, by the light rule for a sample half way. Nothing if it may.
const char* whyNoLight(const Item* first, const Item* second, float cellSize) {
    const uint behind = endAt(first, false);
    const uint ahead = endAt(second, true);
    if (givesLight(behind) && givesLight(ahead)) return nullptr;
    if ((first && first->isHidden) || (second && second->isHidden)) return "in hidden space, which is no air";
    if (behind == kEndsInside || ahead == kEndsInside) return "inside a solid, which is no air";
    const float cellsAway = first && second ? (second->along - first->along) / (2 * cellSize) : kInfinity;
    const Item* front = behind == kEndsOnFront ? first : ahead == kEndsOnFront ? second : nullptr;
    return isInAir(ahead, cellsAway, behind, cellsAway, front ? uint(front->area) : 0)
               ? "air that the back of a single-sided surface shades"
               : "behind a single-sided surface, which gives no light";
}

ListReading::Pair judge(const std::vector<Item>& items, std::optional<size_t> first, std::optional<size_t> second,
                        const AreaMap& map, float cellSize) {
    if (const char* why = whyNoLight(first ? &items[*first] : nullptr, second ? &items[*second] : nullptr, cellSize))
        return {first, second, Verdict::NotFacing, why};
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
    BakeMemory memory;
    const FinePixels pixels{pixelSize, Box{point, point}.grown(64 * pixelSize), maxOf(level.bounds.size()) / 256};
    const GpuFacets facets{level, pixels, settings.visAreas};
    ListBuilder lists{facets, level.bounds.grown(1), settings, memory};
    const vec2 across = vec2{point * frameAround(direction)} / pixelSize;
    std::deque<ListTile> queue = lists.tilesFor({{.direction = direction, .shift = -across}},
                                                Box{point, point}.grown(64 * pixelSize), pixelSize);
    queue[0].rect = {0, 0, 1, 1};
    ListTile tile{};
    lists.build(queue, GpuLayout{*bake.layout}, {"the cells", bake.cellWords}, true,
                [&](const std::vector<ListTile>& batch) { tile = batch[0]; });

    ListReading reading{point, direction};
    std::vector<Item>& items = reading.items;
    for (const ListNode& node : lists.readList(tile, {0, 0}))
        if (const uint code = node.first & kBrightnessMask; code != kPaneEntry && code != kPaneSideMarker)
            items.push_back(decode(node, items.size(), tile, point));
    std::ranges::sort(items, {},
                      [](const Item& item) { return std::pair{item.words[item.isPortal ? 0 : 1], item.position}; });
    std::optional<size_t> last;
    for (size_t i = 0; i < items.size(); ++i)
        if (!items[i].isPortal)
            reading.pairs.push_back(judge(items, std::exchange(last, i), i, *level.areas, pixelSize));
    reading.pairs.push_back(judge(items, last, {}, *level.areas, pixelSize));
    return reading;
}

}  // namespace lt
