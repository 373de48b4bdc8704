// A cell moves towards the weighted mean of the 3 x 3 x 3 round it, the further the noisier they are. A neighbour that
// differs by much more than the noise lies across a real edge, such as a screen within the room, and counts for little.
// Further rounds reach further, and act only where much noise is left.
#include "bake/color/denoise.h"

namespace lt {
namespace {

/// The relative error that the blur itself makes where light changes smoothly. At this much noise it is half applied.
constexpr float kBlurError = 0.06f;

struct Neighbour {
    uint cell;
    float weight;
};

/// `left` is the fraction of the reports' variance that earlier rounds have left.
CellColors blur(const CellPlan& plan, const CellColors& colors, std::span<const CellReport> reports, float left) {
    const CellSampler cells{*plan.layout, {}};
    std::vector<float> stops(plan.sites.size());
    parallelFor(stops.size(), [&](size_t cell) {
        float sum = 1e-20f;
        for (int face = 0; face < 6; ++face) sum += dot(lsaoDecodeColor(colors[6 * cell + face]), vec3{1});
        stops[cell] = std::log2(sum);
    });

    CellColors smooth = colors;
    parallelFor(plan.sites.size(), [&](size_t cell) {
        const CellSite& site = plan.sites[cell];
        if (reports[cell].totalAir > 0 && reports[cell].mean > 0 &&
            reports[cell].variance < kBlurError * kBlurError / 16)
            return;
        const LsaoGrid& grid = plan.layout->grids[site.grid];
        const ivec3 at{round(cells.lsaoGridPosition(grid, site.centre))};
        std::array<Neighbour, 27> around;
        size_t count = 0;
        float variance = 0;
        float weights = 0;
        for (int i = 0; i < 27; ++i) {
            const ivec3 offset = ivec3{i % 3, i / 3 % 3, i / 9} - 1;
            const uint other = cells.lsaoCellIndex(grid.bricks, at + offset);
            if (other == kLsaoNoCell || reports[other].totalAir == 0) continue;
            const float weight = std::exp2(-0.7f * dot(vec3{offset}, vec3{offset}));
            around[count++] = {other, weight};
            variance += weight * reports[other].variance;
            weights += weight;
        }
        if (variance == 0) return;
        variance /= weights;

        const float edge = 0.5f + 3 * std::sqrt(variance);  // in stops
        std::array<vec3, 6> sums{};
        weights = 0;
        for (const Neighbour& other : std::span{around}.first(count)) {
            // Where the noise is so high that cells find no light at all, that is no edge.
            const float apart = std::min(std::abs(stops[other.cell] - stops[cell]), 4.0f) / edge;
            const float weight = other.weight / (1 + apart * apart * apart * apart);
            weights += weight;
            for (int face = 0; face < 6; ++face)
                sums[face] += weight * lsaoDecodeColor(colors[size_t{6} * other.cell + face]);
        }
        const float blend = left * variance / (left * variance + kBlurError * kBlurError);
        for (int face = 0; face < 6; ++face) {
            if (face == 2 && site.ground != kNoGround)
                continue;  // its neighbour below looks up at the ground's underside
            smooth[6 * cell + face] =
                encodeColor(mix(lsaoDecodeColor(colors[6 * cell + face]), sums[face] / weights, blend));
        }
    });
    return smooth;
}

}  // namespace

CellColors denoise(const CellPlan& plan, std::span<const uint> facePushes, CellColors colors,
                   std::span<const CellReport> reports) {
    const ColorCells cells{{*plan.layout, {}}, plan.sites.data(), nullptr, nullptr, facePushes.data()};
    for (const float left : {1.0f, 0.1f, 0.03f}) {
        const CellColors smooth = blur(plan, colors, reports, left);
        // A pushed face has neighbours on the far side of its wall.
        parallelFor(plan.sites.size(), [&](size_t cell) {
            for (int face = 0; face < 6; ++face) {
                const uint ahead = cells.pushedCell(uint(cell), face);
                colors[6 * cell + face] = smooth[6 * (reports[ahead].totalAir > 0 ? ahead : cell) + face];
            }
        });
    }
    return colors;
}

}  // namespace lt
