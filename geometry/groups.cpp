#include "geometry/groups.h"
#include "geometry/union_find.h"

#include <map>

namespace lt {
namespace {

/// Cubes that follow each other along x have keys that do. Points that are too far out share the outermost cubes.
uint64_t keyOf(vec3 cube) {
    constexpr float kHalfRange = 1 << 20;
    const uvec3 at{clamp(cube, 2 - kHalfRange, kHalfRange - 2) + kHalfRange};
    return at.x | uint64_t{at.y} << 21 | uint64_t{at.z} << 42;
}

}  // namespace

std::vector<std::vector<uint>> groupPoints(const std::vector<vec3>& points, float reach,
                                           const std::function<bool(uint, uint)>& mayJoin) {
    // Sorted by cube, each of the nine rows of three cubes round a point is one run.
    std::vector<std::pair<uint64_t, uint>> sorted;
    sorted.reserve(points.size());
    for (uint i = 0; i < points.size(); ++i) sorted.emplace_back(keyOf(floor(points[i] / reach)), i);
    std::ranges::sort(sorted);

    UnionFind sets{points.size()};
    std::array<size_t, 9> rows{};
    for (const auto& [key, i] : sorted) {
        for (size_t row = 0; row < rows.size(); ++row) {
            const uint64_t middle = key + keyOf({0, row % 3, row / 3}) - keyOf({0, 1, 1});
            while (rows[row] < sorted.size() && sorted[rows[row]].first < middle - 1) ++rows[row];
            for (size_t k = rows[row]; k < sorted.size() && sorted[k].first <= middle + 1; ++k)
                if (const uint j = sorted[k].second; j < i && distance(points[i], points[j]) <= reach &&
                                                     sets.rootOf(i) != sets.rootOf(j) && (!mayJoin || mayJoin(i, j)))
                    sets.join(j, i);
        }
    }
    std::map<uint, std::vector<uint>> byRoot;
    for (uint i = 0; i < points.size(); ++i) byRoot[sets.rootOf(i)].push_back(i);
    std::vector<std::vector<uint>> groups;
    groups.reserve(byRoot.size());
    for (auto& [root, group] : byRoot) groups.push_back(std::move(group));
    std::ranges::sort(groups, {},
                      [](const std::vector<uint>& group) { return std::pair{-int64_t(group.size()), group[0]}; });
    return groups;
}

size_t mostCentral(const std::vector<vec3>& points) {
    const vec3 middle = boundsOf(points).centre() + vec3{1e-3f, 2e-3f, 3e-3f};  // off any tie
    return std::ranges::min_element(points, {}, [&](vec3 point) { return distance(point, middle); }) - points.begin();
}

}  // namespace lt
