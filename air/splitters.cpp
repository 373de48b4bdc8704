#include "air/splitters.h"

#include <tbb/parallel_sort.h>

#include "base/parallel.h"
#include "geometry/polygon.h"
#include "level/zoning/portals.h"

namespace lt {
namespace {

/// A fin of this length crosses any crack.
constexpr float kCrackFin = kMinOpeningWidth + 0.011f;
/// The fins of two jambs meet in a doorway of twice this width, so that the rooms on either side meet in one plane.
constexpr float kMaxFin = 1;

/// The cosines by which a surface turns at an edge.
constexpr float kFlatTurn = 0.9999f;
constexpr float kSmoothTurn = 0.87f;
constexpr float kKnifeTurn = -0.5f;

/// One triangle's use of an edge.
struct EdgeUse {
    uint64_t key;
    uint side;  ///< three times the triangle, and the edge's first corner

    auto operator<=>(const EdgeUse&) const = default;
};

uint64_t weldedHash(vec3 point) {
    uint64_t hash = 0;
    for (int axis = 0; axis < 3; ++axis) {
        hash = (hash ^ uint64_t(std::llround(double{point[axis]} * 1e4))) * 0x9e3779b97f4a7c15;
        hash ^= hash >> 29;
    }
    return hash;
}

vec3 preciseNormal(const Triangle& t) {
    return normalize(cross(dvec3{t[1]} - dvec3{t[0]}, dvec3{t[2]} - dvec3{t[0]}));
}

/// An edge as one of its triangles has it.
struct Rim {
    Rim(const Walls& walls, uint side) {
        const Triangle t = walls[side / 3];
        edge = {t[side % 3], t[(side + 1) % 3]};
        normal = preciseNormal(t);
        out = normalize(cross(edge.to - edge.from, normal));
    }

    Segment edge;
    vec3 normal{0};
    vec3 out{0};  ///< in the triangle's plane, away from it
};

class FinMaker {
public:
    FinMaker(const Walls& walls, std::vector<Splitter>& fins) : walls_{walls}, fins_{fins} {}

    /// `uses` are all those of one edge.
    void addFins(std::span<const EdgeUse> uses, size_t own) {
        const Rim rim{walls_, uses[own].side};
        std::optional<vec3> onward;  // in the plane of the neighbour that turns the least
        for (size_t i = 0; i < uses.size(); ++i)
            if (const vec3 next = i == own ? vec3{0} : -Rim{walls_, uses[i].side}.out;
                i != own && (!onward || dot(next, rim.out) > dot(*onward, rim.out)))
                onward = next;
        const float turn = onward ? dot(*onward, rim.out) : -1;
        if (turn > kFlatTurn) return;
        if (turn < -kFlatTurn) {  // the end of a sheet
            add(rim, rim.out, lengthAtCorner(rim));
            for (const float sign : {-1.0f, 1.0f}) addAcrossGap(rim, rim.normal * sign, -rim.out);
            return;
        }

        const bool isConvex = dot(onward.value_or(vec3{0}), rim.normal) < 0;
        const uint kind = walls_.kindOf(uses[own].side / 3);
        if (!isConvex && kind != kSheet && kind != kPane) return;
        const vec3 outside = isConvex ? rim.normal : -rim.normal;
        if (turn > kSmoothTurn) {
            if (own == 0) addAcrossGap(rim, outside, vec3{0});
            return;
        }
        if (rim.edge.length() > kCrackFin)
            add(rim, rim.out, lengthAtCorner(rim));
        else
            addAcrossGap(rim, rim.out, -outside);
        if (turn < kKnifeTurn) addAcrossGap(rim, outside, -rim.out);
    }

private:
    static float lengthAtCorner(const Rim& rim) {
        return std::clamp(0.51f * rim.edge.length(), kCrackFin / 2, kMaxFin) + kCrackFin / 2;
    }

    /// Only if there is a wall within a crack's width. The rays start a little `aside`, or they would graze the rim
    /// that lies opposite.
    void addAcrossGap(const Rim& rim, vec3 direction, vec3 aside) {
        constexpr int kMaxRays = 64;
        const int rays = std::min(int(rim.edge.length() / kCrackFin) + 1, kMaxRays);
        float gap = 0;
        for (int i = 0; i < rays; ++i) {
            const vec3 from = rim.edge.at((float(i) + 0.5f) / float(rays)) + direction * 4e-4f + aside * 1.5e-4f;
            const Hit hit = walls_.caster().trace(from, direction, 0, kCrackFin);
            if (hit.kind != Hit::Kind::Sky && hit.kind != Hit::Kind::SolidBack) gap = std::max(gap, hit.distance);
        }
        if (gap > 0) add(rim, direction, gap + 0.001f);
    }

    void add(const Rim& rim, vec3 direction, float length) {
        const auto [from, to] = rim.edge;
        const vec3 normal = direction == rim.out ? rim.normal : normalize(cross(to - from, direction));
        if (!std::isfinite(normal.x)) return;
        fins_.push_back(
            {{from, to, to + direction * length, from + direction * length}, planeThrough(from, normal), kFin});
    }

    const Walls& walls_;
    std::vector<Splitter>& fins_;
};

}  // namespace

std::vector<Splitter> findSplitters(const Walls& walls) {
    std::vector<Splitter> splitters(walls.size());
    std::vector<EdgeUse> uses(3 * walls.size());
    parallelFor(walls.size(), [&](size_t i) {
        const Triangle t = walls[i];
        splitters[i] = {{t[0], t[1], t[2], t[2]}, planeThrough(t[0], preciseNormal(t)), walls.kindOf(i)};
        for (uint e = 0; e < 3; ++e) uses[3 * i + e] = {weldedHash(t[e]) + weldedHash(t[(e + 1) % 3]), uint(3 * i) + e};
    });
    tbb::parallel_sort(uses);
    const auto addFins = [&](size_t first, std::vector<Splitter>& fins) {
        constexpr size_t kMaxUses = 8;  // more are copies in one place
        if (first > 0 && uses[first - 1].key == uses[first].key) return;
        size_t count = 1;
        while (count < kMaxUses && first + count < uses.size() && uses[first + count].key == uses[first].key) ++count;
        for (size_t own = 0; own < count; ++own) FinMaker{walls, fins}.addFins({&uses[first], count}, own);
    };
    std::vector<std::vector<Splitter>> both(2);
    both[0] = std::move(splitters);
    both[1] = parallelCollect<Splitter>(uses.size(), 4096, addFins);
    return joined(std::move(both));
}

}  // namespace lt
