// The edge of a lit ledge, such as the lip of a cove, has neither the light over the ledge nor that under it. It sees
// the hot spot on the ceiling, which the ledge hides from the wall a few centimetres lower. That wall faces the same
// way and reads the same cells, so the edge gets parts of its own, which only a thin slab of space before it reads.
//
// A cell with n parts of air gives the edge that stands in its part p the part n + p.
#include "bake/parts/edge_parts.h"

#include <map>

#include "base/parallel.h"

namespace lt {
namespace {

/// A point of an edge, and the planes that bound its slab, which face outward. All are in cells.
struct EdgePoint {
    vec3 position;
    std::array<vec4, 4> slab;
};

/// Looks from points of one of the screens for the edge that it carries on.
void findEdgePoints(const Lattice& lattice, const Tracer& tracer, size_t screen, std::vector<EdgePoint>& points) {
    constexpr int kStarts = 32;
    constexpr float kReach = 0.3f;  // in cells; the starts are nearer to each other than this
    /// In metres. A picture reads the cells a little before a surface, and a curved edge falls away behind its plane.
    constexpr float kBefore = 0.02f;
    constexpr float kBehind = 0.01f;
    const GridFrame& frame = lattice.frame;
    const Triangle tile = triangleOf(lattice.screens().facets[screen]);
    const vec3 away = normalize(lattice.screens().throughLedge[screen]);
    const float height = length(lattice.screens().throughLedge[screen]) - kLift;
    const auto planeAt = [&](vec3 point, vec3 normal) {
        return vec4{normal * frame.axes, -dot(normal * frame.axes, frame.toCells(point))};
    };
    for (int i = 0; i < kStarts && height > 2 * kLift; ++i) {
        const vec3 start = tile.at(spreadWeights(i, kStarts)) + away * (height / 2);
        for (const vec3 direction : {frame.axes[0], -frame.axes[0], frame.axes[2], -frame.axes[2]}) {
            const Hit edge = tracer.trace(start, direction, 0, kReach * frame.cellSize);
            if (edge.kind != Hit::Kind::Front) continue;
            // A wall goes on past the ledge's far side, and the trough behind a lip has the ledge for its floor.
            const vec3 before = edge.point + edge.normal * kLift;
            const vec3 past = away * (height / 2 + kLift);
            if (tracer.isBlocked(before, away, length(past)) || tracer.isBlocked(before + past, -edge.normal, kBefore))
                continue;
            const std::array slab{planeAt(edge.point + edge.normal * kBefore, edge.normal),
                                  planeAt(edge.point - edge.normal * kBehind, -edge.normal),
                                  planeAt(edge.point + away * (height / 2), away),
                                  planeAt(edge.point - away * (height / 2), -away)};
            // The edge may reach into the cells over and under those round its middle.
            for (const float along : {-0.48f, 0.0f, 0.48f})
                points.push_back({frame.toCells(before + away * (along * height)), slab});
        }
    }
}

class EdgeSplitter {
public:
    EdgeSplitter(const Lattice& lattice, std::vector<BrickParts> bricks) : lattice_{lattice} {
        for (BrickParts& parts : bricks) bricks_[parts.brick] = std::move(parts);
    }

    void add(const EdgePoint& point) {
        const ivec3 first{floor(point.position)};
        if (any(lessThan(first, ivec3{0})) || any(greaterThanEqual(first >> 2, lattice_.bricks))) return;
        BrickParts& brick = brickOf(first);
        const uint64_t bit = bitInBrick(first);
        const auto rank = std::popcount(brick.withTrees & (bit - 1));
        const bool hasTree = (brick.withTrees & bit) != 0;
        const auto parts = uint(hasTree ? PlaneTrees{brick.trees[rank]}.numberAt(0, point.position - vec3{first}) : 0);
        const std::optional<uint> edgeParts = splitOff(first, parts);
        if (!edgeParts) return;
        if (!hasTree) brick.trees.emplace(brick.trees.begin() + rank);
        brick.withTrees |= bit;

        // The slab's planes come between the leaf and the nodes that led to it, so they reach through no wall.
        std::vector<PlaneTree::Node>& tree = brick.trees[rank];
        const int leaf = PlaneTree::leaf(int(parts));
        for (PlaneTree::Node& node : tree)
            for (int* link : {&node.above, &node.below})
                if (*link == leaf) *link = int(tree.size());
        for (const vec4 plane : point.slab)
            tree.push_back({vec4{vec3{plane}, heightAbove(plane, vec3{first})}, leaf, int(tree.size()) + 1});
        tree.back().below = PlaneTree::leaf(int(*edgeParts));
    }

