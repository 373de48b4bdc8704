#include "infer/space.h"

#include <algorithm>
#include <atomic>

#include "base/parallel.h"

namespace lt::infer {
namespace {

/// The first surface on the way from a voxel to the next: how far along it is, and in bit 0 whether it shows its back.
using Meeting = uint8_t;
constexpr Meeting kNothing = 255;

/// Backs that are further apart may be the two flipped walls of a corridor.
constexpr float kMaxWallThickness = 1.2f;

/// Of coplanar faces, a solid's back comes first, so that the inside of solids that touch is no air; any other back
/// comes last, so that two faces back to back are a sheet.
void meet(Meeting& first, double fraction, bool showsBack, uint kind) {
    const bool isBack = showsBack && kind != kSheet;
    const auto now = Meeting((3 + int(fraction * 120) + (!isBack ? 0 : kind == kSolid ? -2 : 2)) << 1 | int(isBack));
    const std::atomic_ref shared{first};
    for (Meeting known = shared.load(); now < known && !shared.compare_exchange_weak(known, now);) {
    }
}

/// Finds where lines of voxels along the axis cross a triangle, which is in voxels.
/// The voxels beside it are marked in `touched`, if that is given.
void cross(const Voxels& voxels, const Triangle& t, uint kind, int axis, std::array<std::vector<Meeting>, 2>& meetings,
           uint8_t* touched) {
    constexpr float kMaxWidth = 32;
    const Box box = t.bounds();
    if (!box.overlaps(voxels.extent())) return;
    if (maxOf(box.size()) > kMaxWidth) {
        for (const Triangle& half : t.halves()) cross(voxels, half, kind, axis, meetings, touched);
        return;
    }
    const int u = (axis + 1) % 3;
    const int v = (axis + 2) % 3;
    const bool facesAhead = t.doubleAreaNormal()[axis] > 0;
    vec3 along{0};
    along[axis] = 1;
    for (auto i = int(std::ceil(box.min[u])); float(i) <= box.max[u]; ++i) {
        for (auto j = int(std::ceil(box.min[v])); float(j) <= box.max[v]; ++j) {
            ivec3 place{0};
            place[u] = i;
            place[v] = j;
            place[axis] = int(box.min[axis]);
            const std::optional<float> depth = t.intersect(place, along);
            if (!depth) continue;
            place[axis] += int(std::floor(*depth));
            const double fraction = *depth - std::floor(*depth);
            for (int side = 0; side < 2; ++side, ++place[axis]) {
                const uint voxel = voxels.at(place);
                if (voxel == kNoVoxel) continue;
                meet(meetings[side][voxel], side == 0 ? fraction : 1 - fraction, facesAhead == (side == 0), kind);
                if (touched) std::atomic_ref{touched[voxel]}.store(1, std::memory_order_relaxed);
            }
        }
    }
}

/// Each value becomes the least of any other plus the square of the distance to it (Felzenszwalb and Huttenlocher,
/// 2012): the lower envelope of a parabola on each voxel.
void spreadSquares(std::span<const uint> run, std::vector<uint16_t>& squares, uint16_t endless) {
    struct Parabola {
        int at;
        int height;
        float from;
    };
    thread_local std::vector<Parabola> envelope;
    envelope.clear();
    for (int i = 0; i < int(run.size()); ++i) {
        const int height = squares[run[i]];
        if (height >= endless) continue;
        float from = -kInfinity;
        for (; !envelope.empty(); envelope.pop_back()) {
            const Parabola& last = envelope.back();
            from = float(height - last.height) / float(2 * (i - last.at)) + float(i + last.at) / 2;
            if (from > last.from) break;
        }
        envelope.push_back({i, height, from});
    }
    for (size_t i = 0, p = 0; i < run.size() && !envelope.empty(); ++i) {
        while (p + 1 < envelope.size() && envelope[p + 1].from <= float(i)) ++p;
        const int64_t away = int64_t(i) - envelope[p].at;
        squares[run[i]] = uint16_t(std::min<int64_t>(envelope[p].height + away * away, endless));
    }
}

}  // namespace

Space::Space(Voxels where, const Obstacles& obstacles) : voxels{std::move(where)}, marks_(voxels.count()) {
    measureClearance(findWalls(obstacles));
}

std::vector<uint8_t> Space::findWalls(const Obstacles& obstacles) {
    std::vector<uint8_t> isByWall(voxels.count());
    std::vector<uint> near;
    obstacles.tree().forEach(voxels.bounds(), [&](uint f) { near.push_back(f); });

    constexpr uint8_t kFront = 1;
    constexpr uint8_t kBack = 8;
    std::vector<uint8_t> seen(voxels.count());  // along the six directions, at any distance
    std::array<std::vector<Meeting>, 2> meetings;
    for (int axis = 0; axis < 3; ++axis) {
        for (auto& side : meetings) side.assign(voxels.count(), kNothing);
        parallelFor(near.size(), [&](size_t i) {
            const Facet& facet = obstacles.facets()[near[i]];
            const GridFrame& frame = voxels.frame;
            cross(voxels, {{frame.toCells(facet.a), frame.toCells(facet.b), frame.toCells(facet.c)}},
                  SideCodes::facetKind(facet.bits), axis, meetings,
                  obstacles.isProp(near[i]) ? nullptr : isByWall.data());
        });
        voxels.forEachRun(axis, [&](std::span<const uint> run) {
            for (int side = 0; side < 2; ++side) {
                const int face = 2 * axis + side;
                uint8_t last = 0;
                for (size_t i = 0; i < run.size(); ++i) {
                    const uint voxel = run[side == 0 ? run.size() - 1 - i : i];
                    if (const Meeting meeting = meetings[side][voxel]; meeting != kNothing) {
                        last = meeting & 1 ? kBack : kFront;
                        marks_[voxel] |= uint8_t(1 << face);
                    }
                    seen[voxel] += last;
                    if (face == 2 && last == 0) marks_[voxel] |= kUnderSky;
                }
            }
            // Between two backs that are close together is the inside of a wall, whatever lies along it.
            for (size_t i = 0, start = run.size(); i < run.size(); ++i) {
                if (const Meeting behind = meetings[1][run[i]]; behind != kNothing) start = behind & 1 ? i : run.size();
                const Meeting ahead = meetings[0][run[i]];
                if (ahead == kNothing || (ahead & 1) == 0 || start > i ||
                    float(i - start) * voxels.spacing() > kMaxWallThickness)
                    continue;
                for (; start <= i; ++start) marks_[run[start]] |= kVoid;
            }
        });
    }
    parallelFor(seen.size(), [&](size_t voxel) {
        if (seen[voxel] / kBack > seen[voxel] % kBack) marks_[voxel] |= kVoid;
    });
    return isByWall;
}

void Space::measureClearance(const std::vector<uint8_t>& isByWall) {
    constexpr uint16_t kEndless = (255 / kClearanceSteps) * (255 / kClearanceSteps);
    std::vector<uint16_t> squares(voxels.count());
    parallelFor(squares.size(), [&](size_t voxel) { squares[voxel] = isByWall[voxel] != 0 ? 0 : kEndless; });
    for (int axis = 0; axis < 3; ++axis)
        voxels.forEachRun(axis, [&](std::span<const uint> run) { spreadSquares(run, squares, kEndless); });
    clearance.resize(squares.size());
    parallelFor(squares.size(), [&](size_t voxel) {
        clearance[voxel] = uint8_t(std::lround(kClearanceSteps * std::sqrt(float(squares[voxel]))));
    });
}

}  // namespace lt::infer
