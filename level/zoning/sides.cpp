#include "level/zoning/sides.h"

#include <algorithm>
#include <climits>
#include <map>
#include <numeric>

#include "base/parallel.h"
#include "geometry/groups.h"
#include "geometry/polygon.h"
#include "level/panes.h"
#include "level/zoning/zoning_change.h"

namespace lt {
namespace {

constexpr float kOnPlane = 0.0002f;
constexpr float kTooSmallToCut = 0.02f;

/// In place of a code: the polygon is in a solid, where its place makes no difference.
constexpr SideCode kBuried{kSolidAir};

/// Where a triangle meets the side.
struct Cutter {
    vec4 plane;
    std::array<vec3, 2> ends;
    bool isFence;
    uint index;  ///< of its triangle

    /// Keeps what is above the plane, and says whether there is any.
    bool clip(vec4 by) {
        const vec2 heights{heightAbove(by, ends[0]), heightAbove(by, ends[1])};
        if (std::max(heights.x, heights.y) <= kOnPlane) return false;
        if (std::min(heights.x, heights.y) < 0)
            ends[heights.y < 0] = mix(ends[0], ends[1], heights.x / (heights.x - heights.y));
        return true;
    }
};

/// The faces at which a point's place can change, fences aside. Only those near the `wanted` boxes are there.
Fences findBorders(const AreaMap& map, const BoxTree& wanted) {
    const size_t parts = map.parts().size();
    const auto addBorders = [&](size_t i, std::vector<Triangle>& borders) {
        const auto add = [&](const Polyhedron& shape) {
            std::ranges::copy(shape.triangles(), std::back_inserter(borders));
        };
        if (i < parts) {
            if (map.parts()[i].isHandle) return;
            constexpr float kMargin = kGrowth + 2 * kLift;
            const Polyhedron& shape = map.parts()[i].shape;
            if (!wanted.any(shape.bounds().grown(4 * kMargin))) return;  // a sharp corner grows by more
            add(shape);
            add(shape.grown(kMargin));
            return;
        }
        const Portal& portal = map.portals()[i - parts];
        if (!wanted.any(Box{portal.centre, portal.centre}.grown(length(portal.halfSize) + kGrowth))) return;
        std::ranges::for_each(portal.parts, add);
        const auto at = [&](float x, float y) {
            return portal.toWorld({vec2{x, y} * (vec2{portal.halfSize} + 2 * kLift), portal.middle()});
        };
        borders.push_back({{at(-1, -1), at(1, -1), at(1, 1)}});
        borders.push_back({{at(-1, -1), at(1, 1), at(-1, 1)}});
    };
    return Fences{parallelCollect<Triangle>(parts + map.portals().size(), 16, addBorders)};
}

/// Cuts a side where drawn volumes, portals and the walls near them cross it, and asks those about each polygon. One
/// that no volume claims is then cut by the map of the air.
class SideCutter {
public:
    SideCutter(const Level& level, const Fences& borders) : map_{*level.areas}, air_{*level.air}, borders_{borders} {}

    /// The side's code. Its cuts are added to `cuts`, and numbered by their place there.
    SideCode classify(const Triangle& side) {
        normal_ = side.normal();
        known_.clear();
        const Polygon lifted{side[0] + normal_ * kLift, side[1] + normal_ * kLift, side[2] + normal_ * kLift};
        std::vector<Cutter> cutters;
        if (side.edgeLength(side.longestEdge()) > kTooSmallToCut) {
            addCutters(borders_, lifted, false, cutters);
            addCutters(map_.fences(), lifted, true, cutters);
        }
        const SideCode code = partition(lifted, std::move(cutters));
        return code == kBuried ? kHiddenArea : code;
    }

    std::vector<Cut> cuts;

private:
    void addCutters(const Fences& set, const Polygon& polygon, bool isFence, std::vector<Cutter>& cutters) const {
        const size_t first = cutters.size();
        thread_local std::vector<vec4> edges;
        edges.clear();
        for (size_t i = 0; i < polygon.size(); ++i) {
            const vec3 across = cross(normal_, polygon[(i + 1) % polygon.size()] - polygon[i]);
            if (length(across) > 1e-6f) edges.emplace_back(normalize(across), -dot(normalize(across), polygon[i]));
        }
        const vec4 own{normal_, -dot(normal_, polygon[0])};
        set.forEach(boundsOf(polygon), [&](const Triangle& t, uint index) {
            const vec3 heights{heightAbove(own, t[0]), heightAbove(own, t[1]), heightAbove(own, t[2])};
            if (minOf(heights) > 0 || maxOf(heights) <= 0) return;
            const vec3 normal = t.normal();
            if (std::abs(dot(normal, normal_)) > 0.9999f) return;
            Cutter cutter{{normal, -dot(normal, t[0])}, {}, isFence, index};
            for (int i = 0, found = 0; i < 3; ++i)
                if (const int next = (i + 1) % 3; (heights[i] > 0) != (heights[next] > 0))
                    cutter.ends[found++] = mix(t[i], t[next], heights[i] / (heights[i] - heights[next]));
            if (std::ranges::all_of(edges, [&](vec4 edge) { return cutter.clip(edge); })) cutters.push_back(cutter);
        });
        std::ranges::sort(std::span{cutters}.subspan(first), {}, &Cutter::index);
    }

