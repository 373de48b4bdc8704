// Floods the air from its widest places down. A voxel joins the basin beside it, or else starts a new one, so two
// basins meet where the air between them is narrowest.
#include "infer/basins.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "base/parallel.h"
#include "level/trace/sampling.h"

namespace lt::infer {
namespace {

constexpr uint kNoBasin = ~0u;
constexpr uint kQueued = kNoBasin - 1;

class Flood {
public:
    Flood(const Space& space, Basins& result) : space_{space}, result_{result}, of_{result.ofVoxel} {
        of_.assign(space.voxels.count(), kNoBasin);
        result.depth.resize(of_.size());
    }

    /// Takes the voxels of one clearance, after all that have more.
    void lowerTo(int clearance, std::span<const uint> voxels) {
        // A basin runs only so far along a level ridge, so that a tunnel is not taken for the open air at its mouth.
        constexpr int kMaxRun = 8;
        const int maxWaves = clearance > 2 * kClearanceSteps ? kMaxRun : INT32_MAX;
        front_.clear();
        for (const uint voxel : voxels)
            if (sourceOf(voxel) != kNoBasin) front_.push_back(voxel);
        spread(clearance, maxWaves, 1);

        for (const uint voxel : voxels) {
            if (of_[voxel] != kNoBasin) continue;
            const auto basin = uint(result_.basins.size());
            result_.basins.push_back({.peak = clearance});
            of_[voxel] = basin;
            for (front_ = {voxel}; !front_.empty();) {
                const uint from = front_.back();
                front_.pop_back();
                result_.depth[from] = clearance == 0 ? 255 : 0;
                claimBeside(from, clearance, basin, front_);
            }
        }
    }

private:
    /// The basin of the neighbour that has the most clearance.
    uint sourceOf(uint voxel) const {
        uint basin = kNoBasin;
        int most = -1;
        for (int face = 0; face < 6; ++face) {
            const uint next = space_.reached(voxel, face);
            if (next == kNoVoxel || of_[next] >= kQueued || space_.clearance[next] <= most) continue;
            most = space_.clearance[next];
            basin = of_[next];
        }
        return basin;
    }

    void claimBeside(uint voxel, int clearance, uint basin, std::vector<uint>& claimed) {
        for (int face = 0; face < 6; ++face) {
            const uint next = space_.reached(voxel, face);
            if (next == kNoVoxel || of_[next] != kNoBasin || space_.clearance[next] < clearance) continue;
            of_[next] = basin;
            claimed.push_back(next);
        }
    }

    /// In waves, each decided before any of it is stored, so that two basins meet half way.
    void spread(int clearance, int maxWaves, int wave) {
        std::vector<uint> sources;
        std::vector<uint> next;
        for (; !front_.empty(); ++wave) {
            sources.clear();
            for (const uint voxel : front_) sources.push_back(sourceOf(voxel));
            for (size_t i = 0; i < front_.size(); ++i) {
                of_[front_[i]] = sources[i];
                if (clearance == 0) result_.depth[front_[i]] = uint8_t(std::min(wave, 255));
            }
            next.clear();
            if (wave < maxWaves)
                for (const uint voxel : front_) claimBeside(voxel, clearance, kQueued, next);
            front_.swap(next);
        }
    }

