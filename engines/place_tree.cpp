// AreaMap::placeAt casts rays, which an engine's shader cannot. So space is cut into convex regions, each of one place,
// as Quake's compiler cuts it into solid and empty leaves:
//
//   1. Along every border, that is each face of a drawn volume, of a grown one and of a portal.
//   2. Each region is then asked about at a few points. Where those in air disagree, a wall runs through it, and it is
//      cut along the fence that tells them apart best.
//   3. Two halves that got the same number are joined again.
//   4. A region that nothing claims leads on into the tree of the air.
#include "engines/place_tree.h"

#include "base/parallel.h"
#include "engines/place_numbers.h"
#include "geometry/polygon.h"

namespace lt {
namespace {

/// No region is thinner than this, in metres.
constexpr float kThinnestRegion = 0.001f;

/// How often a region may be cut along fences. A corner of a room takes three.
constexpr int kMaxFenceCuts = 5;

/// The number of a point that no volume and no portal claims.
constexpr int kUnclaimed = 0;

/// A convex polygon and its plane.
struct PlanarFace {
    vec4 plane;
    Polygon corners;
};

PlanarFace faceOf(const Triangle& t) {
    return {{t.normal(), -dot(t.normal(), t[0])}, {t[0], t[1], t[2]}};
}

bool isAbove(vec4 plane, vec3 point, float margin = 0) {
    return heightAbove(plane, point) > margin;
}

bool reachesAbove(const PlanarFace& face, vec4 plane) {
    return std::ranges::any_of(face.corners, [&](vec3 corner) { return isAbove(plane, corner, kThinnestRegion); });
}

vec3 meanOf(const std::vector<vec3>& points) {
    vec3 offset{0};
    for (const vec3 point : points) offset += point - points[0];
    return points[0] + offset / float(points.size());
}

/// A convex piece of space. Its faces' planes look inward.
struct ConvexRegion {
    std::vector<PlanarFace> faces;

    Box bounds() const {
        Box box;
        for (const PlanarFace& face : faces)
            for (const vec3 corner : face.corners) box.add(corner);
        return box;
    }

    bool isCrossedBy(vec4 plane) const {
        const auto reaches = [&](vec4 half) {
            return std::ranges::any_of(faces, [&](const PlanarFace& face) { return reachesAbove(face, half); });
        };
        return reaches(plane) && reaches(-plane);
    }

    ConvexRegion above(vec4 plane) const {
        const Box box = bounds();
        const mat3 axes = frameAround(vec3{plane}) * length(box.size());
        const vec3 middle = box.centre() - vec3{plane} * heightAbove(plane, box.centre());
        Polygon cap{middle + axes[0], middle + axes[1], middle - axes[0], middle - axes[1]};
        ConvexRegion part;
        for (const PlanarFace& face : faces) {
            cap = clipPolygon(cap, face.plane);
            if (Polygon kept = clipPolygon(face.corners, plane); kept.size() >= 3)
                part.faces.push_back({face.plane, std::move(kept)});
        }
        if (cap.size() >= 3) part.faces.push_back({plane, std::move(cap)});
        return part;
    }

    /// Most lie just inside its faces, where a wall may have cut a thin slice off it.
    std::vector<vec3> samples() const {
        std::vector<vec3> centres(faces.size());
        std::ranges::transform(faces, centres.begin(), [](const PlanarFace& face) { return meanOf(face.corners); });
        const vec3 centre = meanOf(centres);
        std::vector<vec3> points{centre};
        for (size_t i = 0; i < faces.size(); ++i) {
            const float depth = heightAbove(faces[i].plane, centre);
            const auto inset = [&](vec3 point, float by) { return mix(point, centre, by / std::max(depth, 3 * by)); };
            points.push_back(mix(centres[i], centre, 0.5f));
            points.push_back(inset(centres[i], kLift));
            for (const vec3 corner : faces[i].corners)
                points.push_back(inset(mix(centres[i], corner, 0.6f), 10 * kLift));
        }
        return points;
    }
};

/// Balances the faces and cuts few of them. Among many, a plane between them often does that better than any of theirs.
vec4 chooseBorder(const std::vector<PlanarFace>& borders) {
    constexpr size_t kCandidates = 24;
    constexpr size_t kMany = 200;
    std::vector<vec4> planes;
    for (size_t i = 0; i < borders.size(); i += borders.size() / kCandidates + 1) planes.push_back(borders[i].plane);
    for (int axis = 0; axis < 3 && borders.size() > kMany; ++axis) {
        std::vector<float> along(borders.size());
        std::ranges::transform(borders, along.begin(), [&](const PlanarFace& face) { return face.corners[0][axis]; });
        std::ranges::nth_element(along, along.begin() + ptrdiff_t(along.size() / 2));
        planes.emplace_back(mat3{1}[axis], -along[along.size() / 2]);
    }
    const auto workLeft = [&](vec4 plane) {
        glm::dvec2 counts{0};
        for (const PlanarFace& face : borders)
            counts += glm::dvec2{reachesAbove(face, plane), reachesAbove(face, -plane)};
        return std::pow(counts.x, 1.3) + std::pow(counts.y, 1.3);  // as a tree grows faster than its faces
    };
    std::vector<double> costs(planes.size());
    std::ranges::transform(planes, costs.begin(), workLeft);
    return planes[std::ranges::min_element(costs) - costs.begin()];
}

/// What a tree is to tell.
struct TreeSubject {
    std::vector<PlanarFace> borders;
    std::function<int(vec3)> numberAt;  ///< 1 more than the number, or kUnclaimed
    const Fences* fences = nullptr;
    const Tracer* tracer = nullptr;  ///< with the fences

