// Closes cracks by the map of the air.
//
// The cells in and round a crack are a graph, whose edges are the polygons between them. The smallest surface that
// parts the two areas is a minimum cut of that graph, by area. Cells are cut along the walls, so that surface ends
// exactly on the crack's rim, whatever shape it has. The cut is made twice, with a liking for either end of the crack,
// and so lies flush with both faces of the wall.
#include "validation/plugs/plugs.h"

#include <map>
#include <queue>
#include <set>

#include "air/meetings.h"
#include "base/error.h"
#include "base/parallel.h"
#include "base/spiral.h"
#include "geometry/polygon.h"
#include "level/zoning/leaves.h"
#include "validation/plugs/min_cut.h"

namespace lt {
namespace {

/// A cap overlaps its rim by this many metres, so that no rounding opens a hairline between them.
constexpr float kOverlap = 0.0004f;
/// A polygon counts for this much more of its area for each metre that it lies from the mouth that is being capped.
constexpr double kCostOfDepth = 2;
/// The graph reaches this far round the ways through a crack.
constexpr float kGraphMargin = 0.3f;
/// A finding leaves out the hairlines that run on from it. Left open, they would be the next findings.
constexpr float kFringe = 0.5f;

/// The cells round the meetings of two owners. Nodes 0 and 1 stand for all the air of each that lies beyond.
class CrackGraph {
public:
    CrackGraph(const AirCells& air, const Owners& owners, const std::vector<const Meeting*>& meetings)
        : air_{air}, owners_{owners}, between_{meetings[0]->between} {
        for (const Meeting* meeting : meetings)
            for (const vec3 point : std::span{meeting->way}.subspan(1, meeting->way.size() - 2))
                reach_.add(Box{point, point}.grown(kGraphMargin));
        for (const Meeting* meeting : meetings) addLink(meeting->link);
        // No other link between two owners is followed, as it belongs to another crack or to an opening.
        for (size_t next = 0; next < cells_.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows
            const uint cell = cells_[next];
            for (const uint link : air.linksOf(cell))
                if (!air.links[link].isGlass() && owners.ofCell[air.links[link].other(cell)] == owners.ofCell[cell])
                    addLink(link);
        }
    }

    /// The links of the cut at one owner's end, each with whether its polygon faces that end.
    std::map<uint, bool> cutAt(uint end) const {
        const std::vector<double> depths = depthsFrom(end);
        std::vector<GraphEdge> edges = edges_;
        for (size_t i = 0; i < edges.size(); ++i) edges[i].capacity *= 1 + kCostOfDepth * depths[i];
        std::map<uint, bool> cut;
        for (const size_t i : findMinCut(cells_.size() + 2, edges, end, 1 - end))
            cut[links_[i]] = depthOf(edges[i].to, end, depths) < depthOf(edges[i].from, end, depths);
        return cut;
    }

private:
    uint nodeOf(uint cell) {
        if (owners_.spaces[cell] == Owners::Space::Open) return owners_.ofCell[cell] == between_[0] ? 0 : 1;
        const auto isInReach = [&](uint link) { return reach_.contains(air_.links[link].point); };
        if (std::ranges::none_of(air_.linksOf(cell), isInReach)) return owners_.ofCell[cell] == between_[0] ? 0 : 1;
        const auto [known, isNew] = nodes_.try_emplace(cell, uint(cells_.size() + 2));
        if (isNew) cells_.push_back(cell);
        return known->second;
    }

    void addLink(uint index) {
        if (!seen_.insert(index).second) return;
        const AirLink& link = air_.links[index];
        const GraphEdge edge{nodeOf(link.cells[0]), nodeOf(link.cells[1]), link.area};
        edgesOf_.resize(cells_.size() + 2);
        for (const uint node : {edge.from, edge.to}) edgesOf_[node].push_back(edges_.size());
        edges_.push_back(edge);
        links_.push_back(index);
    }

    /// By edge, the length of the shortest way to it from an end, by Dijkstra's algorithm.
    std::vector<double> depthsFrom(uint end) const {
        constexpr double kFar = 100;
        std::vector<double> depths(edges_.size(), kFar);
        using Entry = std::pair<double, size_t>;
        std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
        for (const size_t edge : edgesOf_[end]) queue.emplace(0, edge);
        while (!queue.empty()) {
            const auto [depth, edge] = queue.top();
            queue.pop();
            if (depth >= depths[edge]) continue;
            depths[edge] = depth;
            const vec3 from = air_.links[links_[edge]].point;
            for (const uint node : {edges_[edge].from, edges_[edge].to})
                for (size_t i = 0; node >= 2 && i < edgesOf_[node].size(); ++i)
                    queue.emplace(depth + distance(from, air_.links[links_[edgesOf_[node][i]]].point),
                                  edgesOf_[node][i]);
        }
        return depths;
    }