    /// Borders go first, so that the many cuts round furniture fall together again; then the most even split of a few.
    static size_t choose(const std::vector<Cutter>& cutters) {
        const size_t borders = std::ranges::find_if(cutters, &Cutter::isFence) - cutters.begin();
        const size_t candidates = borders > 0 ? borders : cutters.size();
        size_t best = 0;
        int minLean = INT_MAX;
        for (size_t i = 0; i < candidates; i += candidates / 6 + 1) {
            int lean = 0;
            for (size_t j = 0; j < cutters.size(); j += cutters.size() / 32 + 1)
                lean += heightAbove(cutters[i].plane, cutters[j].ends[0]) > 0 ? 1 : -1;
            if (std::abs(lean) >= minLean) continue;
            minLean = std::abs(lean);
            best = i;
        }
        return best;
    }

    static bool reaches(const Polygon& polygon, vec4 plane) {
        return std::ranges::any_of(polygon, [&](vec3 corner) { return heightAbove(plane, corner) > kOnPlane; });
    }

    SideCode fork(vec4 plane, SideCode above, SideCode below) {
        if (above == below || above == kBuried) return below;
        if (below == kBuried) return above;
        const auto [entry, isNew] =
            known_.try_emplace({above, below, plane.x, plane.y, plane.z, plane.w}, SideCode(kCutBit + cuts.size()));
        if (isNew) cuts.push_back({plane, above, below});
        return entry->second;
    }

    SideCode partition(const Polygon& polygon, std::vector<Cutter> cutters) {
        while (!cutters.empty()) {
            const auto chosen = cutters.begin() + ptrdiff_t(choose(cutters));
            const vec4 plane = chosen->plane;
            const bool isFence = chosen->isFence;
            cutters.erase(chosen);
            if (!reaches(polygon, plane) || !reaches(polygon, -plane)) continue;
            if (isFence && !map_.isNearDrawn(boundsOf(polygon)) && map_.portalAt(centreOf(polygon)) == kNoPortal) break;

            const auto codeAbove = [&](vec4 half) {
                std::vector<Cutter> own;
                own.reserve(cutters.size());
                for (Cutter cutter : cutters)
                    if (cutter.clip(half)) own.push_back(cutter);
                return partition(clipPolygon(polygon, half), std::move(own));
            };
            const SideCode above = codeAbove(plane);
            return fork(plane, above, codeAbove(-plane));
        }
        const AreaMap::Claim claim = claimOf(polygon);
        if (claim.hold >= AreaMap::Hold::Reached && !claim.inferredPortal) return SideCodes::encode(claim.place);
        return cutByAir(air_.root, polygon, claim, false);
    }

    /// With `hidesBuried`, what lies in a solid keeps a code of its own.
    SideCode cutByAir(int link, const Polygon& polygon, const AreaMap::Claim& claim, bool hidesBuried) {
        while (link >= 0) {
            const PlaneTree::Node& node = air_.nodes[link];
            const bool isAbove = reaches(polygon, node.plane);
            if (isAbove && reaches(polygon, -node.plane)) return cutAt(node, polygon, claim, hidesBuried);
            link = isAbove || heightAbove(node.plane, centreOf(polygon)) > 0 ? node.above : node.below;
        }
        const int number = -1 - link;
        if (number >= kSolidAir) return hidesBuried ? kHiddenArea : kBuried;
        return SideCodes::encode(map_.placeOf(claim, number));
    }

    SideCode cutAt(const PlaneTree::Node& node, const Polygon& polygon, const AreaMap::Claim& claim, bool hidesBuried) {
        constexpr float kMaxWallPiece = 4;
        constexpr float kShallow = 0.98f;
        const std::array halves{clipPolygon(polygon, node.plane), clipPolygon(polygon, -node.plane)};
        const std::array links{node.above, node.below};
        std::array<SideCode, 2> codes{};
        for (size_t i = 0; i < 2; ++i) codes[i] = cutByAir(links[i], halves[i], claim, hidesBuried);
        // A pinhole at the foot of a wall shows the floor under it, which must not have the light of the street.
        for (size_t i = 0; i < 2 && !hidesBuried; ++i)
            if (codes[i] == SideCode{} && codes[1 - i] != SideCode{} && codes[1 - i] != kBuried &&
                maxOf(boundsOf(halves[i]).size()) < kMaxWallPiece)
                codes[i] = cutByAir(links[i], halves[i], claim, true);
        // A cut is read on the side, and not just before it. Where the two nearly lie in one plane, that is far off.
        vec4 plane = node.plane;
        if (const float lean = dot(vec3{plane}, normal_); std::abs(lean) > kShallow) {
            plane -= planeThrough(polygon[0], normal_) * lean;
            plane /= std::max(length(vec3{plane}), 1e-20f);
        }
        return fork(plane, codes[0], codes[1]);
    }

