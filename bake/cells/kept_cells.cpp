#include "bake/cells/kept_cells.h"

#include <cstring>

#include "bake/cells/light_change.h"
#include "base/parallel.h"

namespace lt {
namespace {

/// The most by which the skylight that is seen in an opening can change: a wall's brightness.
constexpr float kWallBrightness = 0.5f;

/// For the cells of one grid of a plan. `old` is the earlier bake's grid of that area, or null.
void findTwinsIn(const CellPlan& plan, size_t index, const Bake& earlier, const LsaoGrid* old, std::span<uint> twins) {
    const CellLayout& layout = *plan.layout;
    const LsaoGrid& own = layout.grids[index];
    if (old && (old->cellSize != own.cellSize ||
                distance(vec3{old->axisX}, vec3{own.axisX}) + distance(vec3{old->axisY}, vec3{own.axisY}) > 0.001f))
        old = nullptr;
    const CellSampler cells{layout, {}};
    const CellSampler oldCells = earlier.sampler();
    const ivec3 bricks{own.bricks};
    parallelFor(brickCountOf(own), [&](size_t number) {
        const LsaoBrick& brick = layout.bricks[own.bricks.w + number];
        if (cellCountOf(brick) == 0 || plan.sites[brick.firstCell].grid != index) return;  // areas may share a grid
        const ivec3 corner =
            ivec3{number % bricks.x, number / bricks.x % bricks.y, number / bricks.x / bricks.y} * kLsaoBrickSide;
        const vec3 at = old ? oldCells.lsaoGridPosition(*old, cellCentre(own, corner)) : vec3{0};
        const bool liesAlike = old && distance(at, round(at)) < 0.01f;
        for (uint64_t left = maskOf(brick); left != 0; left &= left - 1) {
            const int bit = std::countr_zero(left);
            const ivec3 offset{bit & 3, bit >> 2 & 3, bit >> 4};
            for (uint part = 0; part < kLsaoMaxParts; ++part) {
                const uint cell = cells.findPart(own, corner + offset, part);
                if (cell == kLsaoNoCell) break;
                twins[cell] = liesAlike ? oldCells.findPart(*old, ivec3{round(at)} + offset, part) : kLsaoNoCell;
            }
        }
    });
}

Table<uint> findTwins(const CellPlan& plan, const Bake& earlier, const MapChange& change) {
    if (plan.layout == earlier.layout) return tabulate<uint>(plan.sites.size(), [](size_t cell) { return uint(cell); });
    Table<uint> twins(plan.sites.size());
    const std::vector<LsaoGrid>& oldGrids = earlier.layout->grids;
    const size_t coarse = plan.layout->grids.size() - 1;
    findTwinsIn(plan, coarse, earlier, &oldGrids.back(), twins);
    parallelFor(coarse, [&](size_t area) {
        const std::optional<AreaId> old = change.earlierArea(AreaId(area));
        findTwinsIn(plan, area, earlier, old ? &oldGrids[size_t(*old)] : nullptr, twins);
    });
    return twins;
}

/// Rounding alone may add a few cells at a room's edge. If most are new, its grid has changed.
std::vector<AreaId> roomsWithNewCells(const AreaMap& map, const CellLayout& layout, std::span<const uint> twins) {
    return parallelCollect<AreaId>(map.names().size() - 1, 64, [&](size_t i, std::vector<AreaId>& rooms) {
        const LsaoGrid& grid = layout.grids[i + 1];
        int margin = 0;
        for (const LsaoBrick& brick : std::span{layout.bricks}.subspan(grid.bricks.w, brickCountOf(grid)))
            for (const uint twin : twins.subspan(brick.firstCell, cellCountOf(brick)))
                margin += twin == kLsaoNoCell ? 1 : -1;
        if (margin > 0) rooms.push_back(AreaId(i + 1));
    });
}

}  // namespace

EarlierLight::EarlierLight(const AreaMap& map, const CellPlan& plan, const Bake& earlier)
    : map_{map},
      plan_{plan},
      earlier_{earlier},
      change_{*earlier.areas, map},
      twins_{findTwins(plan, earlier, change_)},
      isUnreached_{findUnreached(kWallBrightness)} {}

std::vector<uint8_t> EarlierLight::findUnreached(float brightness) const {
    // The fraction of its light that a change may be worth to a cell outdoors, which then stays as it is. It is well
    // under the noise; and the estimate takes no wall in between into account.
    constexpr float kNegligible = 0.01f;
    const CellLayout& layout = *plan_.layout;
    const LightChange change{map_, earlier_, change_, roomsWithNewCells(map_, layout, twins_), brightness};
    std::vector<uint8_t> isUnreached(twins_.size());
    const CellSampler cells = earlier_.sampler();
    parallelFor(layout.bricks.size(), [&](size_t b) {
        const LsaoBrick& brick = layout.bricks[b];
        if (cellCountOf(brick) == 0) return;
        const CellSite& first = plan_.sites[brick.firstCell];
        if (change.reaches(AreaId(first.area))) return;
        const bool isFar = first.area != 0 || change.fractionAt(first.centre, kLsaoBrickSide * first.size,
                                                                LightChange::kDarkest) <= kNegligible;
        for (uint cell = brick.firstCell; cell < brick.firstCell + cellCountOf(brick); ++cell) {
            const auto changesLittle = [&] {
                const float ambient = std::max(std::ranges::max(cells.faces(twins_[cell])), LightChange::kDarkest);
                return change.fractionAt(plan_.sites[cell].centre, first.size, ambient) <= kNegligible;
            };
            isUnreached[cell] = twins_[cell] != kLsaoNoCell && (isFar || changesLittle());
        }
    });
    return isUnreached;
}

KeptCells EarlierLight::keptAmbient() const {
    KeptCells kept{isUnreached_};
    resizeInParallel(kept.cellWords, cellWordCount(twins_.size()));
    parallelFor(twins_.size(), [&](size_t i) {
        if (!kept.has(i)) return;
        std::memcpy(reinterpret_cast<char*>(kept.cellWords.data()) + kAmbientCellBytes * i,
                    reinterpret_cast<const char*>(earlier_.cellWords.data()) + kAmbientCellBytes * twins_[i],
                    kAmbientCellBytes);
    });
    return kept;
}

Table<const uint*> EarlierLight::colorsIn(const ColorLayer& layer) const {
    const CellLayout& layout = *earlier_.layout;
    Table<const uint*> colors(layout.cellCount);
    parallelFor(layout.bricks.size(), [&](size_t b) {
        const std::span<const uint> own = colorsOfBrick(layout, layer, b);
        for (size_t i = 0; i < cellCountOf(layout.bricks[b]); ++i)
            colors[layout.bricks[b].firstCell + i] = own.empty() ? nullptr : &own[6 * i];
    });
    return colors;
}

// An opening can show what the layer had where the ambient has changed. A lamp makes that far brighter than a night
// sky.
KeptCells EarlierLight::keptColors(const ColorLayer& layer, float skyBeside) const {
    constexpr float kFaintestSky = 1e-6f;
    const Table<const uint*> colors = colorsIn(layer);
    const auto colorsOf = [&](size_t cell) {
        const uint* first = twins_[cell] == kLsaoNoCell ? nullptr : colors[twins_[cell]];
        return std::span{first, first ? 6u : 0u};
    };
    float brightest = 0;
    for (size_t cell = 0; cell < twins_.size(); ++cell)
        if (isUnreached_[cell] == 0)
            for (const uint color : colorsOf(cell)) brightest = std::max(brightest, maxOf(lsaoDecodeColor(color)));
    const float brightness = brightest / std::max(skyBeside, kFaintestSky);
    KeptCells kept{brightness > kWallBrightness ? findUnreached(brightness) : isUnreached_};
    resizeInParallel(kept.cellWords, 6 * twins_.size());
    parallelFor(twins_.size(), [&](size_t cell) {
        if (kept.has(cell)) std::ranges::copy(colorsOf(cell), &kept.cellWords[6 * cell]);
    });
    return kept;
}

std::vector<uint> EarlierLight::standInWordsOf(const ColorLayer& layer) const {
    if (plan_.layout == earlier_.layout) return layer.words;
    const Table<const uint*> colors = colorsIn(layer);
    Table<uint> moved(6 * twins_.size());
    parallelFor(twins_.size(), [&](size_t cell) {
        if (const uint* own = twins_[cell] == kLsaoNoCell ? nullptr : colors[twins_[cell]])
            std::copy_n(own, 6, &moved[6 * cell]);
        else
            std::fill_n(&moved[6 * cell], 6, 0);
    });
    return packLayer(*plan_.layout, moved);
}

std::array<std::shared_ptr<const ColorLayer>, 2> EarlierLight::standInLayers() const {
    const auto standInFor = [&](const ColorLayer& layer) {
        return std::make_shared<ColorLayer>(
            ColorLayer{.words = standInWordsOf(layer), .toSun = layer.toSun, .group = layer.group});
    };
    std::array<std::shared_ptr<const ColorLayer>, 2> layers;
    for (size_t i = 0; i < layers.size(); ++i) {
        if (earlier_.layer(i).isDark()) continue;
        const std::shared_ptr<ColorLayer> layer = standInFor(earlier_.layer(i));
        for (const auto& group : earlier_.layer(i).groups) layer->groups.push_back(standInFor(*group));
        layers[i] = layer;
    }
    return layers;
}

}  // namespace lt
