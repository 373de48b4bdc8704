#include "level/sides.h"

#include <algorithm>
#include <climits>
#include <map>

#include "base/parallel.h"
#include "geometry/groups.h"
#include "level/air_in_view.h"
#include "level/side_cache.h"

namespace lt {
namespace {

constexpr float kOnPlane = 0.0002f;
constexpr float kTooSmallToCut = 0.02f;

/// Further than this from every volume a side is the exterior's, whatever it sees: inference gives air that deep a
/// volume.
constexpr float kMaxSliver = 1;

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

/// The faces at which a point's place can change, fences aside.
TriangleSet findBorders(const AreaMap& map) {
    const size_t parts = map.parts().size();
    const auto addBorders = [&](size_t i, std::vector<Triangle>& borders) {
        const auto add = [&](const Polyhedron& shape) {
            std::ranges::copy(shape.triangles(), std::back_inserter(borders));
        };
        if (i < parts) {
            add(map.parts()[i].shape);
            add(map.parts()[i].shape.grown(kGrowth + 2 * kLift));
            return;
        }
        const Portal& portal = map.portals()[i - parts];
        std::ranges::for_each(portal.parts, add);
        const auto at = [&](float x, float y) {
            return portal.toWorld({vec2{x, y} * (vec2{portal.halfSize} + 2 * kLift), portal.middle()});
        };
        borders.push_back({{at(-1, -1), at(1, -1), at(1, 1)}});
        borders.push_back({{at(-1, -1), at(1, 1), at(-1, 1)}});
    };
    return TriangleSet{parallelCollect<Triangle>(parts + map.portals().size(), 16, addBorders)};
}

/// What all the threads that cut sides share.
struct Surroundings {
    bool isNearVolume(const Box& box) const { return level.areas->partTree().any(box.grown(kMaxSliver)); }

    const Level& level;
    const TriangleSet& borders;
    const Barriers& barriers;
};

vec3 centreOf(const Polygon& polygon) {
    vec3 centre{0};
    for (const vec3 corner : polygon) centre += corner / float(polygon.size());
    return centre;
}

/// Cuts a side in two rounds. The first cuts it where volumes, portals and the walls near them cross it, and asks the
/// volumes about each polygon. Where a polygon then turns out to see different air from different points, the second
/// cuts it along every surface that crosses it.
class SideCutter {
public:
    explicit SideCutter(const Surroundings& around)
        : around_{around}, map_{*around.level.areas}, airInView_{map_, around.barriers} {}

    /// The side's code. Its cuts are added to `cuts`, and numbered by their place there.
    SideCode classify(const Triangle& side, bool isSurface) {
        normal_ = side.normal();
        isSurface_ = isSurface;
        const Polygon lifted{side[0] + normal_ * kLift, side[1] + normal_ * kLift, side[2] + normal_ * kLift};
        const Box bounds = boundsOf(lifted);
        bounds_ = bounds;
        airInView_.asked = {};
        if (!around_.isNearVolume(bounds) && !map_.portalTree().any(bounds)) return SideCodes::encode({});

        std::vector<Cutter> cutters;
        if (side.edgeLength(side.longestEdge()) > kTooSmallToCut) {
            addCutters(around_.borders, lifted, false, cutters);
            addCutters(map_.fences(), lifted, true, cutters);
        }
        return partition(lifted, std::move(cutters), {});
    }

    /// Round all the volumes, portals and fences that the last side's code may depend on.
    Box asked() const {
        constexpr float kAroundPoint = 6 * kGrowth;  // the area map looks this far for the way in or out of a volume
        Box box = bounds_.grown(kMaxSliver + 2 * kGrowth);
        if (!airInView_.asked.empty()) box.add(airInView_.asked.grown(kAroundPoint));
        return box;
    }

