#include "validation/captures/moving_patches.h"

#include "base/parallel.h"
#include "validation/timing/statistics.h"

namespace lt {
namespace {

constexpr int kCoarsestWidth = 120;
constexpr ivec2 kPatchGrid{8, 5};
constexpr size_t kMaxPatches = 24;
constexpr float kClearlyMoved = 0.25f;
constexpr float kMinMatch = 0.75f;  ///< a correlation; unrelated changes stay well under it

Luma changeBetween(const Luma& before, Luma after) {
    for (size_t i = 0; i < after.values.size(); ++i)
        after.values[i] = std::sqrt(after.values[i]) - std::sqrt(before.values[i]);
    return after;
}

/// The correlation of the two changes, where the first is half the shift behind the centre and the second half ahead.
float matchAt(const std::array<Luma, 2>& changes, ivec2 centre, ivec2 shift, int radius) {
    const ivec2 first = centre - shift / 2;
    vec3 sums{0, 1e-12f, 1e-12f};
    for (int y = -radius; y <= radius; ++y) {
        for (int x = -radius; x <= radius; ++x) {
            const vec2 pair{changes[0].at(first + ivec2{x, y}), changes[1].at(first + shift + ivec2{x, y})};
            sums += vec3{pair.x * pair.y, pair * pair};
        }
    }
    return 2 * sums.x / (sums.y + sums.z);
}

std::optional<vec2> shiftAt(const std::vector<std::array<Luma, 2>>& changes, ivec2 centre) {
    constexpr int kCoarseReach = 12;
    constexpr float kShortIsLikelier = 0.004f;  // along a straight edge, every shift fits
    ivec2 shift{0};
    for (int level = int(changes.size()) - 1; level >= 0; --level) {
        const bool isCoarsest = size_t(level) + 1 == changes.size();
        const int reach = isCoarsest ? kCoarseReach : 1;
        const int radius = isCoarsest ? 7 : 12;
        const ivec2 from = 2 * shift;
        float best = -kInfinity;
        for (int i = 0; i < (2 * reach + 1) * (2 * reach + 1); ++i) {
            const ivec2 tried = from + ivec2{i % (2 * reach + 1), i / (2 * reach + 1)} - reach;
            const float match =
                matchAt(changes[level], centre >> level, tried, radius) - kShortIsLikelier * length(vec2{tried});
            if (match > best) std::tie(best, shift) = std::pair{match, tried};
        }
    }
    const float match = matchAt(changes[0], centre, shift, 12);
    // A slow drift or a change of exposure fits as well with no shift at all.
    if (match < kMinMatch || match < matchAt(changes[0], centre, ivec2{0}, 12) + kClearlyMoved) return {};
    vec2 fine{shift};
    for (const ivec2 axis : {ivec2{1, 0}, ivec2{0, 1}}) {
        const vec2 beside{matchAt(changes[0], centre, shift - axis, 12), matchAt(changes[0], centre, shift + axis, 12)};
        if (2 * match - beside.x - beside.y > 1e-3f) fine += vec2{axis} * turningPoint(beside.x, match, beside.y);
    }
    return fine;
}

}  // namespace

Pyramid pyramidOf(Luma picture) {
    Pyramid levels{std::move(picture)};
    while (levels.back().size.x > kCoarsestWidth && levels.back().size.y > 1) {
        const Luma& fine = levels.back();
        Luma coarse{fine.size / 2, std::vector<float>(size_t(fine.size.x / 2) * (fine.size.y / 2))};
        for (int i = 0; i < int(coarse.values.size()); ++i)
            coarse.values[i] = fine.sample(2.0f * vec2{i % coarse.size.x, i / coarse.size.x} + 0.5f);
        levels.push_back(std::move(coarse));
    }
    return levels;
}

std::vector<MovingPatch> findMovingPatches(const std::array<Pyramid, 3>& frames, const TileMask& mask, ivec2 tiles) {
    constexpr float kMinChange = 0.012f;  // in roots of light: some three 8-bit steps
    std::vector<std::array<Luma, 2>> changes;
    changes.reserve(frames[1].size());
    for (size_t level = 0; level < frames[1].size(); ++level)
        changes.push_back(
            {changeBetween(frames[0][level], frames[1][level]), changeBetween(frames[1][level], frames[2][level])});

    // In each cell of a grid, the place that changes most both before and after.
    const std::array<Luma, 2>& coarse = changes.back();
    const ivec2 size = coarse[0].size;
    std::vector<std::pair<float, int>> peaks(kPatchGrid.x * kPatchGrid.y);
    for (int i = 0; i < size.x * size.y; ++i) {
        const ivec2 at{i % size.x, i / size.x};
        const ivec2 tile = at * tiles / size;
        const ivec2 cell = at * kPatchGrid / size;
        if (mask[tile.y * tiles.x + tile.x]) continue;
        auto& peak = peaks[cell.y * kPatchGrid.x + cell.x];
        peak = std::max(peak, {(std::abs(coarse[0].values[i]) + std::abs(coarse[1].values[i])) / 2, i});
    }
    std::ranges::sort(peaks, std::greater{});
    return parallelCollect<MovingPatch>(kMaxPatches, 1, [&](size_t p, std::vector<MovingPatch>& patches) {
        const int scale = 1 << (changes.size() - 1);
        const ivec2 centre = ivec2{peaks[p].second % size.x, peaks[p].second / size.x} * scale + scale / 2;
        if (const auto shift = peaks[p].first > kMinChange ? shiftAt(changes, centre) : std::nullopt)
            patches.push_back({centre, *shift});
    });
}

void confirmPatches(std::vector<MovingPatch>& patches, const std::array<Pyramid, 3>& frames, float stretch,
                    float late) {
    constexpr float kMinConfirmation = 0.5f;
    const std::array changes{changeBetween(frames[0][0], frames[1][0]), changeBetween(frames[1][0], frames[2][0])};
    std::erase_if(patches, [&](const MovingPatch& patch) {
        const ivec2 centre{round(patch.centre - patch.shift * late)};
        const float match = matchAt(changes, centre, ivec2{round(patch.shift * stretch)}, 12);
        return match < std::max(kMinConfirmation, matchAt(changes, centre, ivec2{0}, 12));
    });
}

}  // namespace lt