    void addBorders(const Polyhedron& shape) {
        for (const Triangle& triangle : shape.triangles())
            if (triangle.area() > kThinnestRegion * kThinnestRegion) borders.push_back(faceOf(triangle));
    }
};

struct Branch {
    int number = 0;
    vec4 plane{0};
    std::vector<Branch> halves;  ///< above and below; none for a leaf
};

class TreeGrower {
public:
    explicit TreeGrower(const TreeSubject& subject) : subject_{subject} {}

    Branch grow(const ConvexRegion& region, std::vector<PlanarFace> borders, int fenceCuts) const {
        while (!borders.empty()) {
            const vec4 plane = chooseBorder(borders);
            if (region.isCrossedBy(plane)) return fork(region, plane, borders, fenceCuts);
            const auto isInPlane = [&](const PlanarFace& face) {
                return !reachesAbove(face, plane) && !reachesAbove(face, -plane);
            };
            if (std::erase_if(borders, isInPlane) == 0) borders.pop_back();  // all lie along the region's rim
        }
        std::vector<Sample> samples;
        for (const vec3 point : region.samples()) samples.push_back({point, subject_.numberAt(point)});
        if (voteOf(samples).against == 0 || !subject_.fences) return {voteOf(samples).number};

        std::vector<Sample> inAir = samples;
        std::erase_if(inAir, [&](const Sample& sample) { return !subject_.tracer->isAir(sample.point); });
        const std::optional<vec4> fence = fenceCuts < kMaxFenceCuts ? chooseFence(region, inAir) : std::nullopt;
        return fence ? fork(region, *fence, {}, fenceCuts + 1) : Branch{voteOf(inAir.empty() ? samples : inAir).number};
    }

private:
    struct Sample {
        vec3 point;
        int number;
    };
    struct Vote {
        int number = 0;
        size_t against = 0;
    };

    /// A tie goes to the higher number, and so never to what is unclaimed.
    static Vote voteOf(std::span<const Sample> samples) {
        std::map<int, size_t> counts;
        for (const Sample& sample : samples) ++counts[sample.number];
        Vote vote{0, samples.size()};
        for (const auto& [number, count] : counts)
            if (samples.size() - count <= vote.against) vote = {number, samples.size() - count};
        return vote;
    }

    /// Of the largest fences in the region, the one that leaves the fewest samples outvoted, if any does better than
    /// none.
    std::optional<vec4> chooseFence(const ConvexRegion& region, std::vector<Sample> samples) const {
        constexpr size_t kCandidates = 64;
        size_t fewest = voteOf(samples).against;
        if (fewest == 0) return {};
        std::vector<Fences::Fence> bySize;
        subject_.fences->forEach(region.bounds(),
                                 [&](const Triangle& t, uint number) { bySize.push_back({t, number}); });
        std::ranges::sort(bySize, {}, [](const Fences::Fence& f) { return std::pair{-f.triangle.area(), f.number}; });
        std::optional<vec4> best;
        for (const Fences::Fence& fence : std::span{bySize}.first(std::min(bySize.size(), kCandidates))) {
            const vec4 plane = faceOf(fence.triangle).plane;
            const auto below =
                std::ranges::partition(samples, [&](const Sample& s) { return isAbove(plane, s.point); });
            const size_t outvoted = voteOf({samples.begin(), below.begin()}).against + voteOf(below).against;
            if (outvoted >= fewest || !region.isCrossedBy(plane)) continue;
            fewest = outvoted;
            best = plane;
        }
        return best;
    }

