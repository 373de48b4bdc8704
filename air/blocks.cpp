#include "air/blocks.h"

#include <numeric>
#include <utility>

#include "base/parallel.h"
#include "level/bounds.h"
#include "scene/pieces.h"

namespace lt {
namespace {

/// The cost of cutting a block grows faster than the number of its splitters.
constexpr double kCostExponent = 1.3;
constexpr size_t kFewSplitters = 200;
/// With more, a block is halved even if only its halves' halves may gain by it.
constexpr size_t kManySplitters = 2000;
/// A fan of triangles is dense however closely one looks.
constexpr float kMinBlock = 0.03f;
/// Rooms are told apart by the clearance in the air's cells, so those must be smaller than a room. Among triangles
/// that are this many blocks long, such as a landscape's, they may be larger.
constexpr float kMaxBlock = 2;
constexpr float kBlocksATriangle = 8;
/// Of a normal. A cliff is ground too, unless it is sheer.
constexpr float kMinGroundRise = 0.05f;

/// A splitter along the blocks' axes.
struct Placed {
    std::array<vec3, 4> corners;
    vec3 normal;
    Box bounds;
    bool mayEnclose;  ///< ground alone makes no room
};

/// By separating axes. It may err towards yes.
bool overlaps(const Placed& splitter, const Box& box) {
    if (!splitter.bounds.overlaps(box)) return false;
    if (box.contains(splitter.corners[0])) return true;
    const vec3 centre = box.centre();
    const vec3 half = box.size() / 2.0f + 1e-3f;
    if (std::abs(dot(splitter.normal, splitter.corners[0] - centre)) > dot(abs(splitter.normal), half)) return false;
    for (int i = 0; i < 4; ++i) {
        const vec3 out = cross(splitter.corners[(i + 1) % 4] - splitter.corners[i], splitter.normal);
        if (dot(out, centre - splitter.corners[i]) > dot(abs(out), half)) return false;
    }
    return true;
}

/// Whether one of a block's splitters is in the `half` of it on that side of a division.
bool reaches(const Placed& splitter, const Box& half, int axis, float at, float side) {
    const vec2 range = (vec2{splitter.bounds.min[axis], splitter.bounds.max[axis]} - at) * side;
    return std::max(range.x, range.y) > 0 && (std::min(range.x, range.y) > 0 || overlaps(splitter, half));
}

bool isTooLarge(const Blocks::Block& block, std::span<const Placed> placed) {
    const float size = maxOf(block.box.size());
    return size > kMaxBlock && std::ranges::any_of(block.splitters, [&](uint i) {
               return placed[i].mayEnclose && kBlocksATriangle * size > maxOf(placed[i].bounds.size());
           });
}

/// The axis along which to halve a block, if any. Halving a pipe along its length would only double its splitters.
std::optional<int> axisToDivide(const Blocks::Block& block, std::span<const Placed> placed) {
    const vec3 size = block.box.size();
    if (isTooLarge(block, placed)) return largestAxis(size);
    if (block.splitters.size() <= kFewSplitters) return {};
    const auto costOf = [](size_t count) { return std::pow(double(count), kCostExponent); };
    std::optional<int> best;
    double least = costOf(block.splitters.size()) * (block.splitters.size() > kManySplitters ? 1.6 : 1);
    for (int axis = 0; axis < 3; ++axis) {
        if (size[axis] < kMinBlock + 1e-5f * maxOf(abs(block.box.max))) continue;
        Box upper = block.box;
        Box lower = block.box;
        const float at = upper.min[axis] = lower.max[axis] = block.box.centre()[axis];
        std::array<size_t, 2> counts{};
        for (const uint s : block.splitters) {
            counts[0] += size_t{reaches(placed[s], upper, axis, at, 1)};
            counts[1] += size_t{reaches(placed[s], lower, axis, at, -1)};
        }
        const double cost = (costOf(counts[0]) + costOf(counts[1])) * (1 - 1e-3 * size[axis] / maxOf(size));
        if (cost >= least) continue;
        least = cost;
        best = axis;
    }
    return best;
}

/// About the middle, but clear of the walls that face that way.
float divisionOf(const Blocks::Block& block, int axis, std::span<const Placed> placed) {
    const float size = block.box.size()[axis];
    const float margin = std::min(0.01f * size, 0.01f);
    float at = 0;
    for (const float fraction : {0.5f, 0.47f, 0.53f, 0.44f, 0.56f, 0.41f, 0.59f}) {
        at = block.box.min[axis] + fraction * size;
        const auto liesThere = [&](uint i) {
            const Box& bounds = placed[i].bounds;
            return bounds.min[axis] > at - margin && bounds.max[axis] < at + margin &&
                   std::abs(placed[i].normal[axis]) > 0.999f;
        };
        if (std::ranges::none_of(block.splitters, liesThere)) break;
    }
    return at;
}

/// A part of the tree, numbered from 0.
struct BlockTree : PlaneTrees {
    /// Gives the link to the block's tree.
    int grow(Blocks::Block block, const Blocks& whole, std::span<const Placed> placed) {
        constexpr size_t kWorthAThread = 4096;
        const int axis = axisToDivide(block, placed).value_or(-1);
        if (axis < 0) {
            blocks.push_back(std::move(block));
            return PlaneTree::leaf(int(blocks.size()) - 1);
        }
        const float at = divisionOf(block, axis, placed);
        const auto halfOf = [&](float side) {
            Blocks::Block half{block.box};
            if (side > 0) half.box.min[axis] = at;
            if (side < 0) half.box.max[axis] = at;
            half.splitters = parallelCollect<uint>(block.splitters.size(), 1 << 14, [&](size_t i, auto& own) {
                if (const uint s = block.splitters[i]; reaches(placed[s], half.box, axis, at, side)) own.push_back(s);
            });
            return half;
        };
        const size_t node = nodes.size();
        nodes.emplace_back();
        std::array<int, 2> links{};
        if (block.splitters.size() < kWorthAThread) {
            links = {grow(halfOf(1), whole, placed), grow(halfOf(-1), whole, placed)};
        } else {
            std::array<BlockTree, 2> halves;
            parallelFor(2, [&](size_t i) { links[i] = halves[i].grow(halfOf(i == 0 ? 1 : -1), whole, placed); });
            for (size_t i = 0; i < 2; ++i) links[i] = take(std::move(halves[i]), links[i]);
        }
        nodes[node] = {whole.planeAt(axis, at), links[0], links[1]};
        return int(node);
    }

