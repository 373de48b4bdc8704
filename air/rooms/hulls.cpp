// Each hull starts as the box round a room, and has a seed: the widest air that no earlier hull holds. The nearest air
// of another owner is then cut off it, again and again, by the wall between the two or along the room's axes.
#include "air/rooms/hulls.h"

#include "base/parallel.h"
#include "geometry/groups.h"
#include "geometry/polygon.h"
#include "scene/pieces.h"

namespace lt {
namespace {

/// Of the frames along the walls that the cells see, the one nearest to the world's.
mat3 axesOf(const AirMap& map, const std::vector<uint>& cells) {
    std::vector<vec3> normals;
    for (const uint cell : std::span{cells}.first(std::min<size_t>(cells.size(), 200))) {
        static const mat3 kSkew = frameAround(normalize(vec3{0.41f, 0.53f, 0.74f}));
        for (int i = 0; i < 6; ++i)
            normals.push_back(
                map.walls.caster().trace(map.air.cells[cell].centre, kSkew[i / 2] * (i % 2 ? -1.0f : 1.0f)).normal);
    }
    const mat3 found = dominantFrame(normals, 2);
    const auto nearestTo = [&](int axis, vec3 except) {
        const vec3 best = std::ranges::max({found[0], found[1], found[2]}, {}, [&](vec3 v) {
            return std::abs(dot(v, except)) > 0.5f ? -1 : std::abs(v[axis]);
        });
        return best[axis] < 0 ? -best : best;
    };
    const vec3 y = nearestTo(1, vec3{0});
    const vec3 x = nearestTo(0, y);
    return x.x > 0.9999999f && y.y > 0.9999999f ? mat3{1} : mat3{x, y, cross(x, y)};
}

bool holds(const Hull& hull, vec3 point) {
    return hull.box.contains(point) &&
           std::ranges::none_of(hull.planes, [&](vec4 plane) { return heightAbove(plane, point) > 0; });
}

class HullFitter {
public:
    /// `cells` are the room's open ones, the widest first. `openCells` finds those of all owners by their centres.
    HullFitter(const AirMap& map, const Owners& owners, const BoxTree& openCells, std::vector<uint> cells)
        : map_{map},
          air_{map.air},
          owners_{owners},
          owner_{owners.ofCell[cells[0]]},
          cells_{std::move(cells)},
          axes_{axesOf(map, cells_)} {
        Box box;
        for (const uint cell : cells_) addExtent(box, cell, nullptr);
        Box world;
        for (int corner = 0; corner < 8; ++corner) world.add(axes_ * box.corner(corner));
        openCells.forEach(world.grown(2), [&](uint cell) {
            if (owners.ofCell[cell] == owner_) return;
            const auto add = [&](vec3 point) {
                if (box.grown(kGrowth).contains(point * axes_)) others_.push_back(point * axes_);
            };
            add(air_.cells[cell].centre);
            for (const uint index : air_.linksOf(cell))
                if (const AirLink& link = air_.links[index];
                    link.clearance > kWideClearance && link.cells[0] == cell && owners.ofCell[link.cells[1]] != owner_)
                    add(link.point);
        });
        bounds_ = box;
    }

    Handle fit() const {
        constexpr size_t kMaxHulls = 32;
        constexpr double kEnough = 0.985;  // of the room's volume
        constexpr float kMinSeed = 0.25f;  // of clearance; narrower air is a reveal or a niche
        Handle handle{axes_};
        std::vector<uint> left = cells_;
        const double volume = volumeOf(left);
        while (handle.hulls.empty() || (handle.hulls.size() < kMaxHulls && volumeOf(left) > (1 - kEnough) * volume &&
                                        air_.cells[left[0]].clearance > kMinSeed)) {
            const Hull& hull = handle.hulls.emplace_back(fitAround(left));
            left.erase(left.begin());
            std::erase_if(left, [&](uint cell) { return holds(hull, centreOf(cell)); });
        }
        return handle;
    }

private:
    vec3 centreOf(uint cell) const { return air_.cells[cell].centre * axes_; }
    double volumeOf(const std::vector<uint>& cells) const {
        double sum = 0;
        for (const uint cell : cells) sum += air_.cells[cell].volume;
        return sum;
    }

    /// With a hull, only as far as that reaches.
    void addExtent(Box& box, uint cell, const Hull* hull) const {
        const auto add = [&](vec3 point) { box.add(hull ? clamp(point, hull->box.min, hull->box.max) : point); };
        const float clearance = air_.cells[cell].clearance;
        add(centreOf(cell) - clearance);
        add(centreOf(cell) + clearance);
        for (const uint link : air_.linksOf(cell))
            for (const vec3 corner : air_.polygonOf(air_.links[link])) add(corner * axes_);
    }

