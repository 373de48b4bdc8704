// Covers each room's voxels with a few convex hulls. A hull starts at the widest air that is still uncovered, and grows
// until another room's air stops it. Its faces are then moved from the voxels out to the walls.
#include "infer/hulls.h"

#include <algorithm>

#include <utility>
#include "base/parallel.h"

namespace lt::infer {
namespace {

/// Grows hulls in one room, a layer of voxels at a time. A slanting wall or roof that is in the way becomes a plane.
class HullFitter {
public:
    HullFitter(const Obstacles& obstacles, const Space& space, Rooms& rooms, Owner owner)
        : obstacles_{obstacles}, space_{space}, voxels_{space.voxels}, rooms_{rooms}, owner_{owner} {}

    /// Nothing if it would add next to no air.
    std::optional<Hull> fitAround(uint seed) {
        seed_ = first_ = last_ = voxels_.placeOf(seed);
        planes_.clear();
        growWhile([](const Layer& layer) { return 2 * layer.fresh > layer.voxels; });
        growWhile([](const Layer& layer) { return layer.fresh > 0; });
        // Into the hulls beside it, so that no seam lies between them.
        for (int round = 0; round < 2; ++round)
            for (int face = 0; face < 6; ++face)
                grow(face, [](const Layer& layer) { return 2 * layer.own > layer.voxels && layer.fresh == 0; });

        int gained = 0;
        voxels_.forEachIn(first_, last_, [&](ivec3 place, uint voxel) {
            if (isOwn(voxel) && isUnderPlanes(place, 0.4f * kGrowth / voxels_.spacing()) &&
                !std::exchange(rooms_.isCovered[voxel], 1))
                ++gained;
        });
        constexpr int kMinGain = 6;  // voxels; a smaller sliver takes its area from the air that it sees
        return gained < kMinGain ? std::nullopt : std::optional{snapped()};
    }

private:
    /// Up a crack, whose a voxel is says little.
    static constexpr int kMaxOwnDepth = 6;
    static constexpr size_t kMaxPlanes = 40;

    struct Layer {
        int voxels = 0;
        int own = 0;
        int fresh = 0;  ///< its own, and in no hull yet
        std::vector<ivec3> foreign;
    };

    bool isOwn(uint voxel) const {
        return voxel != kNoVoxel && rooms_.owners[voxel] == owner_ && rooms_.depth[voxel] <= kMaxOwnDepth &&
               !space_.isVoid(voxel);
    }

    bool isForeign(uint voxel) const {
        if (voxel == kNoVoxel) return true;
        const Owner owner = rooms_.owners[voxel];
        return owner != owner_ && owner != kNobody && rooms_.depth[voxel] <= 1 && !space_.isVoid(voxel);
    }

    bool isUnderPlanes(ivec3 place, float slack = 0) const {
        return std::ranges::all_of(planes_, [&](vec4 plane) { return dot(plane, vec4{place, 1}) <= slack; });
    }

    /// The outermost layer at that face, moved on by `steps`.
    std::pair<ivec3, ivec3> layerOf(int face, int steps) const {
        std::pair range{first_, last_};
        range.first[face / 2] = range.second[face / 2] =
            face % 2 == 0 ? last_[face / 2] + steps : first_[face / 2] - steps;
        return range;
    }

    Layer next(int face) const {
        Layer layer;
        const auto [first, last] = layerOf(face, 1);
        voxels_.forEachIn(first, last, [&](ivec3 place, uint voxel) {
            if (!isUnderPlanes(place)) return;
            ++layer.voxels;
            if (isForeign(voxel)) layer.foreign.push_back(place);
            if (!isOwn(voxel)) return;
            ++layer.own;
            layer.fresh += int(!rooms_.isCovered[voxel]);
        });
        return layer;
    }

    bool grow(int face, const auto& isWanted) {
        const size_t planes = planes_.size();
        for (Layer layer = next(face); isWanted(layer); layer = next(face)) {
            if (layer.foreign.empty()) {
                (face % 2 == 0 ? last_ : first_) += stepOf(face);
                return true;
            }
            if (!cutOff(layer.foreign)) break;
        }
        planes_.resize(planes);
        return false;
    }

    void growWhile(const auto& isWanted) {
        for (bool grew = true; std::exchange(grew, false);) {
            for (int active = 0x3f; active != 0;) {
                for (int face = 0; face < 6; ++face) {
                    if (active >> face & 1 && grow(face, isWanted))
                        grew = true;
                    else
                        active &= ~(1 << face);
                }
            }
        }
    }

    /// The planes of the surfaces between a voxel and the room's air, innermost first. In voxels.
    std::vector<vec4> wallsBefore(ivec3 place) const {
        constexpr size_t kMaxCount = 4;
        const GridFrame& frame = voxels_.frame;
        const vec3 end = frame.toWorld(seed_);
        vec3 from = frame.toWorld(place);
        const vec3 direction = normalize(end - from);
        std::vector<vec4> walls;
        while (walls.size() < kMaxCount) {
            const Hit hit = obstacles_.trace(from, direction, std::max(dot(end - from, direction), 0.0f));
            if (hit.kind == Hit::Kind::Sky) break;
            const vec3 normal = hit.normal * frame.axes;
            walls.insert(walls.begin(), vec4{normal, -dot(normal, frame.toCells(hit.point))});
            from += direction * (hit.distance + 0.002f);
            if (hit.kind != Hit::Kind::Front && isOwn(voxels_.nearest(from + direction * voxels_.spacing()))) break;
        }
        return walls;
    }

