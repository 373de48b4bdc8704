#include "geometry/groups.h"
#include "geometry/union_find.h"

#include <map>
#include <unordered_map>

namespace lt {
namespace {

uint64_t keyOf(ivec3 cube) {
    constexpr uint64_t kMask = (1u << 21) - 1;
    return (uint64_t(cube.x) & kMask) | (uint64_t(cube.y) & kMask) << 21 | (uint64_t(cube.z) & kMask) << 42;
}

}  // namespace

std::vector<std::vector<uint>> groupPoints(const std::vector<vec3>& points, float reach,
                                           const std::function<bool(uint, uint)>& mayJoin) {
    UnionFind sets{points.size()};
    std::unordered_map<uint64_t, std::vector<uint>> cubes;
    for (uint i = 0; i < points.size(); ++i) {
        const ivec3 cube{floor(points[i] / reach)};
        for (int n = 0; n < 27; ++n) {
            const auto near = cubes.find(keyOf(cube + ivec3{n % 3, n / 3 % 3, n / 9} - 1));
            if (near == cubes.end()) continue;
            for (const uint j : near->second)
                if (distance(points[i], points[j]) <= reach && sets.rootOf(i) != sets.rootOf(j) &&
                    (!mayJoin || mayJoin(i, j)))
                    sets.join(j, i);
        }
        cubes[keyOf(cube)].push_back(i);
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
