// Finds the samples and the planes from which a tree of parts is grown.
#include "bake/parts/part_sampler.h"

#include "bake/parts/sheet_sides.h"

namespace lt {
namespace {

/// A wall's two sides are sampled this far before it.
constexpr float kOffWall = 0.0004f;
/// In cells. Corners are sampled this far beyond the space that a tree is for.
constexpr float kMargin = 0.01f;

class PartSampler {
public:
    PartSampler(const Lattice& lattice, const std::vector<Readers>& readers, ivec3 first, bool isByLedge)
        : lattice_{lattice}, first_{first}, block_{lattice.blockAt(first * Lattice::kPoints)} {
        static const PointSet kBetween = PointSet::cube(2, 5);
        static const PointSet kWithRim = PointSet::cube(1, 6);
        for (int corner = 0; corner < 8; ++corner) {
            const uint index = lattice.indexOf(first + lsaoCornerOffset(corner));
            if (index != kLsaoNoCell) addCorner(corner, readers[index]);
        }
        // A wall may cut off a sliver that has no point. The air just beyond stands for that, unless it only goes on
        // from the points within. Under a ledge it does so round the edge, and is still needed to see the underside.
        const PointSet within = block_.air & kBetween;
        points_ = block_.air & kWithRim;
        if (!isByLedge) points_ = within | (points_ - block_.flooded(within, kWithRim));
        (block_.air & block_.reading & kWithRim).forEach([&](ivec3 p) {
            if (partsAt(p) != unreached_) withRim_.add(p);
        });
        points_ = points_ & withRim_;
    }

    std::vector<PlaneTree::Node> tree() const {
        std::vector<PartSample> samples;
        samples.reserve(points_.count());
        points_.forEach([&](ivec3 p) { samples.push_back({Lattice::positionOf(p), partsAt(p)}); });
        if (std::ranges::all_of(samples, [](const PartSample& sample) { return sample.parts == 0; })) return {};
        if (std::ranges::count(samples, samples[0].parts, &PartSample::parts) == std::ssize(samples))
            return growPartTree(samples, {});

        const Lattice::Sheets sheets = lattice_.sheetsBetween(first_);
        const std::vector<Body> bodies = sheets.facets.empty() ? std::vector<Body>{} : findBodies();
        const std::vector<SheetSide> sides = bodies.size() < 2 ? std::vector<SheetSide>{} : sidesOf(sheets, bodies);
        // Most trees are for open ground, whose few facets say all that rays could.
        std::vector<vec4> walls(sides.size());
        std::ranges::transform(sides, walls.begin(), &SheetSide::plane);
        if (!sheets.areAlone || !areOneSurface(sides)) walls = lookAtWalls(samples);
        const std::vector<vec4> planes = planesOf(walls);
        std::vector<PlaneTree::Node> tree = growPartTree(samples, planes);
        return sides.empty() ? tree : followSheets(std::move(tree), sides, samples, planes);
    }

private:
    /// One side of a facet, in cells from the first.
    struct SeenSide {
        FacetId facet;
        vec4 plane;
        PointSet seers{};
    };

    /// Points that hang together, and the parts that they read.
    struct Body {
        PointSet points;
        std::vector<uint> parts{};
    };

    /// Adds what the points see of the walls round them, which reads as they do. Gives the planes of those, first the
    /// ones that most points see.
    std::vector<vec4> lookAtWalls(std::vector<PartSample>& samples) const {
        const GridFrame& frame = lattice_.frame;
        std::vector<SeenSide> sides;
        const auto look = [&](ivec3 p, vec3 steps) {
            const Hit wall = lattice_.wallAlong(first_ * Lattice::kPoints + p, steps);
            if (wall.kind == Hit::Kind::Sky) return;
            const vec3 at = frame.toCells(wall.point) - vec3{first_};
            const vec3 normal = wall.normal * frame.axes;
            samples.push_back({at + normal * (kOffWall / frame.cellSize), partsAt(p)});
            const auto known = std::ranges::find_if(sides, [&](const SeenSide& side) {
                return side.facet == wall.facet && dot(vec3{side.plane}, normal) > 0;
            });
            (known != sides.end() ? *known : sides.emplace_back(wall.facet, vec4{normal, -dot(normal, at)}))
                .seers.add(p);
        };
        points_.forEach([&](ivec3 p) {
            for (int side = 0; side < 6; ++side) {
                const int axis = side / 2;
                ivec3 lower = p;
                lower[axis] -= side % 2;
                if (block_.open[axis].has(lower)) continue;
                const vec3 step = mat3{1}[axis] * (side % 2 == 0 ? 1.0f : -1.0f);
                look(p, step);
                // Aslant, for the sides of kerbs and grooves that lie between the points.
                const vec3 aside = mat3{1}[(axis + 1 + (p.x + p.y + p.z) % 2) % 3];
                for (const float sign : {-1.0f, 1.0f}) look(p, 0.8f * step + sign * aside);
            }
        });
        // A plane between those samples could still cut off a facet's corner.
        for (const SeenSide& side : sides) addCornersOf(side, samples);
        std::ranges::stable_sort(sides, std::greater{}, [](const SeenSide& side) { return side.seers.count(); });
        std::vector<vec4> planes(sides.size());
        std::ranges::transform(sides, planes.begin(), &SeenSide::plane);
        return planes;
    }