    Branch fork(const ConvexRegion& region, vec4 plane, const std::vector<PlanarFace>& borders, int fenceCuts) const {
        Branch branch{0, plane, std::vector<Branch>(2)};
        parallelFor(2, [&](size_t side) {
            const vec4 half = side == 0 ? plane : -plane;
            std::vector<PlanarFace> own;
            for (const PlanarFace& face : borders)
                if (reachesAbove(face, half)) own.push_back({face.plane, clipPolygon(face.corners, half)});
            branch.halves[side] = grow(region.above(half), std::move(own), fenceCuts);
        });
        const Branch& above = branch.halves[0];
        const Branch& below = branch.halves[1];
        if (above.halves.empty() && below.halves.empty() && above.number == below.number) return {above.number};
        return branch;
    }

    const TreeSubject& subject_;
};

int linkTo(PlaneTrees& trees, const Branch& branch, int unclaimed) {
    if (branch.halves.empty()) return branch.number == kUnclaimed ? unclaimed : PlaneTrees::leaf(branch.number - 1);
    const PlaneTrees::Node node{branch.plane, linkTo(trees, branch.halves[0], unclaimed),
                                linkTo(trees, branch.halves[1], unclaimed)};
    trees.nodes.push_back(node);
    return int(trees.nodes.size()) - 1;
}

/// `unclaimed` is the link for such regions, and for all beyond the borders.
int addTree(PlaneTrees& trees, const TreeSubject& subject, int unclaimed) {
    if (subject.borders.empty()) return unclaimed;
    ConvexRegion all;
    const std::array<Triangle, 12> walls = boxTriangles(ConvexRegion{subject.borders}.bounds().grown(kGrowth));
    for (const Triangle& wall : walls) all.faces.push_back(faceOf(wall.flipped()));
    int link = linkTo(trees, TreeGrower{subject}.grow(all, subject.borders, 0), unclaimed);
    // Only what lies in that box has been asked about.
    const Box box = all.bounds();
    for (int axis = 0; axis < 3; ++axis) {
        for (const vec4 plane : {vec4{mat3{1}[axis], -box.min[axis]}, vec4{-mat3{1}[axis], box.max[axis]}}) {
            trees.nodes.push_back({plane, link, unclaimed});
            link = int(trees.nodes.size()) - 1;
        }
    }
    return link;
}

}  // namespace

int addPlaceTree(PlaneTrees& trees, const Level& level, const Tracer& tracer) {
    const AreaMap& map = *level.areas;
    const auto claimedAt = [&](vec3 point) {
        const AreaMap::Claim claim = map.claimAt(point);
        const bool isClaimed =
            claim.hold >= AreaMap::Hold::Reached && map.placeOf(claim, map.air().at(point)) == claim.place;
        return isClaimed ? placeNumber(map, claim.place) + 1 : kUnclaimed;
    };
    TreeSubject subject{{}, claimedAt, &map.fences(), &tracer};
    for (const AreaPart& part : map.parts()) {
        if (part.isHandle) continue;
        subject.addBorders(part.shape);
        subject.addBorders(part.shape.grown(kGrowth + 2 * kLift));
    }
    for (const Portal& portal : map.portals()) {
        if (!portal.joinsAreas()) continue;
        for (const Polyhedron& part : portal.parts) subject.addBorders(part);
        const auto at = [&](float x, float y) {
            return portal.toWorld({vec2{x, y} * vec2{portal.halfSize}, portal.middle()});
        };
        subject.borders.push_back(
            {{portal.axes[2], -dot(portal.axes[2], at(0, 0))}, {at(-1, -1), at(1, -1), at(1, 1), at(-1, 1)}});
    }
    // What moves is never in hidden space.
    const int air = PlaneTreeWriter{trees}.copy(
        map.air(), [](int number) { return number == kHiddenAir ? PlaneTreeWriter::kAny : PlaneTree::leaf(number); });
    return addTree(trees, subject, air == PlaneTreeWriter::kAny ? PlaneTree::leaf(0) : air);
}

int addShapeTree(PlaneTrees& trees, const std::vector<Polyhedron>& parts, float margin) {
    TreeSubject subject{.numberAt = [&](vec3 point) {
        return 1 + int(std::ranges::any_of(parts,
                                           [&](const Polyhedron& p) { return p.nearestFace(point).height <= margin; }));
    }};
    for (const Polyhedron& part : parts) subject.addBorders(margin > 0 ? part.grown(margin) : part);
    return addTree(trees, subject, PlaneTree::leaf(0));
}

}  // namespace lt