    std::vector<BrickParts> take() {
        std::vector<BrickParts> bricks;
        for (auto& [index, parts] : bricks_)
            if (parts.withTrees != 0 || !parts.copies.empty()) bricks.push_back(std::move(parts));
        return bricks;
    }

private:
    BrickParts& brickOf(ivec3 cell) {
        const ivec3 at = cell >> 2;
        const auto index = uint((at.z * lattice_.bricks.y + at.y) * lattice_.bricks.x + at.x);
        return bricks_.try_emplace(index, BrickParts{index}).first->second;
    }

    /// Adds the edge's parts to the eight cells from `first`, and gives them. Nothing if `parts` are an edge's already,
    /// or if a cell can have no more.
    std::optional<uint> splitOff(ivec3 first, uint parts) {
        std::vector<std::pair<ivec3, uint>> added;
        for (int corner = 0; corner < 8; ++corner) {
            const ivec3 cell = first + lsaoCornerOffset(corner);
            const uint index = lattice_.indexOf(cell);
            const uint part = parts >> 3 * corner & 7;
            if (index == kLsaoNoCell || part == kLsaoNoPart) continue;
            uint& count = airParts_[index];
            if (count == 0) count = countAirParts(lattice_, cell);
            if (part >= count || count + part >= kLsaoMaxParts) return {};
            added.emplace_back(cell, count + part);
            parts += count << 3 * corner;
        }
        for (const auto& [cell, part] : added) {
            std::vector<uint64_t>& copies = brickOf(cell).copies;
            copies.resize(std::max<size_t>(copies.size(), part));
            for (uint copy = 0; copy < part; ++copy) copies[copy] |= bitInBrick(cell);
        }
        return added.empty() ? std::nullopt : std::optional{parts};
    }

    const Lattice& lattice_;
    std::map<uint, BrickParts> bricks_;
    std::map<uint, uint> airParts_;  ///< by cell
};

}  // namespace

void addEdgeParts(const Lattice& lattice, const Tracer& tracer, std::vector<BrickParts>& bricks) {
    const auto points = parallelCollect<EdgePoint>(
        lattice.screens().facets.size(), 16, [&](size_t i, auto& list) { findEdgePoints(lattice, tracer, i, list); });
    if (points.empty()) return;
    EdgeSplitter splitter{lattice, std::move(bricks)};
    for (const EdgePoint& point : points) splitter.add(point);
    bricks = splitter.take();
}

void describeEdgeParts(const Lattice& lattice, const NewSites& sites) {
    constexpr uint kOwnShift = 3 * 4;  // the middle of the middle word of CellSite::neighbours
    const CellSampler cells{sites.layout, {}};
    const LsaoGrid& grid = sites.grid;
    parallelFor(lattice.screens().facets.empty() ? 0 : lattice.masks.size(), [&](size_t brick) {
        lattice.forEachCell(brick, sites.masks[brick], [&](ivec3 cell) {
            if (cells.findPart(grid, cell, 1) == kLsaoNoCell) return;
            const uint count = countAirParts(lattice, cell);
            for (uint part = count; cells.findPart(grid, cell, part) != kLsaoNoCell; ++part) {
                CellSite& site = sites.all[cells.findPart(grid, cell, part)];
                site.neighbours = sites.all[cells.findPart(grid, cell, part - count)].neighbours;
                site.neighbours[1] += count << kOwnShift;
                site.ownAir = kOneArea;
            }
        });
    });
}

}  // namespace lt
