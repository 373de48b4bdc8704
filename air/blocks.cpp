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

bool isTooLarge(const Blocks::Block& block, const std::vector<Placed>& placed) {
    const float size = maxOf(block.box.size());
    return size > kMaxBlock && std::ranges::any_of(block.splitters, [&](uint i) {
               return placed[i].mayEnclose && kBlocksATriangle * size > maxOf(placed[i].bounds.size());
           });
}

/// The axis along which to halve a block, if any. Halving a pipe along its length would only double its splitters.
std::optional<int> axisToDivide(const Blocks::Block& block, const std::vector<Placed>& placed) {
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
float divisionOf(const Blocks::Block& block, int axis, const std::vector<Placed>& placed) {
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

}  // namespace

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
    std::vector<vec3> normals;
    for (const Splitter& s : splitters)
        if (s.kind != kFin) normals.push_back(cross(s.corners[1] - s.corners[0], s.corners[2] - s.corners[0]));
    if (!normals.empty()) axes = dominantFrame(normals, 2);
    if (determinant(axes) < 0) axes[2] = -axes[2];

    std::vector<Placed> placed;
    resizeInParallel(placed, splitters.size());
    parallelFor(placed.size(), [&](size_t i) {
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

    // One generation of the tree at a time. `parent` is twice its node, and 1 more for the lower half.
    struct Open {
        Block block;
        int parent = -1;
    };
    std::vector<Open> generation(1);
    generation[0].block = {bounds, std::vector<uint>(splitters.size())};
    std::iota(generation[0].block.splitters.begin(), generation[0].block.splitters.end(), 0);
    while (!generation.empty()) {
        std::vector<std::optional<Division>> divided(generation.size());
        std::vector<Open> halves(2 * generation.size());
        parallelFor(generation.size(), [&](size_t i) {
            Block& block = generation[i].block;
            const int axis = axisToDivide(block, placed).value_or(-1);
            if (axis < 0) return;
            const float at = divisionOf(block, axis, placed);
            divided[i] = {block.box, axis, at};
            Block& upper = halves[2 * i].block = {block.box};
            Block& lower = halves[2 * i + 1].block = {block.box};
            upper.box.min[axis] = lower.box.max[axis] = at;
            const std::vector<uint> all = std::exchange(block.splitters, {});
            const auto thoseIn = [&](const Box& half, float side) {
                return parallelCollect<uint>(all.size(), 1 << 14, [&](size_t s, std::vector<uint>& own) {
                    if (reaches(placed[all[s]], half, axis, at, side)) own.push_back(all[s]);
                });
            };
            upper.splitters = thoseIn(upper.box, 1);
            lower.splitters = thoseIn(lower.box, -1);
        });
        std::vector<Open> next;
        for (size_t i = 0; i < generation.size(); ++i) {
            const std::optional<Division>& division = divided[i];
            const int link = division ? int(tree.nodes.size()) : PlaneTree::leaf(int(blocks.size()));
            if (const int parent = generation[i].parent; parent < 0)
                tree.root = link;
            else if (parent % 2 == 0)
                tree.nodes[parent / 2].above = link;
            else
                tree.nodes[parent / 2].below = link;
            if (!division) {
                blocks.push_back(std::move(generation[i].block));
                continue;
            }
            tree.nodes.push_back({planeAt(division->axis, division->at), 0, 0});
            divisions.push_back(*division);
            for (int half = 0; half < 2; ++half)
                next.push_back({std::move(halves[2 * i + half].block), 2 * link + half});
        }
        generation = std::move(next);
    }
}

}  // namespace lt
