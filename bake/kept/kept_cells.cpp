#include "bake/kept/kept_cells.h"

#include <cstring>

#include "bake/color/layer_packing.h"
#include "bake/kept/light_change.h"
#include "base/parallel.h"

namespace lt {
namespace {

/// The most by which the skylight that is seen in an opening can change: a wall's brightness.
constexpr float kWallBrightness = 0.5f;

/// Calls `visit(brick, cell in it, cell in the layout)` on all cores.
void forEachCellIn(const CellLayout& layout, const auto& visit) {
    parallelFor(layout.bricks.size(), [&](size_t b) {
        const LsaoBrick& brick = layout.bricks[b];
        for (uint i = 0, count = cellCountOf(brick); i < count; ++i) visit(b, i, size_t{brick.firstCell} + i);
    });
}

/// Rounding alone may add a few cells at a room's edge. If most are new, its grid has changed.
std::vector<AreaId> roomsWithNewCells(const AreaMap& map, const CellLayout& layout, const Twins& twins) {
    return parallelCollect<AreaId>(map.names().size() - 1, 64, [&](size_t i, std::vector<AreaId>& rooms) {
        const LsaoGrid& grid = layout.grids[i + 1];
        int margin = 0;
        for (size_t brick = grid.bricks.w; brick < grid.bricks.w + brickCountOf(grid); ++brick)
            for (uint cell = 0; cell < cellCountOf(layout.bricks[brick]); ++cell)
                margin += twins.ofCell(brick, cell) == kLsaoNoCell ? 1 : -1;
        if (margin > 0) rooms.push_back(AreaId(i + 1));
    });
}

}  // namespace

EarlierLight::EarlierLight(const AreaMap& map, const CellPlan& plan, const Bake& earlier)
    : map_{map},
      plan_{plan},
      earlier_{earlier},
      change_{*earlier.areas, map},
      twins_{plan, *earlier.layout, change_},
      isUnreached_{findUnreached(kWallBrightness)} {}

Table<uint8_t> EarlierLight::findUnreached(float brightness) const {
    // The fraction of its light that a change may be worth to a cell outdoors, which then stays as it is. It is well
    // under the noise; and the estimate takes no wall in between into account.
    constexpr float kNegligible = 0.01f;
    const CellLayout& layout = *plan_.layout;
    const LightChange change{map_, earlier_, change_, roomsWithNewCells(map_, layout, twins_), brightness};
    Table<uint8_t> isUnreached(layout.cellCount);
    const CellSampler cells = earlier_.sampler();
    parallelFor(layout.bricks.size(), [&](size_t b) {
        const LsaoBrick& brick = layout.bricks[b];
        if (cellCountOf(brick) == 0) return;
        const CellSite& first = plan_.sites[brick.firstCell];
        const bool isReached = change.reaches(AreaId(first.area));
        const bool isFar = first.area != 0 || change.fractionAt(first.centre, kLsaoBrickSide * first.size,
                                                                LightChange::kDarkest) <= kNegligible;
        for (uint i = 0; i < cellCountOf(brick); ++i) {
            const uint twin = twins_.ofCell(b, i);
            const auto changesLittle = [&] {
                const float ambient = std::max(std::ranges::max(cells.faces(twin)), LightChange::kDarkest);
                return change.fractionAt(plan_.sites[brick.firstCell + i].centre, first.size, ambient) <= kNegligible;
            };
            isUnreached[brick.firstCell + i] = !isReached && twin != kLsaoNoCell && (isFar || changesLittle());
        }
    });
    return isUnreached;
}

KeptCells EarlierLight::keptAmbient() const {
    KeptCells kept{copyOf(isUnreached_)};
    resizeInParallel(kept.cellWords, cellWordCount(plan_.layout->cellCount));
    const std::span<std::byte> bytes = std::as_writable_bytes(std::span{kept.cellWords});
    const std::span<const std::byte> earlierBytes = std::as_bytes(std::span{earlier_.cellWords});
    forEachCellIn(*plan_.layout, [&](size_t brick, uint i, size_t cell) {
        if (!kept.has(cell)) return;
        std::memcpy(&bytes[kAmbientCellBytes * cell], &earlierBytes[kAmbientCellBytes * twins_.ofCell(brick, i)],
                    kAmbientCellBytes);
    });
    return kept;
}

std::span<const uint> EarlierLight::colorsOfTwin(const ColorLayer& layer, size_t brick, uint cell) const {
    const uint twin = twins_.ofCell(brick, cell);
    if (twin == kLsaoNoCell) return {};
    const Table<LsaoBrick>& bricks = earlier_.layout->bricks;
    const std::optional<uint> known = twins_.ofBrick(brick);
    const size_t old =
        known ? *known : size_t(std::ranges::upper_bound(bricks, twin, {}, &LsaoBrick::firstCell) - bricks.begin()) - 1;
    const std::span<const uint> colors = colorsOfBrick(*earlier_.layout, layer, old);
    return colors.empty() ? colors : colors.subspan(size_t{6} * (twin - bricks[old].firstCell), 6);
}

// An opening can show what the layer had where the ambient has changed. A lamp makes that far brighter than a night
// sky.
KeptCells EarlierLight::keptColors(const ColorLayer& layer, float skyBeside) const {
    constexpr float kFaintestSky = 1e-6f;
    const CellLayout& layout = *plan_.layout;
    Table<float> brightest(layout.bricks.size(), 0);
    forEachCellIn(layout, [&](size_t brick, uint i, size_t cell) {
        if (isUnreached_[cell] != 0) return;
        for (const uint color : colorsOfTwin(layer, brick, i))
            brightest[brick] = std::max(brightest[brick], maxOf(lsaoDecodeColor(color)));
    });
    const float brightness = std::ranges::max(brightest) / std::max(skyBeside, kFaintestSky);
    KeptCells kept{brightness > kWallBrightness ? findUnreached(brightness) : copyOf(isUnreached_)};
    resizeInParallel(kept.cellWords, size_t{6} * layout.cellCount);
    forEachCellIn(layout, [&](size_t brick, uint i, size_t cell) {
        if (kept.has(cell)) std::ranges::copy(colorsOfTwin(layer, brick, i), &kept.cellWords[6 * cell]);
    });
    return kept;
}

std::vector<uint> EarlierLight::standInWordsOf(const ColorLayer& layer) const {
    const CellLayout& layout = *plan_.layout;
    const auto isLit = [&](size_t brick) {
        for (uint i = 0; i < cellCountOf(layout.bricks[brick]); ++i)
            if (!colorsOfTwin(layer, brick, i).empty()) return true;
        return false;
    };
    return packLayer(layout, isLit, [&](size_t brick, std::span<uint> colors) {
        if (const std::optional<uint> twin = twins_.ofBrick(brick)) {
            std::ranges::copy(colorsOfBrick(*earlier_.layout, layer, *twin), colors.begin());
            return;
        }
        for (uint i = 0; i < colors.size() / 6; ++i)
            std::ranges::copy(colorsOfTwin(layer, brick, i), &colors[size_t{6} * i]);
    });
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
