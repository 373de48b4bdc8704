#include "bake/parts/sheet_sides.h"

#include <algorithm>

namespace lt {
namespace {

/// What lies in the space of a node.
struct Contents {
    std::vector<SheetSide> sides;
    std::vector<PartSample> samples;

    Contents above(vec4 plane) const {
        constexpr float kMinArea = 1e-5f;  // of a cell's face
        Contents half;
        for (const SheetSide& side : sides) {
            Polygon piece = clipPolygon(side.polygon, plane);
            if (length(areaNormalOf(piece)) > kMinArea)
                half.sides.push_back({std::move(piece), side.plane, side.parts, side.sameAir});
        }
        if (half.sides.empty()) return half;
        half.samples.reserve(samples.size());
        std::ranges::copy_if(samples, std::back_inserter(half.samples),
                             [&](const PartSample& sample) { return heightAbove(plane, sample.point) > 0; });
        return half;
    }
};

class SheetFollower : public PlaneTrees {
public:
    SheetFollower(std::vector<PlaneTree::Node> tree, std::span<const vec4> planes)
        : PlaneTrees{std::move(tree)}, planes_{planes} {}

    /// Gives the link that takes the place of `link`.
    int follow(int link, const Contents& contents, int divisions) {
        constexpr int kMaxDivisions = 4;
        if (contents.sides.empty()) return link;
        if (link < 0 && divisions++ < kMaxDivisions) link = divide(uint(PlaneTree::leaf(link)), contents);
        if (link < 0) return link;
        const PlaneTree::Node node = nodes[link];
        const int above = follow(node.above, contents.above(node.plane), divisions);
        const int below = follow(node.below, contents.above(-node.plane), divisions);
        nodes[link] = {node.plane, above, below};
        return link;
    }

private:
    /// Gives the link to a tree for the space of a leaf, which is that leaf if it suits all its sides.
    int divide(uint parts, const Contents& contents) {
        constexpr float kInset = 0.02f;
        const auto suits = [&](const SheetSide& side) { return std::ranges::count(side.sameAir, parts) > 0; };
        if (std::ranges::all_of(contents.sides, suits)) return PlaneTree::leaf(int(parts));
        std::vector<PartSample> samples = contents.samples;
        std::vector<vec4> planes;
        for (const SheetSide& side : contents.sides) {
            planes.push_back(side.plane);
            for (const vec3 corner : side.polygon)
                samples.push_back({mix(corner, centreOf(side.polygon), kInset), suits(side) ? parts : side.parts});
        }
        planes.insert(planes.end(), planes_.begin(), planes_.end());
        const std::vector<PlaneTree::Node> tree = growPartTree(samples, planes);
        if (tree[0].above == tree[0].below) return tree[0].above;
        return append(tree)(0);
    }

    std::span<const vec4> planes_;
};

}  // namespace

std::vector<PlaneTree::Node> followSheets(std::vector<PlaneTree::Node> tree, std::span<const SheetSide> sides,
                                          std::span<const PartSample> samples, std::span<const vec4> planes) {
    SheetFollower follower{std::move(tree), planes};
    follower.follow(0, {{sides.begin(), sides.end()}, {samples.begin(), samples.end()}}, 0);
    return std::move(follower.nodes);
}

}  // namespace lt
