#include "level/zoning/sides.h"

#include <algorithm>
#include <climits>
#include <map>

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
TriangleSet findBorders(const AreaMap& map, const BoxTree& wanted) {
    const size_t parts = map.parts().size();
    const auto addBorders = [&](size_t i, std::vector<Triangle>& borders) {
        const auto add = [&](const Polyhedron& shape) {
            std::ranges::copy(shape.triangles(), std::back_inserter(borders));
        };
        if (i < parts) {
            if (map.parts()[i].isHandle) return;
            const Polyhedron grown = map.parts()[i].shape.grown(kGrowth + 2 * kLift);
            if (!wanted.any(grown.bounds().grown(2 * kLift))) return;
            add(map.parts()[i].shape);
            add(grown);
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
    return TriangleSet{parallelCollect<Triangle>(parts + map.portals().size(), 16, addBorders)};
}

/// Cuts a side where drawn volumes, portals and the walls near them cross it, and asks those about each polygon. One
/// that no volume claims is then cut by the map of the air.
class SideCutter {
public:
    SideCutter(const Level& level, const TriangleSet& borders)
        : map_{*level.areas}, air_{*level.air}, borders_{borders} {}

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

    /// The same for a side that has `code` among an earlier level's cuts.
    SideCode copy(SideCode code, const std::vector<Cut>& earlier, const ZoningChange& change) {
        known_.clear();
        return renumber(code, earlier, change);
    }

    std::vector<Cut> cuts;

private:
    SideCode renumber(SideCode code, const std::vector<Cut>& earlier, const ZoningChange& change) {
        if (code == kHiddenArea) return code;
        if (code < kCutBit) return SideCodes::encode(change.renumbered(SideCodes::decode(code)));
        const Cut& cut = earlier[code - kCutBit];
        const SideCode above = renumber(cut.above, earlier, change);
        return fork(cut.plane, above, renumber(cut.below, earlier, change));
    }

    void addCutters(const TriangleSet& set, const Polygon& polygon, bool isFence, std::vector<Cutter>& cutters) const {
        const size_t first = cutters.size();
        thread_local std::vector<vec4> edges;
        edges.clear();
        for (size_t i = 0; i < polygon.size(); ++i) {
            const vec3 across = cross(normal_, polygon[(i + 1) % polygon.size()] - polygon[i]);
            if (length(across) > 1e-6f) edges.emplace_back(normalize(across), -dot(normalize(across), polygon[i]));
        }
        const vec4 own{normal_, -dot(normal_, polygon[0])};
        set.tree().forEach(boundsOf(polygon), [&](uint index) {
            const Triangle& t = set.triangles()[index];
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
    const TriangleSet& borders_;
    vec3 normal_{0};
    std::map<std::tuple<SideCode, SideCode, float, float, float, float>, SideCode> known_;  ///< the side's cuts
};

/// Calls `classify(cutter, i)` for each item, and adds the cuts to the level. `codesOf(i)` are the item's codes. The
/// items go in blocks, whose cuts are then joined in order, so that the result does not depend on the threads.
void cutAll(const TriangleSet& borders, size_t count, const auto& classify, const auto& codesOf, Level& level) {
    constexpr size_t kBlock = 32;
    std::vector<std::vector<Cut>> blocks((count + kBlock - 1) / kBlock);
    parallelFor(blocks.size(), [&](size_t b) {
        SideCutter cutter{level, borders};
        for (size_t i = b * kBlock; i < std::min((b + 1) * kBlock, count); ++i) classify(cutter, i);
        blocks[b] = {cutter.cuts.begin(), cutter.cuts.end()};
    });
    std::vector<size_t> starts{level.cuts.size()};
    for (const std::vector<Cut>& block : blocks) starts.push_back(starts.back() + block.size());
    level.cuts.resize(starts.back());
    parallelFor(blocks.size(), [&](size_t b) {
        const auto moved = [&](SideCode code) { return code >= kCutBit ? SideCode(code + starts[b]) : code; };
        for (size_t i = b * kBlock; i < std::min((b + 1) * kBlock, count); ++i)
            for (SideCode& code : codesOf(i)) code = moved(code);
        size_t next = starts[b];
        for (const Cut& cut : std::exchange(blocks[b], {}))
            level.cuts[next++] = {cut.plane, moved(cut.above), moved(cut.below)};
    });
}

/// The sides that are as an earlier level has them.
class KeptSides {
public:
    KeptSides(const Level& earlier, const Level& level)
        : earlier_{earlier}, level_{level}, change_{earlier, level}, firstFaces_(earlier.areas->portals().size()) {
        for (size_t face = earlier.portalFaces.size(); face-- > 0;)
            firstFaces_[SideCodes::facetPortal(earlier.portalFaces[face].bits)] = face;
    }

    /// In the earlier level's numbers, or null.
    const Sides* ofSurface(size_t index) const {
        const Surface& surface = level_.geometry->surfaces[index];
        const bool isForced = earlier_.forcedAreas[surface.instance] || level_.forcedAreas[surface.instance];
        return isForced || change_.reaches(surface.triangle.bounds()) ? nullptr : &earlier_.sides[index];
    }
    /// Likewise the faces of a portal that passes light.
    const Facet* ofPortal(PortalId portal) const {
        const PortalId old = change_.earlierPortal(portal);
        if (old == kNoPortal || change_.reaches(level_.areas->portals()[portal].bounds())) return nullptr;
        return &earlier_.portalFaces[firstFaces_[old]];
    }

    SideCode copy(SideCode code, SideCutter& cutter) const { return cutter.copy(code, earlier_.cuts, change_); }

    /// Round all that must be cut anew.
    BoxTree others() const {
        const std::vector<Surface>& surfaces = level_.geometry->surfaces;
        std::vector<Box> boxes = parallelCollect<Box>(surfaces.size(), 4096, [&](size_t s, std::vector<Box>& list) {
            if (!ofSurface(s)) list.push_back(surfaces[s].triangle.bounds());
        });
        const std::vector<Portal>& portals = level_.areas->portals();
        for (size_t p = 0; p < portals.size(); ++p)
            if (!ofPortal(PortalId(p))) boxes.push_back(portals[p].bounds());
        return BoxTree{boxes};
    }

private:
    const Level& earlier_;
    const Level& level_;
    ZoningChange change_;
    std::vector<size_t> firstFaces_;  ///< by earlier portal
};

void classifyPortalFaces(const TriangleSet& borders, const KeptSides* kept, Level& level) {
    std::vector<Facet>& faces = level.portalFaces;
    std::vector<const Facet*> keptFaces;
    const std::vector<Portal>& portals = level.areas->portals();
    for (uint p = 0; p < portals.size(); ++p) {
        if (!portals[p].passesLight()) continue;
        const Facet* old = kept ? kept->ofPortal(PortalId(p)) : nullptr;
        for (const Polyhedron& part : portals[p].parts) {
            for (const Triangle& t : part.triangles()) {
                faces.push_back(makeFacet(t, kPortalFace, {}, p));
                keptFaces.push_back(old ? old++ : nullptr);
            }
        }
    }
    const auto classify = [&](SideCutter& cutter, size_t i) {
        faces[i].front = keptFaces[i] ? kept->copy(keptFaces[i]->front, cutter) : cutter.classify(triangleOf(faces[i]));
    };
    cutAll(borders, faces.size(), classify, [&](size_t i) { return std::span{&faces[i].front, 1}; }, level);
}

void classifySurfaces(const TriangleSet& borders, const KeptSides* kept, Level& level) {
    const std::vector<Surface>& surfaces = level.geometry->surfaces;
    level.sides.resize(surfaces.size());
    // A sheet that filters light from behind also reflects it there, though it is drawn from the front alone.
    std::vector<bool> reflectsBehind(surfaces.size());
    for (size_t pane = 0; pane < level.geometry->panes.size(); ++pane)
        if (const SurfaceId s = level.geometry->paneSurfaces[pane]; reflectingShare(level.geometry->panes[pane]) > 0)
            reflectsBehind[s] = !surfaces[s].isBacked;
    const auto classify = [&](SideCutter& cutter, size_t s) {
        const int count = reflectsBehind[s] ? 2 : surfaces[s].sideCount();
        const std::optional<AreaId> forced = level.forcedAreas[surfaces[s].instance];
        const Sides* old = kept ? kept->ofSurface(s) : nullptr;
        Sides& sides = level.sides[s];
        for (int side = 0; side < count; ++side)
            sides[side] = forced ? SideCodes::encode({*forced})
                          : old  ? kept->copy((*old)[side], cutter)
                                 : cutter.classify(surfaces[s].side(side));
        if (count == 1) sides[1] = sides[0];
    };
    cutAll(borders, surfaces.size(), classify, [&](size_t s) { return std::span{level.sides[s]}; }, level);
}

}  // namespace

void classifySides(Level& level, const Level* earlier) {
    const auto kept = earlier ? std::make_unique<KeptSides>(*earlier, level) : nullptr;
    const TriangleSet borders = findBorders(*level.areas, kept ? kept->others() : BoxTree{{level.bounds}});
    classifyPortalFaces(borders, kept.get(), level);
    classifySurfaces(borders, kept.get(), level);
}

}  // namespace lt