    /// The mean of its edges'.
    double depthOf(uint node, uint end, const std::vector<double>& depths) const {
        if (node < 2) return node == end ? -1 : kInfinity;
        double sum = 0;
        for (const size_t edge : edgesOf_[node]) sum += depths[edge];
        return sum / double(edgesOf_[node].size());
    }

    const AirCells& air_;
    const Owners& owners_;
    std::array<Owner, 2> between_;
    Box reach_;
    std::map<uint, uint> nodes_;  ///< by cell
    std::vector<uint> cells_;     ///< of the nodes from 2 on
    std::set<uint> seen_;
    std::vector<GraphEdge> edges_;
    std::vector<uint> links_;  ///< by edge
    std::vector<std::vector<size_t>> edgesOf_{2};
};

/// With each edge moved outward by kOverlap. The corners are cut, or a sliver would grow a long spike.
Polygon overlapping(std::span<const vec3> polygon, vec3 normal) {
    Polygon grown;
    for (size_t i = 0; i < polygon.size(); ++i) {
        const vec3 next = polygon[(i + 1) % polygon.size()];
        if (distance(polygon[i], next) < kOverlap / 10) continue;
        const vec3 out = normalize(cross(next - polygon[i], normal)) * kOverlap;
        grown.insert(grown.end(), {polygon[i] + out, next + out});
    }
    return grown;
}

/// The mean of the fronts that lie round the cap, as they are seen from before it.
void takeLookOfRim(Plug::Cap& cap, const Tracer& tracer, float width) {
    constexpr int kRays = 256;
    const Geometry& geometry = *tracer.level().geometry;
    const float step = width + 0.01f;
    vec3 color{0};
    vec3 finish{0};  // roughness, metallic and the number of hits
    for (int i = 0; i < kRays; ++i) {
        const Triangle& triangle = cap.triangles[size_t(i) * cap.triangles.size() / kRays];
        const mat3 axes = frameAround(triangle.normal());
        const vec3 aside = axes * vec3{spiralDirection(i, 0), 0} * step;
        const Hit hit =
            tracer.trace(triangle.centre() + axes[2] * step, normalize(aside - axes[2] * step), 0, 3 * step);
        if (hit.kind != Hit::Kind::Front) continue;
        const Material& material =
            geometry.scene->materials[geometry.primitiveOf(geometry.surfaceOf(hit.facet)).material];
        color += SideCodes::facetColor(geometry.facetColors[hit.facet]);
        // With a map, the factor is as a rule 1 and says nothing.
        finish += vec3{material.roughness, material.metallicRoughnessMap.texture < 0 ? material.metallic : 0, 1};
    }
    if (finish.z == 0) return;
    cap.color = color / finish.z;
    cap.roughness = finish.x / finish.z;
    cap.metallic = finish.y / finish.z;
}

Plug plugFor(const Finding::Occurrence& crack, const std::vector<const Meeting*>& meetings, const Tracer& tracer,
             const AirCells& air, const Owners& owners) {
    std::map<std::array<Owner, 2>, std::vector<const Meeting*>> byOwners;
    for (const Meeting* meeting : meetings) byOwners[meeting->between].push_back(meeting);
    Plug plug{crack.id};
    std::set<uint> capped;
    for (const auto& [between, own] : byOwners) {
        const CrackGraph graph{air, owners, own};
        for (const uint end : {1u, 0u}) {
            Plug::Cap cap;
            for (const auto& [link, facesEnd] : graph.cutAt(end)) {
                const std::span<const vec3> corners = air.polygonOf(air.links[link]);
                const vec3 normal = normalize(areaNormalOf(corners));
                if (!capped.insert(link).second || !std::isfinite(normal.x)) continue;
                Polygon polygon = overlapping(corners, normal);
                if (!facesEnd) std::ranges::reverse(polygon);
                for (size_t i = 2; i < polygon.size(); ++i)
                    if (const Triangle triangle{{polygon[0], polygon[i - 1], polygon[i]}}; triangle.area() > 0)
                        cap.triangles.push_back(triangle);
            }
            if (cap.triangles.empty()) continue;
            takeLookOfRim(cap, tracer, crack.width.value_or(0));
            plug.caps.push_back(std::move(cap));
        }
    }
    return plug;
}

/// Drops those that a door's leaf would meet in any pose, as in the slot of a sliding door.
void keepClearOfDoors(std::vector<Plug>& plugs, const Level& level) {
    std::vector<size_t> instances;
    for (const Leaves& leaves : level.leaves) std::ranges::copy(leaves.instances, std::back_inserter(instances));
    if (instances.empty()) return;
    for (const double time : keyTimesOf(*level.scene)) {
        const TriangleSet leaves{posedTriangles(*level.scene, instances, poseAt(*level.scene, time))};
        const auto isMet = [&](const Triangle& t) {
            return leaves.blocks(t[0], t[1]) || leaves.blocks(t[1], t[2]) || leaves.blocks(t[2], t[0]);
        };
        std::erase_if(plugs, [&](const Plug& plug) {
            return std::ranges::any_of(plug.caps,
                                       [&](const Plug::Cap& cap) { return std::ranges::any_of(cap.triangles, isMet); });
        });
    }
}

}  // namespace

std::vector<Finding::Occurrence> openCracksOf(const std::vector<Finding>& findings) {
    std::vector<Finding::Occurrence> cracks;
    for (const Finding& finding : findings)
        if (finding.kind == FindingKind::Crack && !finding.known.accepted)
            std::ranges::copy_if(finding.allPlaces(), std::back_inserter(cracks), &Finding::Occurrence::isError);
    return cracks;
}

std::vector<Finding> withOnlyCracks(std::vector<Finding> findings, std::span<const std::string> ids) {
    std::set<std::string> unknown{ids.begin(), ids.end()};
    const auto isChosen = [&](const std::string& id) {
        unknown.erase(id);
        return std::ranges::count(ids, id) > 0;
    };
    std::vector<Finding> kept;
    for (Finding& finding : findings) {
        const bool isOpenCrack = finding.kind == FindingKind::Crack && finding.isError && !finding.known.accepted;
        if (isOpenCrack && !isChosen(finding.id)) {
            std::erase_if(finding.places, [&](const Finding::Occurrence& place) { return !isChosen(place.id); });
            if (finding.places.empty()) continue;
        }
        kept.push_back(std::move(finding));
    }
    if (!unknown.empty())
        throw InputError{"'" + *unknown.begin() + "' is no open crack of this level; check it again for its IDs"};
    return kept;
}

std::vector<Plug> makePlugs(const Tracer& tracer, const std::vector<Finding>& findings, const Progress& progress) {
    const std::vector<Finding::Occurrence> cracks = openCracksOf(findings);
    if (cracks.empty()) return {};
    std::vector<Box> accepted;
    for (const Finding& finding : findings)
        for (const Finding::Occurrence& place : finding.known.accepted ? finding.allPlaces() : decltype(cracks){})
            accepted.push_back(place.bounds.grown(kLift));

    const Level& level = tracer.level();
    const AirMap& map = airMapOf(*level.geometry, progress);
    const Owners& owners = ownersOf(level, progress);
    const std::vector<Meeting> meetings = findMeetings(map, owners, *level.areas, *level.geometry);
    std::vector<uint> narrow;
    for (uint i = 0; i < meetings.size(); ++i) {
        const Meeting& meeting = meetings[i];
        const auto isAccepted = [&](const Box& box) { return box.contains(meeting.bounds.centre()); };
        if (!meeting.isOpening() && (!meeting.isGlass || meeting.isThroughHidden) &&
            std::ranges::none_of(accepted, isAccepted))
            narrow.push_back(i);
    }
    std::vector<std::vector<const Meeting*>> ofCracks(cracks.size());
    for (const std::vector<uint>& group : groupMeetings(meetings, narrow, kFringe)) {
        // Of the cracks that the group touches, each takes what is nearest to it.
        const auto away = [&](size_t crack, uint i) {
            const vec3 middle = meetings[i].bounds.centre();
            return distance(middle, clamp(middle, cracks[crack].bounds.min, cracks[crack].bounds.max));
        };
        std::vector<size_t> touched;
        for (size_t crack = 0; crack < cracks.size(); ++crack)
            if (std::ranges::any_of(group, [&](uint i) { return away(crack, i) < kGrowth; })) touched.push_back(crack);
        if (touched.empty()) continue;
        for (const uint i : group)
            ofCracks[std::ranges::min(touched, {}, [&](size_t crack) { return away(crack, i); })].push_back(
                &meetings[i]);
    }

    std::vector<Plug> plugs(cracks.size());
    parallelFor(plugs.size(), progress, "making plugs",
                [&](size_t i) { plugs[i] = plugFor(cracks[i], ofCracks[i], tracer, map.air, owners); });
    std::erase_if(plugs, [](const Plug& plug) { return plug.caps.empty(); });
    keepClearOfDoors(plugs, level);
    return plugs;
}

}  // namespace lt
