// Our renderer leaves a triangle whole and follows its cuts for each pixel. An engine wants one place for each mesh,
// so here the cuts are really made. A new corner in the middle of a neighbour's edge would open a T-junction, through
// which single pixels of sky would sparkle in a dark room, so each neighbour is given that corner too.
#include "engines/glb/surface_split.h"

#include <set>

#include "engines/place_numbers.h"

namespace lt {
namespace {

/// A cut this close to a polygon's rim is not made. Sides are classified to the same tolerance.
constexpr float kThinnestPatch = 0.0002f;

/// A cut that is nearer than this cosine to lying in its surface is made where it crosses the air just before it, as
/// it was found there. A steeper one may be a wall, which must be met exactly.
constexpr float kShallowCut = 0.95f;

struct CutCorner {
    vec3 world;
    MeshPatch::Corner inMesh;
    bool isNew = false;
};

CutCorner between(const CutCorner& a, const CutCorner& b, float t) {
    return {mix(a.world, b.world, t),
            {mix(a.inMesh.position, b.inMesh.position, t), mix(a.inMesh.weights, b.inMesh.weights, t)},
            true};
}

/// Convex, and wound as the file has its triangle.
struct CutPolygon {
    const Surface* surface;
    std::vector<CutCorner> corners;
    SidePlaces places{};
};

MeshPatch::Corner cornerOf(const Primitive& primitive, uint firstIndex, int corner) {
    return {primitive.vertices[primitive.indices[firstIndex + corner]].position, mat3{1}[corner]};
}

CutPolygon polygonOf(const Level& level, const Surface& surface, bool mirrored) {
    const Triangle asInFile = mirrored != surface.isTurned ? surface.triangle.flipped() : surface.triangle;
    CutPolygon whole{&surface};
    for (int i = 0; i < 3; ++i)
        whole.corners.push_back({asInFile[i], cornerOf(level.geometry->primitiveOf(surface), surface.firstIndex, i)});
    return whole;
}

std::vector<Triangle> fanOf(const CutPolygon& polygon) {
    std::vector<Triangle> fan;
    for (size_t i = 2; i < polygon.corners.size(); ++i)
        fan.push_back({{polygon.corners[0].world, polygon.corners[i - 1].world, polygon.corners[i].world}});
    return fan;
}

/// The parts above and below the plane, one of which may have no corners.
std::array<CutPolygon, 2> cutAlong(const CutPolygon& polygon, vec4 plane) {
    const auto heightOf = [&](const CutCorner& corner) {
        const float height = heightAbove(plane, corner.world);
        return std::abs(height) > kThinnestPatch ? height : 0;
    };
    const CutPolygon none{polygon.surface, {}, polygon.places};
    const auto [lowest, highest] = std::ranges::minmax(polygon.corners, {}, heightOf);
    if (heightOf(highest) <= 0) return {none, polygon};
    if (heightOf(lowest) >= 0) return {polygon, none};
    std::array<CutPolygon, 2> halves{none, none};
    for (size_t i = 0; i < polygon.corners.size(); ++i) {
        const CutCorner& from = polygon.corners[i];
        const CutCorner& to = polygon.corners[(i + 1) % polygon.corners.size()];
        const vec2 heights{heightOf(from), heightOf(to)};
        if (heights.x >= 0) halves[0].corners.push_back(from);
        if (heights.x <= 0) halves[1].corners.push_back(from);
        if (heights.x * heights.y >= 0) continue;
        for (CutPolygon& half : halves) half.corners.push_back(between(from, to, heights.x / (heights.x - heights.y)));
    }
    return halves;
}

/// Follows the cuts of one side, and adds the polygons that they leave. Those of one place are joined where they can
/// be.
void followCuts(const Level& level, CutPolygon polygon, int side, SideCode code, std::vector<CutPolygon>& parts) {
    if (code < kCutBit) {
        polygon.places[side] = code == kHiddenArea ? kHiddenPlace : placeNumber(*level.areas, SideCodes::decode(code));
        parts.push_back(std::move(polygon));
        return;
    }
    const Cut& cut = level.cuts[code - kCutBit];
    const float lean = dot(vec3{cut.plane}, polygon.surface->side(side).normal());
    auto [above, below] = cutAlong(polygon, cut.plane + vec4{0, 0, 0, std::abs(lean) > kShallowCut ? lean * kLift : 0});
    const size_t first = parts.size();
    if (!above.corners.empty()) followCuts(level, std::move(above), side, cut.above, parts);
    if (!below.corners.empty()) followCuts(level, std::move(below), side, cut.below, parts);
    if (parts.size() != first + 2 || parts[first].places != parts.back().places) return;
    parts.pop_back();
    parts.back().corners = std::move(polygon.corners);
}

/// In a closed solid, or just under a room's floor that has no underside.
bool isCovered(const Level& level, const Tracer& tracer, vec3 point) {
    constexpr float kFloorDepth = 0.16f;  // a kit's floor tiles are up to this thick
    for (const float up : {1.0f, -1.0f}) {
        const Hit hit = tracer.trace(point, {0, up, 0});
        if (!hit.isBack()) continue;
        const Surface& surface = level.geometry->surfaceOf(hit.facet);
        if (surface.kind == kSolid && !surface.isOpen) return true;
        const std::optional<Place> beyond = level.placeAt(level.sidesOf(surface)[0], hit.point);
        if (up > 0 && hit.distance < kFloorDepth && (!beyond || beyond->area != AreaId::Exterior)) return true;
    }
    return false;
}

/// Whether all of one of the polygon's sides is covered, as is the foot of a chair that is sunk into a floor.
bool isBuried(const Level& level, const Tracer& tracer, const CutPolygon& polygon, int side) {
    constexpr float kSpacing = 0.5f;
    constexpr float kInset = 0.03f;  // of the way from a corner to the middle
    const vec3 lift = polygon.surface->side(side).normal() * kLift;
    for (std::vector<Triangle> open = fanOf(polygon); !open.empty();) {
        const Triangle piece = open.back();
        open.pop_back();
        for (const vec3 point : {piece.centre(), piece[0], piece[1], piece[2]})
            if (!isCovered(level, tracer, mix(point, piece.centre(), kInset) + lift)) return false;
        if (piece.edgeLength(piece.longestEdge()) > kSpacing)
            std::ranges::copy(piece.halves(), std::back_inserter(open));
    }
    return true;
}

/// The one place of all that can be seen of the polygons. What is hidden may share a room's light, but never the sky's.
std::optional<int> onlyPlaceOf(const AreaMap& map, std::span<const CutPolygon> polygons) {
    std::set<int> places;
    for (const CutPolygon& polygon : polygons) places.insert(polygon.places.begin(), polygon.places.end());
    if (places.size() == 2 && areaOfPlace(map, *places.rbegin()) != AreaId::Exterior) places.erase(kHiddenPlace);
    return places.size() == 1 ? std::optional{*places.begin()} : std::nullopt;
}

void addParts(const Level& level, const CutPolygon& whole, std::vector<CutPolygon>& parts) {
    const Surface& surface = *whole.surface;
    std::vector<CutPolygon> fronts;
    followCuts(level, whole, 0, level.sidesOf(surface)[0], fronts);
    for (CutPolygon& front : fronts) {
        front.places[1] = front.places[0];
        if (surface.sideCount() == 2)
            followCuts(level, std::move(front), 1, level.sidesOf(surface)[1], parts);
        else
            parts.push_back(std::move(front));
    }
}

/// A level leaves a buried face to whichever area it lies in. But the faces between two floor tiles do show, in single
/// pixels along the seam, and must not bring the sky's light there.
void hideBuried(const Level& level, const Tracer& tracer, std::vector<CutPolygon>& polygons) {
    for (CutPolygon& polygon : polygons) {
        for (int side = 0; side < polygon.surface->sideCount(); ++side)
            if (polygon.places[side] != kHiddenPlace && isBuried(level, tracer, polygon, side))
                polygon.places[side] = kHiddenPlace;
        if (polygon.surface->sideCount() == 1) polygon.places[1] = polygon.places[0];
    }
}

/// Whether the point is at the floor or the ceiling of some room's volume.
bool isAtFloorOrCeiling(const AreaMap& map, vec3 point) {
    return map.partTree().any({point, point}, [&](uint part) {
        const Polyhedron::Face face = map.parts()[part].shape.nearestFace(point);
        return std::abs(face.height) < 2 * kGrowth && std::abs(face.normal.y) > kMinFloorRise;
    });
}

/// Where a prop's feet stand in the grooves of a floor, a level may give slivers of them to the exterior. They are too
/// little to split a mesh for.
void hideSlivers(const AreaMap& map, std::vector<CutPolygon>& polygons) {
    constexpr float kMaxFraction = 0.05f;  // of the mesh's surface indoors
    constexpr int kExterior = int(AreaId::Exterior);
    float indoors = 0;
    float outdoors = 0;
    for (const CutPolygon& polygon : polygons) {
        const bool isOutdoors = std::ranges::count(polygon.places, kExterior) > 0;
        if (!isOutdoors && polygon.places[0] == kHiddenPlace) continue;
        for (const Triangle& triangle : fanOf(polygon)) {
            if (isOutdoors && !isAtFloorOrCeiling(map, triangle.centre())) return;
            if (isOutdoors)
                outdoors += triangle.area();
            else
                indoors += triangle.area();
        }
    }
    if (outdoors > kMaxFraction * indoors) return;
    for (CutPolygon& polygon : polygons) std::ranges::replace(polygon.places, kExterior, kHiddenPlace);
}

/// Puts each triangle together again whose parts have only one place.
std::vector<CutPolygon> rejoined(const Level& level, const std::vector<CutPolygon>& polygons, bool mirrored) {
    std::vector<CutPolygon> fewer;
    for (auto first = polygons.begin(); first != polygons.end();) {
        const auto end = std::ranges::upper_bound(polygons, first->surface, {}, &CutPolygon::surface);
        if (const std::optional<int> only = onlyPlaceOf(*level.areas, {first, end}))
            fewer.emplace_back(polygonOf(level, *first->surface, mirrored)).places = {*only, *only};
        else
            fewer.insert(fewer.end(), first, end);
        first = end;
    }
    return fewer;
}

/// The corners that cutting has made. Of several in one spot, the first stands for all.
class NewCorners {
public:
    explicit NewCorners(const std::vector<CutPolygon>& polygons) {
        std::vector<Box> boxes;
        for (const CutPolygon& polygon : polygons) {
            for (const CutCorner& corner : polygon.corners) {
                if (!corner.isNew) continue;
                corners_.push_back(corner);
                boxes.push_back({corner.world, corner.world});
                tolerance_ = std::max(tolerance_, maxOf(abs(corner.world)) * 0x1p-21f);
            }
        }
        tree_ = BoxTree{boxes};
    }

