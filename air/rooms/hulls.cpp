// Each hull starts as the box round a room, and has a seed: the widest air that no earlier hull holds. The nearest air
// of another owner is then cut off it, again and again, by the wall between the two or along the room's axes.
#include "air/rooms/hulls.h"

#include <tbb/parallel_sort.h>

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

/// One of a room's open cells, along the room's axes.
struct RoomCell {
    vec3 centre;
    float volume;
    float clearance;
    Box extent;
};

RoomCell roomCellOf(const AirCells& air, uint index, const mat3& axes) {
    const AirCell& cell = air.cells[index];
    RoomCell own{cell.centre * axes, cell.volume, cell.clearance};
    own.extent = Box{own.centre, own.centre}.grown(cell.clearance);
    for (const uint link : air.linksOf(index))
        for (const vec3 corner : air.polygonOf(air.links[link])) own.extent.add(corner * axes);
    return own;
}

double volumeOf(const std::vector<RoomCell>& cells) {
    double sum = 0;
    for (const RoomCell& cell : cells) sum += cell.volume;
    return sum;
}

class HullFitter {
public:
    /// `cells` are the room's open ones, the widest first. `openCells` finds those of all owners by their centres.
    HullFitter(const AirMap& map, const Owners& owners, const BoxTree& openCells, const std::vector<uint>& cells)
        : map_{map},
          air_{map.air},
          owners_{owners},
          owner_{owners.ofCell[cells[0]]},
          cells_(cells.size()),
          axes_{axesOf(map, cells)} {
        parallelFor(cells.size(), [&](size_t i) { cells_[i] = roomCellOf(air_, cells[i], axes_); });
        Box box;
        for (const RoomCell& cell : cells_) box.add(cell.extent);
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
        std::vector<RoomCell> left = cells_;
        const double volume = volumeOf(left);
        while (handle.hulls.empty() || (handle.hulls.size() < kMaxHulls && volumeOf(left) > (1 - kEnough) * volume &&
                                        left[0].clearance > kMinSeed)) {
            const Hull& hull = handle.hulls.emplace_back(fitAround(left));
            left.erase(left.begin());
            std::erase_if(left, [&](const RoomCell& cell) { return holds(hull, cell.centre); });
        }
        return handle;
    }

private:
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

    Hull fitAround(const std::vector<RoomCell>& left) const {
        constexpr size_t kJudges = 400;
        constexpr float kAlongAxis = 0.99995f;
        const vec3 seed = left[0].centre;
        std::vector<RoomCell> judges(std::min(left.size(), kJudges));
        std::ranges::partial_sort_copy(left, judges, std::greater{}, &RoomCell::volume, &RoomCell::volume);
        Hull hull{bounds_};
        for (std::vector<vec3> others = others_; !others.empty();) {
            const vec3 other =
                std::ranges::min(others, {}, [&](vec3 point) { return dot(point - seed, point - seed); });
            const vec4 cut = std::ranges::min(cutsBefore(other, seed), {}, [&](vec4 plane) {
                double lost = maxOf(abs(vec3{plane})) > kAlongAxis ? 0 : 0.05;
                for (const auto& [centre, volume, clearance, extent] : judges)
                    lost += volume * std::clamp(0.5f + heightAbove(plane, centre) / (2 * clearance), 0.0f, 1.0f);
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
            std::erase_if(judges, [&](const RoomCell& cell) { return isCutOff(cell.centre); });
        }
        Box tight;
        for (const RoomCell& cell : cells_)
            if (holds(hull, cell.centre)) tight.add(cell.extent);
        if (!tight.empty()) hull.box = {max(tight.min, hull.box.min), min(tight.max, hull.box.max)};
        std::erase_if(hull.planes, [&](vec4 plane) {
            return heightAbove(plane, hull.box.centre()) + dot(abs(vec3{plane}), hull.box.size()) / 2 < kLift;
        });
        return hull;
    }

    const AirMap& map_;
    const AirCells& air_;
    const Owners& owners_;
    Owner owner_;
    std::vector<RoomCell> cells_;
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
        tbb::parallel_sort(cells[room], [&](uint a, uint b) {
            return std::pair{-map.air.cells[a].clearance, a} < std::pair{-map.air.cells[b].clearance, b};
        });
        handles[room] = HullFitter{map, owners, openCells, cells[room]}.fit();
    });
    return handles;
}

}  // namespace lt