    const Space& space_;
    Basins& result_;
    std::vector<uint>& of_;
    std::vector<uint> front_;
};

void measure(const Space& space, Basins& result) {
    std::unordered_map<uint64_t, Basins::Neck> necks;
    for (uint voxel = 0; voxel < result.ofVoxel.size(); ++voxel) {
        const uint own = result.ofVoxel[voxel];
        Basins::Basin& basin = result.basins[own];
        basin.add({0, false, 1, double(space.isVoid(voxel)), double(space.isUnderSky(voxel))});
        for (int face = 0; face < 6; ++face) {
            basin.isOutside |= space.voxels.beside(voxel, face) == kNoVoxel;
            const uint next = face % 2 == 0 ? space.reached(voxel, face) : kNoVoxel;
            if (next == kNoVoxel || result.ofVoxel[next] == own) continue;
            const auto [first, second] = std::minmax(own, result.ofVoxel[next]);
            Basins::Neck& neck =
                necks.try_emplace(uint64_t{first} << 32 | second, Basins::Neck{first, second}).first->second;
            neck.clearance = std::max<int>(neck.clearance, std::min(space.clearance[voxel], space.clearance[next]));
            ++neck.voxels;
        }
    }
    for (const auto& [key, neck] : necks) result.necks.push_back(neck);
    std::ranges::sort(result.necks, {},
                      [](const Basins::Neck& n) { return std::tuple{-n.clearance, -n.voxels, n.first, n.second}; });
}

/// Whether a person could stand with the point somewhere in their body.
bool isStandingRoom(const Obstacles& obstacles, vec3 point, const mat3& axes) {
    constexpr float kMinWidth = 0.7f;
    const auto across = [&](vec3 direction, float most) {
        return obstacles.clearance(point, direction, most) + obstacles.clearance(point, -direction, most);
    };
    return across({0, 1, 0}, kMinHeadroom) >= kMinHeadroom &&
           std::ranges::all_of(std::array{axes[0], axes[2], normalize(axes[0] + axes[2]), normalize(axes[0] - axes[2])},
                               [&](vec3 side) { return across(side, kMinWidth) >= kMinWidth; });
}

/// Casts rays from a few voxels of each basin that is more than a crack.
void traceAround(const Space& space, const Obstacles& obstacles, Basins& result) {
    constexpr double kSamples = 24;
    constexpr int kRays = 8;
    std::vector<std::vector<uint>> samples(result.basins.size());
    for (uint voxel = 0; voxel < result.ofVoxel.size(); ++voxel) {
        const Basins::Basin& basin = result.basins[result.ofVoxel[voxel]];
        if (basin.peak <= kClearanceSteps || basin.voxels < kSamples || basin.isOutside) continue;
        std::vector<uint>& own = samples[result.ofVoxel[voxel]];
        const bool isPeak =
            space.clearance[voxel] == basin.peak && own.size() < 2 * size_t(kSamples) && hashBits(voxel) % 8 == 0;
        if (isPeak || unitFloat(hashBits(voxel)) * basin.voxels < kSamples) own.push_back(voxel);
    }
    parallelFor(samples.size(), [&](size_t b) {
        Basins::Basin& basin = result.basins[b];
        const double weight = basin.voxels / double(samples[b].size() * kRays + 1);
        for (const uint voxel : samples[b]) {
            const vec3 point = space.voxels.pointOf(voxel);
            basin.hasStandingRoom = basin.hasStandingRoom || isStandingRoom(obstacles, point, space.voxels.frame.axes);
            Random random{voxel};
            for (int i = 0; i < kRays; ++i, basin.rays += weight) {
                const Hit hit = obstacles.trace(point, randomDirection(random));
                if (hit.kind == Hit::Kind::Sky) basin.sky += weight;
                if (!hit.isBack()) continue;
                basin.backs += weight;
                basin.backNormals += dvec3{hit.normal} * weight;
            }
        }
    });
}

}  // namespace

void Basins::Basin::add(const Basin& other) {
    peak = std::max(peak, other.peak);
    isOutside |= other.isOutside;
    voxels += other.voxels;
    voids += other.voids;
    underSky += other.underSky;
    rays += other.rays;
    sky += other.sky;
    backs += other.backs;
    backNormals += other.backNormals;
    hasStandingRoom |= other.hasStandingRoom;
}

Basins findBasins(const Space& space, const Obstacles& obstacles) {
    std::array<size_t, 257> starts{};
    for (const uint8_t clearance : space.clearance) ++starts[clearance + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<uint> sorted(space.clearance.size());
    std::array next = starts;
    for (uint voxel = 0; voxel < sorted.size(); ++voxel) sorted[next[space.clearance[voxel]]++] = voxel;

    Basins result;
    Flood flood{space, result};
    for (int clearance = 255; clearance >= 0; --clearance)
        flood.lowerTo(clearance,
                      std::span{sorted}.subspan(starts[clearance], starts[clearance + 1] - starts[clearance]));
    measure(space, result);
    traceAround(space, obstacles, result);
    return result;
}

}  // namespace lt::infer
