#include "level/sides.h"

#include <algorithm>
#include <climits>
#include <map>
#include <mutex>

#include "base/parallel.h"
#include "geometry/groups.h"
#include "level/air_in_view.h"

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
    std::vector<Triangle> borders;
    const auto add = [&](const Polyhedron& shape) {
        std::ranges::copy(shape.triangles(), std::back_inserter(borders));
    };
    for (const AreaPart& part : map.parts()) {
        add(part.shape);
        add(part.shape.grown(kGrowth + 2 * kLift));
    }
    for (const Portal& portal : map.portals()) {
        std::ranges::for_each(portal.parts, add);
        const auto at = [&](float x, float y) {
            return portal.toWorld({vec2{x, y} * (vec2{portal.halfSize} + 2 * kLift), portal.middle()});
        };
        borders.push_back({{at(-1, -1), at(1, -1), at(1, 1)}});
        borders.push_back({{at(-1, -1), at(1, 1), at(-1, 1)}});
    }
    return TriangleSet{std::move(borders)};
}

/// What all the threads that cut sides share.
class Surroundings {
public:
    explicit Surroundings(const Level& resolved)
        : level{resolved}, map{*resolved.areas}, borders{findBorders(map)}, airInView{resolved} {}

    bool isNearVolume(const Box& box) const { return map.partTree().any(box.grown(kMaxSliver)); }

    /// All that stops light near a volume. Many levels never need it.
    const TriangleSet& nearSurfaces() const {
        std::call_once(gathered_, [&] {
            std::vector<Triangle> near;
            for (const Surface& surface : level.surfaces)
                if (surface.stopsLight() && !surface.isCutOut && isNearVolume(surface.triangle.bounds()))
                    near.push_back(surface.triangle);
            nearSurfaces_ = TriangleSet{std::move(near)};
        });
        return nearSurfaces_;
    }

    const Level& level;
    const AreaMap& map;
    const TriangleSet borders;
    const AirInView airInView;

private:
    mutable std::once_flag gathered_;
    mutable TriangleSet nearSurfaces_;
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
    explicit SideCutter(const Surroundings& around) : around_{around}, map_{around.map} {}

    /// The side's code. Its cuts are added to `cuts`, and numbered by their place there.
    SideCode classify(const Triangle& side, bool isSurface) {
        normal_ = side.normal();
        isSurface_ = isSurface;
        const Polygon lifted{side[0] + normal_ * kLift, side[1] + normal_ * kLift, side[2] + normal_ * kLift};
        const Box bounds = boundsOf(lifted);
        if (!around_.isNearVolume(bounds) && !map_.portalTree().any(bounds)) return SideCodes::encode({});

        std::vector<Cutter> cutters;
        if (side.edgeLength(side.longestEdge()) > kTooSmallToCut) {
            addCutters(around_.borders, lifted, false, cutters);
            addCutters(map_.fences(), lifted, true, cutters);
        }
        return partition(lifted, std::move(cutters), {});
    }