    bool losesLittle(vec4 plane) const {
        constexpr int kOwnForEachLost = 100;
        constexpr double kSamples = 4000;
        const dvec3 size{last_ - first_ + 1};
        int own = 0;
        int lost = 0;
        voxels_.forEachIn(
            first_, last_,
            [&](ivec3 place, uint voxel) {
                if (!isOwn(voxel) || !isUnderPlanes(place)) return;
                ++own;
                lost += int(dot(plane, vec4{place, 1}) > 0);
            },
            int(std::cbrt(size.x * size.y * size.z / kSamples)) + 1);
        return lost * kOwnForEachLost <= own;
    }

    /// Tries to add a plane that leaves one of the voxels outside.
    bool cutOff(const std::vector<ivec3>& foreign) {
        constexpr float kAlongAxis = 0.9998f;  // within about a degree, which the box itself follows
        constexpr size_t kMaxTried = 6;
        for (size_t i = 0; i < foreign.size() && planes_.size() < kMaxPlanes; i += foreign.size() / kMaxTried + 1) {
            for (const vec4 plane : wallsBefore(foreign[i])) {
                const bool slants = maxOf(abs(vec3{plane})) < kAlongAxis;
                if (!slants || dot(plane, vec4{foreign[i], 1}) <= 0 || dot(plane, vec4{seed_, 1}) >= 0 ||
                    !losesLittle(plane))
                    continue;
                planes_.push_back(plane);
                return true;
            }
        }
        return false;
    }

    /// How far past its last voxels a face goes, in metres: to the wall, if they have one before them.
    float overhang(int face) const {
        const float spacing = voxels_.spacing();
        const vec3 direction = voxels_.frame.axes * vec3{stepOf(face)};
        const auto [first, last] = layerOf(face, 0);
        vec2 range{kInfinity, 0};
        const auto measure = [&](ivec3 place, uint voxel) {
            if (!isOwn(voxel) || !isUnderPlanes(place) || space_.reached(voxel, face) != kNoVoxel) return;
            const float clearance = obstacles_.clearance(voxels_.pointOf(voxel), direction, spacing);
            range = {std::min(range.x, clearance), std::max(range.y, clearance)};
        };
        voxels_.forEachIn(first, last, measure,
                          std::ranges::max({last.x - first.x, last.y - first.y, last.z - first.z}) / 24 + 1);
        if (range.y - range.x < 0.01f && range.x < kInfinity) return range.y;
        return next(face).foreign.empty() ? 1.2f * spacing : range.x < kInfinity ? range.y : spacing / 2;
    }

    Hull snapped() const {
        const GridFrame& frame = voxels_.frame;
        Hull hull{{frame.offset + vec3{first_} * frame.cellSize, frame.offset + vec3{last_} * frame.cellSize}};
        for (int face = 0; face < 6; ++face)
            (face % 2 == 0 ? hull.box.max : hull.box.min) += vec3{stepOf(face)} * overhang(face);
        for (const vec4 plane : planes_)
            hull.planes.emplace_back(vec3{plane}, plane.w * frame.cellSize - dot(vec3{plane}, frame.offset));
        return hull;
    }

    const Obstacles& obstacles_;
    const Space& space_;
    const Voxels& voxels_;
    Rooms& rooms_;
    Owner owner_;
    ivec3 seed_{0}, first_{0}, last_{0};
    std::vector<vec4> planes_;
};

}  // namespace

std::vector<std::vector<Hull>> fitHulls(const Obstacles& obstacles, const Space& space, Rooms& rooms) {
    constexpr float kMinUntagged = 0.4f;  // the radius of air beside a tagged area that is worth a volume
    std::vector<std::vector<uint>> seeds(rooms.tagged.size());
    for (uint voxel = 0; voxel < rooms.owners.size(); ++voxel) {
        const Owner owner = rooms.owners[voxel];
        if (owner == kOutside || owner == kNobody || rooms.depth[voxel] > 1 || space.isVoid(voxel) ||
            rooms.isCovered[voxel])
            continue;
        if (!rooms.tagged[owner] || space.radiusAt(space.clearance[voxel]) >= kMinUntagged)
            seeds[owner].push_back(voxel);
    }
    std::vector<std::vector<Hull>> hulls(seeds.size());
    parallelFor(seeds.size(), [&](size_t owner) {
        std::ranges::stable_sort(seeds[owner], std::greater{}, [&](uint voxel) { return space.clearance[voxel]; });
        HullFitter fitter{obstacles, space, rooms, Owner(owner)};
        for (const uint seed : seeds[owner])
            if (const auto hull = rooms.isCovered[seed] ? std::nullopt : fitter.fitAround(seed))
                hulls[owner].push_back(*hull);
        std::ranges::stable_sort(hulls[owner], std::greater{},
                                 [](const Hull& h) { return h.box.size().x * h.box.size().y * h.box.size().z; });
    });
    return hulls;
}

}  // namespace lt::infer