    /// Gives the link that the other's `root` becomes.
    int take(BlockTree other, int root) {
        const Graft graft = append(other.nodes, int(blocks.size()));
        blocks.insert(blocks.end(), std::move_iterator{other.blocks.begin()}, std::move_iterator{other.blocks.end()});
        return graft(root);
    }

    std::vector<Blocks::Block> blocks;
};

}  // namespace

void Blocks::findFloors(int link, ivec3 floors) {
    if (link < 0) {
        blocks[-1 - link].floors = floors;
        return;
    }
    const PlaneTree::Node& node = tree.nodes[link];
    findFloors(node.below, floors);
    floors[largestAxis(vec3{node.plane} * axes)] = link;
    findFloors(node.above, floors);
}

Face Blocks::sectionOf(const Box& box, int axis, float at) const {
    const glm::dmat3 worldFromAxes = inverse(transpose(glm::dmat3{axes}));
    const int u = (axis + 1) % 3;
    const int v = (axis + 2) % 3;
    Face face;
    for (const int corner : {0, 1, 3, 2}) {
        dvec3 point{at};
        point[u] = corner & 1 ? box.max[u] : box.min[u];
        point[v] = corner & 2 ? box.max[v] : box.min[v];
        face.add(worldFromAxes * point);
    }
    return face;
}

Blocks::Blocks(const std::vector<Splitter>& splitters) {
    const std::vector<vec3> normals = parallelCollect<vec3>(splitters.size(), 1 << 14, [&](size_t i, auto& list) {
        const std::array<vec3, 4>& c = splitters[i].corners;
        if (splitters[i].kind != kFin) list.push_back(cross(c[1] - c[0], c[2] - c[0]));
    });
    if (!normals.empty()) axes = dominantFrame(normals, 2);
    if (determinant(axes) < 0) axes[2] = -axes[2];

    Table<Placed> placed(splitters.size());
    parallelFor(placed.size(), [&](size_t i) {
        placed[i].bounds = {};
        for (int c = 0; c < 4; ++c) placed[i].bounds.add(placed[i].corners[c] = splitters[i].corners[c] * axes);
        const std::array<vec3, 4>& c = splitters[i].corners;
        const vec3 normal{splitters[i].plane};
        const bool isReversed = splitters[i].kind == kFin && dot(cross(c[1] - c[0], c[2] - c[0]), normal) < 0;
        placed[i].mayEnclose = splitters[i].kind != kFin && normal.y < kMinGroundRise;
        placed[i].normal = (isReversed ? -normal : normal) * axes;
    });
    bounds = boundsOver(placed.size(), [&](size_t i) { return placed[i].bounds; });
    if (bounds.empty()) bounds.add(vec3{0});
    bounds = {bounds.min - vec3{2.371f, 2.413f, 2.437f}, bounds.max + 2.0f};

    Block whole{bounds, std::vector<uint>(splitters.size())};
    std::iota(whole.splitters.begin(), whole.splitters.end(), 0);
    BlockTree all;
    tree.root = all.grow(std::move(whole), *this, placed);
    tree.nodes = std::move(all.nodes);
    blocks = std::move(all.blocks);
    findFloors(tree.root, ivec3{-1});
}

}  // namespace lt