    /// Nothing crosses the polygon, so all its air is one place's. Single points can still be hidden from their volume
    /// by furniture, or see it through a crack; so several vote, and the hidden ones abstain.
    AreaMap::Claim claimOf(const Polygon& polygon) const {
        const vec3 centre = centreOf(polygon);
        const AreaMap::Claim middle = map_.claimAt(centre);
        if (middle.hold == AreaMap::Hold::Inside || !map_.isNearDrawn({centre, centre})) return middle;
        AreaMap::Claim reached;
        int margin = 0;
        const auto count = [&](const AreaMap::Claim& claim) {
            if (claim.hold >= AreaMap::Hold::Reached && reached.hold == AreaMap::Hold::None) reached = claim;
            margin += claim.hold >= AreaMap::Hold::Reached ? 1 : claim.hold == AreaMap::Hold::None ? -1 : 0;
        };
        count(middle);
        for (size_t i = 0; i < polygon.size() && size_t(std::abs(margin)) <= polygon.size() - i; ++i)
            count(map_.claimAt(mix(centre, polygon[i], 0.7f)));
        return margin == 0 ? middle : margin > 0 ? reached : AreaMap::Claim{};
    }

    const AreaMap& map_;
    const PlaneTree& air_;
    const Fences& borders_;
    vec3 normal_{0};
    std::map<std::tuple<SideCode, SideCode, float, float, float, float>, SideCode> known_;  ///< the side's cuts
};

/// The surfaces and the portals' faces that are to be cut.
struct Uncut {
    std::vector<uint> surfaces;
    std::vector<uint> portalFaces;
};

/// The level's tables, while they are written.
struct SideTables {
    Table<Sides> sides;
    Table<Cut> cuts;
    Table<Facet> portalFaces;
};

/// Of the portals that pass light, with no sides yet. Gives each portal's first, and then their count.
std::vector<uint> makePortalFaces(const std::vector<Portal>& portals, Table<Facet>& faces) {
    std::vector<uint> firsts{0};
    for (const Portal& portal : portals) {
        firsts.push_back(firsts.back());
        for (const Polyhedron& part : portal.parts) firsts.back() += portal.passesLight() ? part.triangles().size() : 0;
    }
    faces.resize(firsts.back());
    parallelFor(portals.size(), [&](size_t p) {
        if (!portals[p].passesLight()) return;
        uint next = firsts[p];
        for (const Polyhedron& part : portals[p].parts)
            for (const Triangle& t : part.triangles()) faces[next++] = makeFacet(t, kPortalFace, {}, uint(p));
    });
    return firsts;
}

/// Cuts them, and adds their cuts after the first `keptCuts`, which are left without values. They go in
/// blocks, whose cuts are then joined in order, so that the result does not depend on the threads.
void cutSides(const Uncut& uncut, const BoxTree& bounds, size_t keptCuts, const Level& level, SideTables& tables) {
    constexpr size_t kBlock = 32;
    const Geometry& geometry = *level.geometry;
    const Fences borders = findBorders(*level.areas, bounds);
    // A sheet that filters light from behind also reflects it there, though it is drawn from the front alone.
    std::vector<bool> reflectsBehind(geometry.surfaces.size());
    for (size_t pane = 0; pane < geometry.panes.size(); ++pane)
        if (const SurfaceId s = geometry.paneSurfaces[pane]; reflectingShare(geometry.panes[pane]) > 0)
            reflectsBehind[s] = !geometry.surfaces[s].isBacked;

    const size_t faces = uncut.portalFaces.size();
    const size_t count = faces + uncut.surfaces.size();
    const auto codesOf = [&](size_t i) {
        return i < faces ? std::span{&tables.portalFaces[uncut.portalFaces[i]].front, 1}
                         : std::span<SideCode>{tables.sides[uncut.surfaces[i - faces]]};
    };
    const auto classify = [&](SideCutter& cutter, size_t i) {
        const std::span<SideCode> codes = codesOf(i);
        if (i < faces) {
            codes[0] = cutter.classify(triangleOf(tables.portalFaces[uncut.portalFaces[i]]));
            return;
        }
        const Surface& surface = geometry.surfaces[uncut.surfaces[i - faces]];
        const std::optional<AreaId> forced = level.forcedAreas[surface.instance];
        const bool hasTwo = surface.sideCount() == 2 || reflectsBehind[uncut.surfaces[i - faces]];
        codes[0] = forced ? SideCodes::encode({*forced}) : cutter.classify(surface.side(0));
        codes[1] = hasTwo && !forced ? cutter.classify(surface.side(1)) : codes[0];
    };

    std::vector<std::vector<Cut>> blocks((count + kBlock - 1) / kBlock);
    parallelFor(blocks.size(), [&](size_t b) {
        SideCutter cutter{level, borders};
        for (size_t i = b * kBlock; i < std::min((b + 1) * kBlock, count); ++i) classify(cutter, i);
        blocks[b] = {cutter.cuts.begin(), cutter.cuts.end()};
    });
    std::vector<size_t> starts{keptCuts};
    for (const std::vector<Cut>& block : blocks) starts.push_back(starts.back() + block.size());
    tables.cuts.resize(starts.back());
    parallelFor(blocks.size(), [&](size_t b) {
        const auto moved = [&](SideCode code) { return code >= kCutBit ? SideCode(code + starts[b]) : code; };
        for (size_t i = b * kBlock; i < std::min((b + 1) * kBlock, count); ++i)
            for (SideCode& code : codesOf(i)) code = moved(code);
        size_t next = starts[b];
        for (const Cut& cut : std::exchange(blocks[b], {}))
            tables.cuts[next++] = {cut.plane, moved(cut.above), moved(cut.below)};
    });
}

SideTables cutAllSides(const Level& level) {
    SideTables tables;
    Uncut all{std::vector<uint>(level.geometry->surfaces.size()),
              std::vector<uint>(makePortalFaces(level.areas->portals(), tables.portalFaces).back())};
    std::iota(all.surfaces.begin(), all.surfaces.end(), 0);
    std::iota(all.portalFaces.begin(), all.portalFaces.end(), 0);
    tables.sides.resize(all.surfaces.size());
    cutSides(all, BoxTree{{level.bounds}}, 0, level, tables);
    return tables;
}

/// The earlier level's cuts keep their numbers, and those of the sides that the change reaches are added.
SideTables cutChangedSides(const Level& level, const Level& earlier, const ZoningChange& change) {
    SideTables tables;
    tables.sides = tabulate<Sides>(earlier.sides.size(), [&](size_t s) {
        return Sides{change.renumbered(earlier.sides[s][0]), change.renumbered(earlier.sides[s][1])};
    });
    Uncut uncut{change.surfaces()};
    std::vector<Box> boxes;
    boxes.reserve(uncut.surfaces.size());
    for (const uint s : uncut.surfaces) boxes.push_back(level.geometry->surfaces[s].triangle.bounds());

    const std::vector<uint> firsts = makePortalFaces(level.areas->portals(), tables.portalFaces);
    const auto portalOf = [](const Facet& face) { return SideCodes::facetPortal(face.bits); };
    uncut.portalFaces = parallelCollect<uint>(firsts.size() - 1, 256, [&](size_t p, std::vector<uint>& faces) {
        const PortalId old = change.earlierPortal(PortalId(p));
        const bool isKept = old != kNoPortal && !change.reaches(level.areas->portals()[p].bounds());
        auto oldFace = std::ranges::lower_bound(earlier.portalFaces, uint(old), {}, portalOf);
        for (uint face = firsts[p]; face < firsts[p + 1]; ++face) {
            if (isKept)
                tables.portalFaces[face].front = change.renumbered((oldFace++)->front);
            else
                faces.push_back(face);
        }
    });
    for (const uint face : uncut.portalFaces) boxes.push_back(triangleOf(tables.portalFaces[face]).bounds());

    cutSides(uncut, BoxTree{boxes}, earlier.cuts.size(), level, tables);
    parallelFor(earlier.cuts.size(), [&](size_t i) {
        const Cut& cut = earlier.cuts[i];
        tables.cuts[i] = {cut.plane, change.renumbered(cut.above), change.renumbered(cut.below)};
    });
    return tables;
}

}  // namespace

void classifySides(Level& level, const Level* earlier) {
    // Once most of the cuts are those of edits, it is time to drop the ones that no side uses any more.
    const bool keepsCuts = earlier && 2 * earlier->cutsOfEdits <= earlier->cuts.size();
    if (keepsCuts) level.change = changeBetween(*earlier, level);
    SideTables tables = keepsCuts ? cutChangedSides(level, *earlier, *level.change) : cutAllSides(level);
    if (keepsCuts) level.cutsOfEdits = earlier->cutsOfEdits + tables.cuts.size() - earlier->cuts.size();
    level.sides = SharedList{std::move(tables.sides)};
    level.cuts = SharedList{std::move(tables.cuts)};
    level.portalFaces = SharedList{std::move(tables.portalFaces)};
}

}  // namespace lt