    std::vector<Cut> cuts;

private:
    void addCutters(const TriangleSet& set, const Polygon& polygon, bool isFence, std::vector<Cutter>& cutters) const {
        addCutters(set.tree(), [&](uint i) { return set.triangles()[i]; }, polygon, isFence, cutters);
    }

    std::vector<Cutter> surfacesAcross(const Polygon& polygon) const {
        const Barriers& barriers = around_.barriers;
        std::vector<Cutter> cutters;
        addCutters(barriers.tree(), [&](uint i) { return triangleOf(barriers.facets()[i]); }, polygon, true, cutters);
        return cutters;
    }

    /// In the order of the triangles, which a change elsewhere leaves as it is.
    void addCutters(const BoxTree& tree, const auto& triangleAt, const Polygon& polygon, bool isFence,
                    std::vector<Cutter>& cutters) const {
        const size_t first = cutters.size();
        thread_local std::vector<vec4> edges;
        edges.clear();
        for (size_t i = 0; i < polygon.size(); ++i) {
            const vec3 across = cross(normal_, polygon[(i + 1) % polygon.size()] - polygon[i]);
            if (length(across) > 1e-6f) edges.emplace_back(normalize(across), -dot(normalize(across), polygon[i]));
        }
        const vec4 own{normal_, -dot(normal_, polygon[0])};
        tree.forEach(boundsOf(polygon), [&](uint index) {
            const Triangle t = triangleAt(index);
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

    /// In the second round, `drawn` is the area that the volumes have given the polygon.
    SideCode partition(const Polygon& polygon, std::vector<Cutter> cutters, std::optional<AreaId> drawn) {
        while (!cutters.empty()) {
            const auto chosen = cutters.begin() + ptrdiff_t(choose(cutters));
            const vec4 plane = chosen->plane;
            cutters.erase(chosen);
            const auto reaches = [&](vec4 half) {
                return std::ranges::any_of(polygon, [&](vec3 corner) { return heightAbove(half, corner) > kOnPlane; });
            };
            if (!reaches(plane) || !reaches(-plane)) continue;

            const auto codeAbove = [&](vec4 half) {
                std::vector<Cutter> own;
                own.reserve(cutters.size());
                for (Cutter cutter : cutters)
                    if (cutter.clip(half)) own.push_back(cutter);
                return partition(clipPolygon(polygon, half), std::move(own), drawn);
            };
            const Cut cut{plane, codeAbove(plane), codeAbove(-plane)};
            if (cut.above == cut.below) return cut.above;
            cuts.push_back(cut);
            return SideCode(kCutBit + cuts.size() - 1);
        }
        return drawn ? winnerOf(tallyOf(polygon, *drawn), *drawn) : codeOf(polygon);
    }

    SideCode codeOf(const Polygon& polygon) {
        // Inside a volume that a person drew, and in a doorway, the tags are taken at their word.
        const vec3 centre = centreOf(polygon);
        const auto isInDoubt = [&](Place place) {
            return isSurface_ && (place.area == AreaId::Exterior || around_.level.inferredAreas[size_t(place.area)]) &&
                   map_.portalAt(centre) == kNoPortal;
        };
        const AreaMap::Claim middle = map_.claimAt(centre);
        const bool isInside = middle.hold == AreaMap::Hold::Inside;
        if (isInside && !isInDoubt(middle.place)) return SideCodes::encode(middle.place);
        // Where solids touch, as most of a building's do, nobody sees either face.
        if (isSurface_ && airInView_.isBuried(centre, normal_) && surfacesAcross(polygon).empty())
            return SideCodes::encode(middle.place);

        const Place place = isInside ? middle.place : placeOf(polygon, middle);
        if (!isInDoubt(place)) return SideCodes::encode(place);
        const Tally tally = tallyOf(polygon, place.area);
        if (tally.size() <= 1 && !tally.contains(kHiddenArea)) return winnerOf(tally, place.area);
        std::vector<Cutter> cutters = surfacesAcross(polygon);
        return cutters.empty() ? winnerOf(tally, place.area) : partition(polygon, std::move(cutters), place.area);
    }

    /// How many points of a polygon see each area, by its code.
    using Tally = std::map<SideCode, int>;

    /// Any air that is in view wins over none.
    static SideCode winnerOf(const Tally& tally, AreaId drawn) {
        const auto rank = [&](const auto& entry) {
            return std::tuple{entry.first != kHiddenArea, entry.second, entry.first == uint(drawn)};
        };
        return tally.empty() ? SideCodes::encode({drawn}) : std::ranges::max_element(tally, {}, rank)->first;
    }

    Tally tallyOf(const Polygon& polygon, AreaId drawn) {
        constexpr float kSpacing = 1.5f;
        constexpr float kSmall = 0.3f;
        constexpr float kInset = 0.01f;
        Tally tally;
        int hidden = 0;
        int inAir = 0;
        const auto count = [&](vec3 point) {
            using enum AirInView::Verdict::Kind;
            const auto verdict = around_.isNearVolume({point, point})
                                     ? airInView_.at(point, normal_, drawn, hidden > 0 && inAir == 0)
                                     : AirInView::Verdict{.area = drawn};
            hidden += int(verdict.kind == Hidden);
            inAir += int(verdict.kind == Area);
            if (verdict.kind == Area) ++tally[SideCodes::encode({verdict.area})];
            if (verdict.kind == Hidden && drawn == AreaId::Exterior) ++tally[kHiddenArea];
        };
        const vec3 centre = centreOf(polygon);
        count(centre);
        const float size = maxOf(boundsOf(polygon).size());
        if (size < kTooSmallToCut || (size < kSmall && tally.contains(SideCodes::encode({drawn})))) return tally;
        const bool isBuried = hidden + inAir == 0;
        if (isBuried && surfacesAcross(polygon).empty()) return tally;

        // A sliver that a volume has missed lies along one of the polygon's edges.
        for (size_t i = 0; i < polygon.size(); ++i) {
            const vec3 from = polygon[i];
            const vec3 to = polygon[(i + 1) % polygon.size()];
            if (!around_.isNearVolume({min(from, to), max(from, to)})) continue;
            const int points = int(distance(from, to) / kSpacing) + 1;
            for (int k = 0; k < points; ++k) {
                const vec3 point = mix(from, to, (float(k) + 0.5f) / float(points));
                count(mix(point, centre, std::min(kInset / (distance(point, centre) + 1e-9f), 0.5f)));
            }
        }
        for (size_t i = 2; i < polygon.size() && size > kSpacing; ++i) {
            for (std::vector<Triangle> open{{{polygon[0], polygon[i - 1], polygon[i]}}}; !open.empty();) {
                const Triangle piece = open.back();
                open.pop_back();
                if (piece.area() > kSpacing * kSpacing && around_.isNearVolume(piece.bounds()))
                    std::ranges::copy(piece.halves(), std::back_inserter(open));
                else
                    count(piece.centre());
            }
        }
        return tally;
    }

    /// Nothing crosses the polygon, so all its air is one place's. Single points can still be hidden from their volume
    /// by furniture, or see it through a crack; so several vote, and the hidden ones abstain.
    Place placeOf(const Polygon& polygon, const AreaMap::Claim& middle) const {
        const vec3 centre = centreOf(polygon);
        std::optional<Place> reached;
        int lead = 0;
        int votes = 0;
        const auto count = [&](const AreaMap::Claim& claim) {
            const bool holds = claim.hold >= AreaMap::Hold::Reached;
            if (holds && !reached) reached = claim.place;
            if (!holds && claim.hold != AreaMap::Hold::None) return;
            lead += holds ? 1 : -1;
            ++votes;
        };
        count(middle);
        for (size_t i = 0; i < polygon.size() && size_t(std::abs(lead)) <= polygon.size() - i; ++i)
            count(map_.claimAt(mix(centre, polygon[i], 0.7f)));
        return votes == 0 || lead == 0 ? middle.place : lead > 0 ? reached.value_or(Place{}) : Place{};
    }

    const Surroundings& around_;
    const AreaMap& map_;
    AirInView airInView_;
    Box bounds_;
    vec3 normal_{0};
    bool isSurface_ = true;  ///< and not the face of a portal
};

/// Calls `classify(cutter, i)` for each item, and adds the cuts to the level. `codesOf(i)` are the item's codes. The
/// items go in blocks, whose cuts are then joined in order, so that the result does not depend on the threads.
void cutAll(const Surroundings& around, size_t count, const auto& classify, const auto& codesOf, Level& level) {
    constexpr size_t kBlock = 32;
    std::vector<std::vector<Cut>> blocks((count + kBlock - 1) / kBlock);
    parallelFor(blocks.size(), [&](size_t b) {
        SideCutter cutter{around};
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

void cutSurfaces(const Surroundings& around, SideCache* cache, Level& level) {
    const auto classify = [&](SideCutter& cutter, size_t s) {
        Surface& surface = level.surfaces[s];
        if (level.forcedAreas[surface.instance]) return;
        for (int side = 0; side < surface.sideCount(); ++side) {
            const Triangle triangle = surface.side(side);
            const std::optional<SideCode> known = cache ? cache->find(s, side, triangle, cutter.cuts) : std::nullopt;
            surface.sides[side] = known ? *known : cutter.classify(triangle, true);
            if (cache && !known) cache->note(s, side, triangle, cutter.asked());
        }
        if (surface.sideCount() == 1) surface.sides[1] = surface.sides[0];
    };
    cutAll(
        around, level.surfaces.size(), classify, [&](size_t s) { return std::span{level.surfaces[s].sides}; }, level);
}

}  // namespace

Polygon clipPolygon(const Polygon& polygon, vec4 plane) {
    Polygon kept;
    kept.reserve(polygon.size() + 1);
    for (size_t i = 0; i < polygon.size(); ++i) {
        const vec3 from = polygon[i];
        const vec3 to = polygon[(i + 1) % polygon.size()];
        const vec2 heights{heightAbove(plane, from), heightAbove(plane, to)};
        if (heights.x >= 0) kept.push_back(from);
        if (heights.x * heights.y < 0) kept.push_back(mix(from, to, heights.x / (heights.x - heights.y)));
    }
    return kept;
}

void classifySides(Level& level, SideCache* cache) {
    const std::vector<Portal>& portals = level.areas->portals();
    for (uint p = 0; p < portals.size(); ++p)
        for (const Polyhedron& part : portals[p].parts)
            for (const Triangle& t : part.triangles())
                if (portals[p].passesLight()) level.portalFaces.push_back(makeFacet(t, kPortalFace, {}, p));
    parallelFor(level.surfaces.size(), [&](size_t s) {
        if (const std::optional<AreaId> forced = level.forcedAreas[level.surfaces[s].instance])
            level.surfaces[s].sides.fill(SideCodes::encode({*forced}));
    });
    if (level.areas->parts().empty()) return;

    TriangleSet borders;
    std::optional<Barriers> own;
    inParallel([&] { borders = findBorders(*level.areas); },
               [&] { cache ? cache->compareWith(level) : static_cast<void>(own.emplace(Barriers::facetsOf(level))); });
    const Surroundings around{level, borders, own ? *own : cache->barriers()};
    std::vector<Facet>& faces = level.portalFaces;
    cutAll(
        around, faces.size(),
        [&](SideCutter& cutter, size_t i) { faces[i].front = cutter.classify(triangleOf(faces[i]), false); },
        [&](size_t i) { return std::span{&faces[i].front, 1}; }, level);
    cutSurfaces(around, cache, level);
    if (cache) cache->keep(level);
}

}  // namespace lt