    std::vector<Body> findBodies() const {
        std::vector<Body> bodies;
        block_.forEachBody(withRim_, withRim_, [&](const PointSet& points) {
            std::vector<uint>& parts = bodies.emplace_back(points).parts;
            points.forEach([&](ivec3 p) {
                if (std::ranges::count(parts, partsAt(p)) == 0) parts.push_back(partsAt(p));
            });
        });
        return bodies;
    }

    /// Of all the larger facets, as the points may see none of a sheet's corner.
    std::vector<SheetSide> sidesOf(const Lattice::Sheets& sheets, std::span<const Body> bodies) const {
        constexpr float kInset = 0.005f;
        std::vector<SheetSide> sides;
        for (const Triangle& facet : sheets.facets) {
            const Polygon polygon = clipToSpace({facet.corners.begin(), facet.corners.end()});
            if (polygon.size() < 3) continue;
            const vec3 centre = centreOf(polygon);
            for (const vec3 normal : {facet.normal(), -facet.normal()}) {
                const vec3 lift = normal * (kOffWall / lattice_.frame.cellSize);
                // Its middle may lie under a rock or a post.
                std::optional<ivec3> seer = nearestThatSees(centre + lift, normal);
                for (size_t i = 0; i < polygon.size() && !seer; ++i)
                    seer = nearestThatSees(mix(centre, polygon[i], 0.9f) + lift, normal);
                if (!seer) continue;
                const Body& body = *std::ranges::find_if(bodies, [&](const Body& b) { return b.points.has(*seer); });
                sides.push_back({polygon, planeThrough(centre, normal), partsAt(*seer), body.parts});
                for (vec3& corner : sides.back().polygon) corner = mix(corner, centre, kInset) + lift;
            }
        }
        return sides;
    }

    /// No side reaches across another's plane, as a floor does under a wall. So each has one body of air before it.
    bool areOneSurface(std::span<const SheetSide> sides) const {
        const float slack = 2 * kOffWall / lattice_.frame.cellSize;
        for (const SheetSide& side : sides) {
            for (const SheetSide& other : sides) {
                const auto heightOf = [&](vec3 corner) { return heightAbove(other.plane, corner); };
                const auto [lowest, highest] = std::ranges::minmax(side.polygon, {}, heightOf);
                if (heightOf(lowest) < -slack && heightOf(highest) > slack) return false;
            }
        }
        return !sides.empty();
    }

    /// Only the nearest few are tried, and those of the rim count as farther.
    std::optional<ivec3> nearestThatSees(vec3 at, vec3 normal) const {
        constexpr size_t kTries = 4;
        thread_local std::vector<std::pair<float, ivec3>> before;
        before.clear();
        withRim_.forEach([&](ivec3 p) {
            const vec3 way = Lattice::positionOf(p) - at;
            if (dot(way, normal) > 0) before.emplace_back(length(way) * (points_.has(p) ? 1.0f : 2.0f), p);
        });
        const auto end = before.begin() + ptrdiff_t(std::min(kTries, before.size()));
        std::ranges::partial_sort(before, end, {}, &std::pair<float, ivec3>::first);
        for (const auto& [away, p] : std::span{before.begin(), end})
            if (lattice_.isClear(vec3{first_} + Lattice::positionOf(p), vec3{first_} + at)) return p;
        return std::nullopt;
    }