    std::vector<Cut> cuts;

private:
    void addCutters(const TriangleSet& set, const Polygon& polygon, bool isFence, std::vector<Cutter>& cutters) const {
        std::vector<vec4> edges;
        for (size_t i = 0; i < polygon.size(); ++i) {
            const vec3 across = cross(normal_, polygon[(i + 1) % polygon.size()] - polygon[i]);
            if (length(across) > 1e-6f) edges.emplace_back(normalize(across), -dot(normalize(across), polygon[i]));
        }
        const vec4 own{normal_, -dot(normal_, polygon[0])};
        set.tree().forEach(boundsOf(polygon), [&](uint index) {
            const Triangle& t = set.triangles()[index];
            const vec3 heights{heightAbove(own, t[0]), heightAbove(own, t[1]), heightAbove(own, t[2])};
            if (minOf(heights) > 0 || maxOf(heights) <= 0 || std::abs(dot(t.normal(), normal_)) > 0.9999f) return;
            Cutter cutter{{t.normal(), -dot(t.normal(), t[0])}, {}, isFence};
            for (int i = 0, found = 0; i < 3; ++i)
                if (const int next = (i + 1) % 3; (heights[i] > 0) != (heights[next] > 0))
                    cutter.ends[found++] = mix(t[i], t[next], heights[i] / (heights[i] - heights[next]));
            if (std::ranges::all_of(edges, [&](vec4 edge) { return cutter.clip(edge); })) cutters.push_back(cutter);
        });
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
        const Place place = placeOf(polygon);
        const bool isInDoubt = place.area == AreaId::Exterior || around_.level.inferredAreas[size_t(place.area)];
        if (!isSurface_ || !isInDoubt || map_.portalAt(centreOf(polygon)) != kNoPortal) return SideCodes::encode(place);

        const Tally tally = tallyOf(polygon, place.area);
        if (tally.size() <= 1 && !tally.contains(kHiddenArea)) return winnerOf(tally, place.area);
        std::vector<Cutter> cutters;
        addCutters(around_.nearSurfaces(), polygon, true, cutters);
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

    Tally tallyOf(const Polygon& polygon, AreaId drawn) const {
        constexpr float kSpacing = 1.5f;
        constexpr float kSmall = 0.3f;
        constexpr float kInset = 0.01f;
        Tally tally;
        const auto count = [&](vec3 point) {
            using enum AirInView::Verdict::Kind;
            const auto verdict = around_.isNearVolume({point, point}) ? around_.airInView.at(point, normal_, drawn)
                                                                      : AirInView::Verdict{.area = drawn};
            if (verdict.kind == Area) ++tally[SideCodes::encode({verdict.area})];
            if (verdict.kind == Hidden && drawn == AreaId::Exterior) ++tally[kHiddenArea];
        };
        const vec3 centre = centreOf(polygon);
        count(centre);
        const float size = maxOf(boundsOf(polygon).size());
        if (size < kTooSmallToCut || (size < kSmall && tally.contains(SideCodes::encode({drawn})))) return tally;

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
    Place placeOf(const Polygon& polygon) const {
        const vec3 centre = centreOf(polygon);
        const AreaMap::Claim middle = map_.claimAt(centre);
        if (middle.hold == AreaMap::Hold::Inside) return middle.place;

        Place reached;
        int lead = 0;
        int votes = 0;
        const auto count = [&](const AreaMap::Claim& claim) {
            const bool holds = claim.hold >= AreaMap::Hold::Reached;
            if (holds) reached = claim.place;
            if (!holds && claim.hold != AreaMap::Hold::None) return;
            lead += holds ? 1 : -1;
            ++votes;
        };
        for (const vec3 corner : polygon) count(map_.claimAt(mix(centre, corner, 0.7f)));
        count(middle);
        return votes == 0 || lead == 0 ? middle.place : lead > 0 ? reached : Place{};
    }

    const Surroundings& around_;
    const AreaMap& map_;
    vec3 normal_{0};
    bool isSurface_ = true;  ///< and not the face of a portal
};

struct Job {
    Triangle side;
    SideCode* code;
    bool isSurface = true;
};

/// In blocks, whose cuts are then joined in order, so that the result does not depend on the threads.
void runJobs(const std::vector<Job>& jobs, Level& level) {
    constexpr size_t kBlock = 64;
    if (jobs.empty()) return;
    const Surroundings around{level};
    std::vector<std::vector<Cut>> blocks((jobs.size() + kBlock - 1) / kBlock);
    const auto jobsOf = [&](size_t b) {
        return std::span{jobs}.subspan(b * kBlock, std::min(kBlock, jobs.size() - b * kBlock));
    };
    parallelFor(blocks.size(), [&](size_t b) {
        SideCutter cutter{around};
        for (const Job& job : jobsOf(b)) *job.code = cutter.classify(job.side, job.isSurface);
        blocks[b] = std::move(cutter.cuts);
    });
    for (size_t b = 0; b < blocks.size(); ++b) {
        const auto moved = [first = uint(level.cuts.size())](SideCode code) {
            return code >= kCutBit ? SideCode(code + first) : code;
        };
        for (const Job& job : jobsOf(b)) *job.code = moved(*job.code);
        for (const Cut& cut : blocks[b]) level.cuts.push_back({cut.plane, moved(cut.above), moved(cut.below)});
    }
}

}  // namespace

Polygon clipPolygon(const Polygon& polygon, vec4 plane) {
    Polygon kept;
    for (size_t i = 0; i < polygon.size(); ++i) {
        const vec3 from = polygon[i];
        const vec3 to = polygon[(i + 1) % polygon.size()];
        const vec2 heights{heightAbove(plane, from), heightAbove(plane, to)};
        if (heights.x >= 0) kept.push_back(from);
        if (heights.x * heights.y < 0) kept.push_back(mix(from, to, heights.x / (heights.x - heights.y)));
    }
    return kept;
}

void classifySides(Level& level) {
    const std::vector<Portal>& portals = level.areas->portals();
    for (uint p = 0; p < portals.size(); ++p)
        for (const Polyhedron& part : portals[p].parts)
            for (const Triangle& t : part.triangles())
                if (portals[p].passesLight()) level.portalFaces.push_back(makeFacet(t, kPortalFace, {}, p));

    std::vector<Job> jobs;
    jobs.reserve(level.portalFaces.size() + level.surfaces.size());
    for (Facet& face : level.portalFaces) jobs.push_back({triangleOf(face), &face.front, false});
    for (Surface& surface : level.surfaces) {
        if (const std::optional<AreaId> forced = level.forcedAreas[surface.instance]) {
            surface.sides.fill(SideCodes::encode({*forced}));
            continue;
        }
        if (level.areas->parts().empty()) continue;
        for (int side = 0; side < surface.sideCount(); ++side)
            jobs.push_back({surface.side(side), &surface.sides[side]});
    }
    runJobs(jobs, level);
    for (Surface& surface : level.surfaces)
        if (surface.sideCount() == 1) surface.sides[1] = surface.sides[0];
}

}  // namespace lt