    /// Moves the polygon's new corners onto those that stand for them, and adds any that lie on its edges. Says whether
    /// it added any.
    bool stitch(std::vector<CutCorner>& polygon) const {
        for (CutCorner& corner : polygon)
            if (corner.isNew) moveOnto(corner, firstAt(corner.world));
        std::vector<CutCorner> stitched;
        for (size_t i = 0; i < polygon.size(); ++i) {
            const CutCorner& to = polygon[(i + 1) % polygon.size()];
            stitched.push_back(polygon[i]);
            for (const auto& [along, index] : cornersOn({polygon[i].world, to.world}))
                moveOnto(stitched.emplace_back(between(polygon[i], to, along)), index);
        }
        std::swap(polygon, stitched);
        return polygon.size() > stitched.size();
    }

private:
    uint firstAt(vec3 point) const {
        uint first = ~0u;
        tree_.forEach(Box{point, point}.grown(tolerance_), [&](uint index) { first = std::min(first, index); });
        return first;
    }

    void moveOnto(CutCorner& corner, uint index) const {
        corner.world = corners_[index].world;
        corner.inMesh.position = corners_[index].inMesh.position;
    }

    /// By the fraction of the way along the edge, whose ends are left out.
    std::map<float, uint> cornersOn(const Segment& edge) const {
        std::map<float, uint> found;
        tree_.forEach(Box{min(edge.from, edge.to), max(edge.from, edge.to)}.grown(tolerance_), [&](uint index) {
            const vec3 point = corners_[index].world;
            const vec3 nearest = edge.closestPoint(point);
            if (distance(nearest, point) < tolerance_ && firstAt(point) == index &&
                std::min(distance(nearest, edge.from), distance(nearest, edge.to)) > tolerance_)
                found.emplace(distance(nearest, edge.from) / edge.length(), index);
        });
        return found;
    }