    static Polygon clipToSpace(Polygon polygon) {
        for (int axis = 0; axis < 3; ++axis)
            for (const vec4 plane : {vec4{mat3{1}[axis], kMargin}, vec4{-mat3{1}[axis], 1 + kMargin}})
                if (std::ranges::any_of(polygon, [&](vec3 corner) { return heightAbove(plane, corner) < 0; }))
                    polygon = clipPolygon(polygon, plane);
        return polygon;
    }

    /// The first of the walls', and those half way between the points.
    std::vector<vec4> planesOf(std::span<const vec4> walls) const {
        constexpr size_t kMaxWalls = 96;
        constexpr float kBeyond = 0.001f;  // so that a point that is level with a cell's centre is within
        const float same = kOffWall / 4 / lattice_.frame.cellSize;
        std::vector<vec4> planes;
        for (size_t i = 0; i < walls.size() && planes.size() < kMaxWalls; ++i)
            if (std::ranges::none_of(planes, [&](vec4 plane) { return distance(plane, walls[i]) < same; }))
                planes.push_back(walls[i]);
        for (int axis = 0; axis < 3; ++axis)
            for (int step = 0; step <= Lattice::kPoints; ++step)
                planes.emplace_back(mat3{1}[axis], -glm::mix(-kBeyond, 1 + kBeyond, float(step) / Lattice::kPoints));
        return planes;
    }

    /// Each corner of what lies between the eight cells reads as the nearest of the points that see the facet.
    void addCornersOf(const SeenSide& side, std::vector<PartSample>& samples) const {
        constexpr float kInset = 0.01f;
        const GridFrame& frame = lattice_.frame;
        const Triangle facet = lattice_.triangleAt(side.facet);
        if (facet.edgeLength(facet.longestEdge()) < frame.cellSize / Lattice::kPoints) return;
        Polygon polygon;
        for (const vec3 corner : facet.corners) polygon.push_back(frame.toCells(corner) - vec3{first_});
        polygon = clipToSpace(polygon);
        for (const vec3 corner : polygon) {
            const vec3 at = mix(corner, centreOf(polygon), kInset) + vec3{side.plane} * (kOffWall / frame.cellSize);
            ivec3 nearest{0};
            float least = kInfinity;
            side.seers.forEach([&](ivec3 p) {
                if (const float away = distance(Lattice::positionOf(p), at); away < least)
                    std::tie(least, nearest) = std::pair{away, p};
            });
            if (lattice_.isClear(vec3{first_} + Lattice::positionOf(nearest), vec3{first_} + at))
                samples.push_back({at, partsAt(nearest)});
        }
    }

    void addCorner(int corner, const Readers& readers) {
        static const PointSet kAll = PointSet::cube(0, 7);
        const ivec3 shift = lsaoCornerOffset(corner) * Lattice::kPoints - 2;
        unreached_ |= kLsaoNoPart << 3 * corner;
        PointSet left = block_.air;
        for (uint part = 0; part < std::max<size_t>(readers.size(), 1); ++part) {
            const PointSet own = (readers.empty() ? kAll : readers[part]).moved(shift) & left;
            left = left - own;
            if (part != 0) own.forEach([&](ivec3 p) { partsAt(p) |= part << 3 * corner; });
        }
        left.forEach([&](ivec3 p) { partsAt(p) |= kLsaoNoPart << 3 * corner; });
    }

    uint& partsAt(ivec3 p) { return parts_[p.x + 8 * p.y + 64 * p.z]; }
    uint partsAt(ivec3 p) const { return parts_[p.x + 8 * p.y + 64 * p.z]; }

    const Lattice& lattice_;
    ivec3 first_;
    Lattice::Block block_;
    std::array<uint, 512> parts_{};
    uint unreached_ = 0;  ///< the parts of a point that reads no cell
    PointSet withRim_;    ///< all that read a cell, up to one beyond the space
    PointSet points_;     ///< those of them that are samples
};

}  // namespace

std::vector<PlaneTree::Node> partTreeAt(const Lattice& lattice, const std::vector<Readers>& readers, ivec3 first,
                                        bool isByLedge) {
    return PartSampler{lattice, readers, first, isByLedge}.tree();
}

}  // namespace lt
