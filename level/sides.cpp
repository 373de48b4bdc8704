#include "level/sides.h"

#include <algorithm>
#include <climits>

#include "base/parallel.h"

namespace lt {
namespace {

constexpr float kOnPlane = 0.0002f;
constexpr float kTooSmallToCut = 0.02f;

float heightAbove(vec4 plane, vec3 point) {
    return dot(vec3{plane}, point) + plane.w;
}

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

class SideCutter {
public:
    SideCutter(const AreaMap& map, const TriangleSet& borders) : map_{map}, borders_{borders} {}

    /// The side's code. Its cuts are added to `cuts`, and numbered by their place there.
    uint classify(const Triangle& side) {
        const vec3 normal = side.normal();
        const Triangle lifted{{side[0] + normal * kLift, side[1] + normal * kLift, side[2] + normal * kLift}};

        if (!map_.partTree().any(lifted.bounds()) && !map_.portalTree().any(lifted.bounds()))
            return SideCodes::encode({});

        std::vector<Cutter> cutters;
        if (lifted.edgeLength(lifted.longestEdge()) > kTooSmallToCut) {
            addCutters(borders_, lifted, normal, false, cutters);
            addCutters(map_.fences(), lifted, normal, true, cutters);
        }
        return partition({lifted[0], lifted[1], lifted[2]}, std::move(cutters));
    }

    std::vector<Cut> cuts;

private:
    static void addCutters(const TriangleSet& set, const Triangle& side, vec3 normal, bool isFence,
                           std::vector<Cutter>& cutters) {
        std::array<vec4, 3> edges{};
        for (int i = 0; i < 3; ++i) {
            const vec3 inward = normalize(cross(normal, side[(i + 1) % 3] - side[i]));
            edges[i] = {inward, -dot(inward, side[i])};
        }
        set.tree().forEach(side.bounds(), [&](uint index) {
            const Triangle& t = set.triangles()[index];
            const vec3 heights{dot(normal, t[0] - side[0]), dot(normal, t[1] - side[0]), dot(normal, t[2] - side[0])};
            if (minOf(heights) > 0 || maxOf(heights) <= 0 || std::abs(dot(t.normal(), normal)) > 0.9999f) return;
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
        int leastLean = INT_MAX;
        for (size_t i = 0; i < candidates; i += candidates / 6 + 1) {
            int lean = 0;
            for (size_t j = 0; j < cutters.size(); j += cutters.size() / 32 + 1)
                lean += heightAbove(cutters[i].plane, cutters[j].ends[0]) > 0 ? 1 : -1;
            if (std::abs(lean) >= leastLean) continue;
            leastLean = std::abs(lean);
            best = i;
        }
        return best;
    }

    uint partition(const Polygon& polygon, std::vector<Cutter> cutters) {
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
                return partition(clipPolygon(polygon, half), std::move(own));
            };
            const Cut cut{plane, codeAbove(plane), codeAbove(-plane)};
            if (cut.above == cut.below) return cut.above;
            cuts.push_back(cut);
            return kCutBit + uint(cuts.size() - 1);
        }
        return SideCodes::encode(placeOf(polygon));
    }

    /// Nothing crosses the polygon, so all its air is one place's. Single points can still be hidden from their volume
    /// by furniture, or see it through a crack; so several vote, and the hidden ones abstain.
    Place placeOf(const Polygon& polygon) const {
        vec3 centre{0};
        for (const vec3 corner : polygon) centre += corner / float(polygon.size());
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

    const AreaMap& map_;
    const TriangleSet& borders_;
};

struct Job {
    Triangle side;
    uint* code;
};

/// In blocks, whose cuts are then joined in order, so that the result does not depend on the threads.
void runJobs(const std::vector<Job>& jobs, Level& level) {
    constexpr size_t kBlock = 64;
    const TriangleSet borders = findBorders(*level.areas);
    std::vector<std::vector<Cut>> blocks((jobs.size() + kBlock - 1) / kBlock);
    const auto jobsOf = [&](size_t b) {
        return std::span{jobs}.subspan(b * kBlock, std::min(kBlock, jobs.size() - b * kBlock));
    };
    parallelFor(blocks.size(), [&](size_t b) {
        SideCutter cutter{*level.areas, borders};
        for (const Job& job : jobsOf(b)) *job.code = cutter.classify(job.side);
        blocks[b] = std::move(cutter.cuts);
    });
    for (size_t b = 0; b < blocks.size(); ++b) {
        const auto moved = [first = uint(level.cuts.size())](uint code) {
            return code >= kCutBit ? code + first : code;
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
                if (portals[p].passesLight())
                    level.portalFaces.push_back({t[0], 0, t[1], p, t[2], kPortalFace << 24 | 255u << 16});

    std::vector<Job> jobs;
    jobs.reserve(level.portalFaces.size() + level.surfaces.size());
    for (Facet& face : level.portalFaces) jobs.push_back({triangleOf(face), &face.front});
    for (Surface& surface : level.surfaces) {
        if (const std::optional<AreaId> forced = level.forcedAreas[surface.instance]) {
            surface.sides = uvec2{SideCodes::encode({*forced})};
            continue;
        }
        if (level.areas->parts().empty()) continue;
        for (int side = 0; side < surface.sideCount(); ++side)
            jobs.push_back({surface.side(side), &surface.sides[side]});
    }
    runJobs(jobs, level);
    for (Surface& surface : level.surfaces)
        if (surface.sideCount() == 1) surface.sides.y = surface.sides.x;
}

}  // namespace lt