    std::vector<CutCorner> corners_;
    BoxTree tree_;
    float tolerance_ = 2e-5f;  ///< in metres: a few times the rounding of a position
};

/// With corners along its edges, a fan from one corner would have triangles with no area, so that one is from its
/// middle.
void addFan(const CutPolygon& polygon, bool fromMiddle, std::vector<MeshPatch>& patches) {
    const std::vector<CutCorner>& corners = polygon.corners;
    CutCorner hub = corners[0];
    for (size_t i = 1; fromMiddle && i < corners.size(); ++i) hub = between(hub, corners[i], 1 / float(i + 1));
    const Surface& surface = *polygon.surface;
    const size_t skipped = fromMiddle ? 0 : 1;
    for (size_t i = skipped; i + skipped < corners.size(); ++i) {
        MeshPatch patch{surface.primitive,
                        surface.firstIndex,
                        uint(surface.isTurned),
                        {hub.inMesh, corners[i].inMesh, corners[(i + 1) % corners.size()].inMesh}};
        if (surface.isTurned) std::swap(patch.corners[1], patch.corners[2]);
        patches.push_back(patch);
    }
}

}  // namespace

std::vector<MeshPatch> wholePatches(const Mesh& mesh) {
    std::vector<MeshPatch> patches;
    for (uint p = 0; p < mesh.primitives.size(); ++p) {
        const Primitive& own = mesh.primitives[p];
        for (uint i = 0; i < own.indices.size(); i += 3)
            patches.push_back({p, i, 0, {cornerOf(own, i, 0), cornerOf(own, i, 1), cornerOf(own, i, 2)}});
    }
    return patches;
}

std::map<SidePlaces, std::vector<MeshPatch>> splitByPlace(const Level& level, const Tracer& tracer, InstanceId instance,
                                                          bool mirrored) {
    const auto [first, end] = level.geometry->surfacesOf(instance);
    const std::span surfaces{level.geometry->surfaces.data() + first, end - first};
    std::vector<CutPolygon> polygons;
    for (const Surface& surface : surfaces)
        if (!surface.isDegenerate()) addParts(level, polygonOf(level, surface, mirrored), polygons);
    if (!onlyPlaceOf(*level.areas, polygons)) {
        hideBuried(level, tracer, polygons);
        hideSlivers(*level.areas, polygons);
    }

    std::map<SidePlaces, std::vector<MeshPatch>> patches;
    if (const std::optional<int> only = onlyPlaceOf(*level.areas, polygons)) {
        std::vector<MeshPatch>& all = patches[{*only, *only}];
        if (std::ranges::any_of(surfaces, &Surface::isTurned))
            for (const Surface& surface : surfaces) addFan(polygonOf(level, surface, mirrored), false, all);
        return patches;
    }
    polygons = rejoined(level, polygons, mirrored);
    const NewCorners added{polygons};
    for (CutPolygon& polygon : polygons) {
        const bool hasCornersOnEdges = added.stitch(polygon.corners);
        addFan(polygon, hasCornersOnEdges, patches[polygon.places]);
    }
    return patches;
}

}  // namespace lt