    /// The planes that could cut a point off from the seed.
    std::vector<vec4> cutsBefore(vec3 other, vec3 seed) const {
        constexpr size_t kMaxWalls = 6;
        const vec3 direction = normalize(seed - other);
        const auto isOwn = [&](float along) {
            return owners_.ofCell[air_.cellAt(axes_ * (other + direction * along))] == owner_;
        };
        std::vector<vec4> cuts;
        vec2 range{0, distance(seed, other)};  // in which the room's air begins
        while (cuts.size() < kMaxWalls) {
            const Hit wall = map_.walls.caster().trace(axes_ * (other + direction * range.x), axes_ * direction, 0,
                                                       range.y - range.x);
            if (wall.kind == Hit::Kind::Sky) break;
            if (wall.distance > 2 * kLift && isOwn(range.x + wall.distance - kLift)) {
                range.y = range.x + wall.distance - kLift;
                break;
            }
            cuts.insert(cuts.begin(), planeThrough(wall.point * axes_, wall.normal * axes_));
            range.x = std::min(range.x + wall.distance + kLift, range.y);
        }
        for (int i = 0; i < 12; ++i) {
            const float middle = (range.x + range.y) / 2;
            range[isOwn(middle) ? 1 : 0] = middle;
        }
        for (int axis = 0; axis < 3; ++axis)
            cuts.push_back(planeThrough(other + direction * std::max(range.y, kLift),
                                        mat3{1}[axis] * (direction[axis] > 0 ? -1.0f : 1.0f)));
        std::erase_if(cuts, [&](vec4 cut) {
            return heightAbove(cut, other) <= 1e-3f || heightAbove(cut, seed) > -kWideClearance / 2;
        });
        cuts.push_back(planeThrough(mix(other, seed, 0.01f), -direction));
        return cuts;
    }

    Hull fitAround(const std::vector<uint>& left) const {
        constexpr size_t kJudges = 400;
        constexpr float kAlongAxis = 0.99995f;
        const vec3 seed = centreOf(left[0]);
        std::vector<uint> judges = left;
        std::ranges::stable_sort(judges, std::greater{}, [&](uint cell) { return air_.cells[cell].volume; });
        judges.resize(std::min(judges.size(), kJudges));
        Hull hull{bounds_};
        for (std::vector<vec3> others = others_; !others.empty();) {
            const vec3 other = std::ranges::min(others, {}, [&](vec3 point) { return distance(point, seed); });
            const vec4 cut = std::ranges::min(cutsBefore(other, seed), {}, [&](vec4 plane) {
                double lost = maxOf(abs(vec3{plane})) > kAlongAxis ? 0 : 0.05;
                for (const uint cell : judges) {
                    const float reach = air_.cells[cell].clearance;
                    lost += air_.cells[cell].volume *
                            std::clamp(0.5f + heightAbove(plane, centreOf(cell)) / (2 * reach), 0.0f, 1.0f);
                }
                return lost;
            });
            const size_t known = hull.planes.size();
            if (const int axis = largestAxis(abs(vec3{cut})); std::abs(cut[axis]) > kAlongAxis) {
                const float at = other[axis] - heightAbove(cut, other) * glm::sign(cut[axis]);
                if (cut[axis] > 0) hull.box.max[axis] = std::min(hull.box.max[axis], at);
                if (cut[axis] < 0) hull.box.min[axis] = std::max(hull.box.min[axis], at);
            } else {
                hull.planes.push_back(cut);
            }
            const auto isCutOff = [&](vec3 point) {
                return !hull.box.contains(point) || (hull.planes.size() > known && heightAbove(cut, point) > 0);
            };
            std::erase_if(others, [&](vec3 point) { return point == other || isCutOff(point); });
            std::erase_if(judges, [&](uint cell) { return isCutOff(centreOf(cell)); });
        }
        Box tight;
        for (const uint cell : cells_)
            if (holds(hull, centreOf(cell))) addExtent(tight, cell, &hull);
        if (!tight.empty()) hull.box = tight;
        std::erase_if(hull.planes, [&](vec4 plane) {
            return heightAbove(plane, hull.box.centre()) + dot(abs(vec3{plane}), hull.box.size()) / 2 < kLift;
        });
        return hull;
    }

    const AirMap& map_;
    const AirCells& air_;
    const Owners& owners_;
    Owner owner_;
    std::vector<uint> cells_;
    mat3 axes_;
    Box bounds_;
    std::vector<vec3> others_;  ///< points of other owners' open air
};

}  // namespace

std::vector<Handle> fitHandles(const AirMap& map, const Owners& owners, size_t firstNewOwner) {
    if (owners.newRooms.empty()) return {};
    std::vector<std::vector<uint>> cells(owners.newRooms.size());
    std::vector<Box> centres(owners.ofCell.size());
    for (uint cell = 0; cell < centres.size(); ++cell) {
        if (owners.spaces[cell] != Owners::Space::Open || owners.ofCell[cell] == kNobody) continue;
        centres[cell].add(map.air.cells[cell].centre);
        if (owners.ofCell[cell] >= firstNewOwner) cells[owners.ofCell[cell] - firstNewOwner].push_back(cell);
    }
    const BoxTree openCells{centres};
    std::vector<Handle> handles(cells.size());
    parallelFor(handles.size(), [&](size_t room) {
        if (cells[room].empty()) return;
        std::ranges::stable_sort(cells[room], std::greater{}, [&](uint cell) { return map.air.cells[cell].clearance; });
        handles[room] = HullFitter{map, owners, openCells, std::move(cells[room])}.fit();
    });
    return handles;
}

}  // namespace lt
