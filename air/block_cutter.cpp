// Cuts space into convex cells and finds where they meet, as Quake's compilers do, but block by block (after Diazzi and
// Attene, 2021). A slit of any shape is then a chain of cells like any other air.
//
//   1. A k-d tree gives blocks that hold few splitters each.
//   2. Each block is cut along its splitters' planes, the largest first.
//   3. The section that each plane makes is pushed down both halves of the tree, which gives the polygon that each two
//      cells share. What no wall covers of it is a link.
//   4. Rounding could leave a sliver of a cell that reaches through a wall. So a link stays only if rays from both
//      cells' centres get to it.
#include "air/block_cutter.h"

namespace lt {
namespace {

/// A splitter that is this near to a plane lies in it.
constexpr double kCoplanar = kMinGapWidth / 3;
/// The cosine from which it is also turned as that plane is. A sliver of a wall that only touches the plane covers none
/// of it.
constexpr float kParallel = 0.99f;
constexpr double kRounding = 1e-6;
/// Of a cell's boundary. Less of a solid's back may show to the air, by rounding.
constexpr double kMinSolidFraction = 0.02;

/// Calls `visit(link, piece)` for the leaves on one side of a face, or for the nodes from `end` on that lead to them.
/// `facing` points to that side.
void pushDown(const PlaneTrees& trees, int link, int end, const Face& face, const dvec3& facing, const auto& visit) {
    Face above;
    Face below;
    while (link >= 0 && link < end) {
        const PlaneTrees::Node& node = trees.nodes[link];
        const dvec4 plane{node.plane};
        const Face::Side side = face.split(plane, kRounding, above, below);
        if (side == Face::Side::Both) {
            pushDown(trees, node.above, end, above, facing, visit);
            pushDown(trees, node.below, end, below, facing, visit);
            return;
        }
        const bool isAbove = side == Face::Side::On ? dot(dvec3{plane}, facing) > 0 : side == Face::Side::Above;
        link = isAbove ? node.above : node.below;
    }
    visit(link, face);
}

/// Calls `visit(cell, piece)` for the cells on one side of a face.
void forEachCell(const PlaneTrees& trees, int root, const Face& face, const dvec3& facing, const auto& visit) {
    pushDown(trees, root, int(trees.nodes.size()), face, facing,
             [&](int leaf, const Face& piece) { visit(uint(-1 - leaf), piece); });
}

/// Calls `visit(lower cell, upper cell, piece)` for a section in the plane of a node.
void forEachPair(const PlaneTrees& trees, const PlaneTrees::Node& node, const Face& section, const auto& visit) {
    const dvec3 up{node.plane};
    forEachCell(trees, node.above, section, up, [&](uint upper, const Face& face) {
        forEachCell(trees, node.below, face, -up, [&](uint lower, const Face& piece) { visit(lower, upper, piece); });
    });
}

/// Step 4.
void addLink(const Walls& walls, std::span<const AirCell> cells, std::array<uint, 2> pair, const Face& face,
             bool isGlass, CutBatch& batch) {
    const AirCell& lower = cells[pair[0]];
    const AirCell& upper = cells[pair[1]];
    if (lower.isSolid != upper.isSolid && !isGlass)
        batch.besideSolid.emplace_back(pair[lower.isSolid ? 1 : 0], face.area());
    if (lower.isSolid || upper.isSolid || face.width() < kCoplanar / 4) return;
    const vec3 point{face.centre()};
    float clearance = 0;
    float leeway = 0;
    if (!isGlass) {
        const vec2 away{distance(point, lower.centre), distance(point, upper.centre)};
        const float most = std::min({lower.leeway + away.x, upper.leeway + away.y, kMaxClearance});
        leeway = walls.structure.distanceFrom(point, most, batch.lastWall);
        clearance = walls.props.distanceFrom(point, leeway, batch.lastProp);
        const auto isCutOff = [&](const AirCell& cell, float length) {
            return length > 0.9f * (clearance + cell.clearance) &&
                   walls.caster().isBlocked(point, (cell.centre - point) / length, length);
        };
        if (clearance < kMinGapWidth / 2 || isCutOff(lower, away.x) || isCutOff(upper, away.y)) return;
    }
    batch.links.push_back(
        {pair, point, clearance, leeway, float(face.area()), uint(batch.corners.size()), uint(face.corners().size())});
    for (const dvec3& corner : face.corners()) batch.corners.emplace_back(corner);
}

/// Steps 2 and 3, within one block at a time.
class BlockCutter {
public:
    BlockCutter(const Walls& walls, const std::vector<Splitter>& splitters, const Blocks& blocks, CutBatch& batch)
        : walls_{walls}, splitters_{splitters}, blocks_{blocks}, batch_{batch} {}

    void cut(const Blocks::Block& block) {
        firstCell_ = uint(batch_.cells.size());
        sums_.clear();
        openings_.clear();
        bounds_.clear();
        for (int axis = 0; axis < 3; ++axis) {
            bounds_.emplace_back(blocks_.planeAt(axis, block.box.min[axis]));
            bounds_.emplace_back(-blocks_.planeAt(axis, block.box.max[axis]));
        }
        middle_ = blocks_.axes * block.box.centre();
        radius_ = length(block.box.size());
        fragments_.clear();
        for (const uint index : block.splitters) {
            Face face{splitters_[index].polygon()};
            if (std::ranges::all_of(bounds_, [&](const dvec4& plane) { return face.clip(plane, kCoplanar); }))
                addFragment(face, index);
        }
        const int root = batch_.roots.emplace_back(grow(0));

        for (int side = 0; side < 6; ++side) {
            const int axis = side / 2;
            const float at = side % 2 == 0 ? block.box.min[axis] : block.box.max[axis];
            const bool isEdge = at == blocks_.bounds.min[axis] || at == blocks_.bounds.max[axis];
            const dvec3 inward{bounds_[side]};
            forEachCell(batch_.trees, root, blocks_.sectionOf(block.box, axis, at), inward,
                        [&](uint cell, const Face& face) {
                            addBoundary(cell, face.area(), face.centre(), -inward);
                            batch_.cells[cell].isAtEdge |= isEdge;
                        });
        }
        for (size_t i = 0; i < sums_.size(); ++i) finish(batch_.cells[firstCell_ + i], sums_[i]);
        for (const Opening& opening : openings_)
            addLink(walls_, batch_.cells, opening.cells, opening.face, opening.isGlass, batch_);
    }

private:
    struct Fragment {
        Face face;
        uint splitter;
        double weight;
    };
    struct Sums {
        dvec3 moment{0};
        double area = 0;
        double volume = 0;
        double solidBacks = 0;
    };
    struct Opening {
        std::array<uint, 2> cells;
        Face face;
        bool isGlass;
    };

    void addFragment(const Face& face, uint splitter) {
        constexpr double kFinWeight = 1e-3;  // a wall's own plane often makes a fin needless
        fragments_.push_back({face, splitter, face.area() * (splitters_[splitter].kind == kFin ? kFinWeight : 1)});
    }

    /// Cuts the region within `bounds_`, which holds the fragments from `first` on, and takes those away.
    int grow(size_t first) {
        if (first == fragments_.size()) {
            sums_.emplace_back();
            batch_.cells.emplace_back();
            return PlaneTree::leaf(int(batch_.cells.size()) - 1);
        }
        const size_t end = fragments_.size();
        const uint chosen =
            std::ranges::max_element(std::span{fragments_}.subspan(first), {}, &Fragment::weight)->splitter;
        const vec4 plane = splitters_[chosen].plane;
        const auto node = int(batch_.trees.nodes.size());
        batch_.trees.nodes.push_back({plane, 0, 0});

        std::vector<uint> inPlane;
        std::array<int, 2> halves{};
        for (int half = 0; half < 2; ++half) {
            const dvec4 own{half == 0 ? plane : -plane};
            for (size_t i = first; i < end; ++i) {
                Face above;
                Face below;
                const uint splitter = fragments_[i].splitter;
                const Face::Side side =
                    splitter == chosen ? Face::Side::On : fragments_[i].face.split(own, kCoplanar, above, below);
                if (side == Face::Side::Both) addFragment(above, splitter);
                if (side == Face::Side::Above) fragments_.push_back(Fragment{fragments_[i]});
                if (side == Face::Side::On && half == 0 && splitters_[splitter].kind != kFin &&
                    std::abs(dot(vec3{plane}, vec3{splitters_[splitter].plane})) > kParallel)
                    inPlane.push_back(splitter);
            }
            bounds_.push_back(own);
            halves[half] = grow(end);
            bounds_.pop_back();
        }
        fragments_.resize(first);
        batch_.trees.nodes[node] = {plane, halves[0], halves[1]};
        std::ranges::stable_partition(inPlane, [&](uint wall) { return splitters_[wall].kind != kPane; });
        forEachPair(batch_.trees, batch_.trees.nodes[node], sectionIn(plane),
                    [&](uint lower, uint upper, const Face& face) { cover({lower, upper}, face, plane, inPlane); });
        return node;
    }

    Face sectionIn(vec4 plane) const {
        const dvec3 normal{plane};
        const dvec3 centre = middle_ - normal * ((dot(normal, middle_) + plane.w) / dot(normal, normal));
        const dvec3 u = normalize(cross(normal, dvec3{mat3{1}[smallestAxis(abs(vec3{plane}))]})) * radius_;
        const dvec3 v = cross(normal, u);
        Face face;
        for (const dvec3 corner : {u, v, -u, -v}) face.add(centre + corner);
        for (const dvec4& bound : bounds_)
            if (!face.clip(bound, kRounding)) break;
        return face;
    }

    /// Calls `outside` with the pieces of a face that a wall leaves, and gives the piece that it covers.
    static Face subtract(const Face& face, const Splitter& wall, const auto& outside) {
        std::array<dvec4, 3> edges;
        for (int i = 0; i < 3; ++i) {
            const dvec3 from{wall.corners[i]};
            const dvec3 inward = normalize(cross(dvec3{wall.plane}, dvec3{wall.corners[(i + 1) % 3]} - from));
            edges[i] = {inward, -dot(inward, from)};
        }
        Face inside = face;
        Face above;
        Face below;
        if (!std::ranges::all_of(edges, [&](const dvec4& edge) { return inside.clip(edge, kRounding); })) {
            outside(face);
            return {};
        }
        inside = face;
        for (const dvec4& edge : edges) {
            if (inside.split(edge, kRounding, above, below) != Face::Side::Both) continue;
            outside(below);
            inside = above;
        }
        return inside;
    }

    /// Shares out the polygon between two cells into walls, glass and open air.
    void cover(std::array<uint, 2> pair, const Face& face, vec4 plane, const std::vector<uint>& inPlane) {
        const double area = face.area();
        if (face.empty() || !(area > 0)) return;
        const dvec3 up{plane};
        const dvec3 centre = face.centre();
        addBoundary(pair[0], area, centre, up);
        addBoundary(pair[1], area, centre, -up);

        std::array<double, 2> fronts{};
        std::array<double, 2> solidBacks{};
        std::array<double, 2> reverses{};
        double covered = 0;
        open_.assign(1, face);
        for (const uint index : inPlane) {
            const Splitter& wall = splitters_[index];
            const double overlap = subtract(face, wall, [](const Face&) {}).area();
            if (overlap == 0) continue;
            const size_t front = dot(dvec3{wall.plane}, up) > 0 ? 1 : 0;
            fronts[front] += overlap;
            if (wall.kind == kSheet || wall.kind == kPane) fronts[1 - front] += overlap;
            if (wall.kind == kSheet) reverses[1 - front] += overlap;
            if (wall.kind == kSolid) solidBacks[1 - front] += overlap;
            left_.clear();
            for (const Face& piece : open_) {
                const Face inside = subtract(piece, wall, [&](const Face& rest) { left_.push_back(rest); });
                covered += inside.area();
                if (wall.kind == kPane && !inside.empty()) openings_.push_back({pair, inside, true});
            }
            open_.swap(left_);
        }
        for (const Face& piece : open_) openings_.push_back({pair, piece, false});
        // A front hides a back in the same plane: two faces back to back are a sheet.
        for (size_t side = 0; side < 2; ++side) {
            AirCell& cell = batch_.cells[pair[side]];
            const double backs = std::max(covered - fronts[side], 0.0);
            cell.fronts += float(covered - backs);
            cell.backs += float(backs);
            cell.reverses += float(std::clamp(2 * reverses[side] - fronts[side], 0.0, covered - backs));
            cell.backNormal += vec3{up * (side == 0 ? -backs : backs)};
            sums_[pair[side] - firstCell_].solidBacks += std::min(backs, solidBacks[side]);
        }
    }

    void addBoundary(uint cell, double area, const dvec3& centre, const dvec3& outward) {
        Sums& sums = sums_[cell - firstCell_];
        sums.moment += (centre - middle_) * area;
        sums.area += area;
        sums.volume += dot(outward, centre - middle_) * area / 3;
    }

    void finish(AirCell& cell, const Sums& sums) const {
        cell.centre = middle_ + sums.moment / std::max(sums.area, 1e-300);
        cell.volume = float(std::max(sums.volume, 0.0));
        cell.isSolid = !(sums.solidBacks < kMinSolidFraction * sums.area);
        if (cell.isSolid) return;
        cell.leeway = walls_.structure.distanceFrom(cell.centre, kMaxClearance, batch_.lastWall);
        cell.clearance = walls_.props.distanceFrom(cell.centre, cell.leeway, batch_.lastProp);
    }

    const Walls& walls_;
    const std::vector<Splitter>& splitters_;
    const Blocks& blocks_;
    CutBatch& batch_;
    uint firstCell_ = 0;
    dvec3 middle_{0};
    double radius_ = 0;
    std::vector<dvec4> bounds_;  ///< of the region that is being cut, facing inward
    std::vector<Fragment> fragments_;
    std::vector<Sums> sums_;  ///< for the block's cells
    std::vector<Opening> openings_;
    std::vector<Face> open_, left_;
};

}  // namespace

CutBatch cutBlocks(const Walls& walls, const std::vector<Splitter>& splitters, const Blocks& blocks,
                   std::span<const Blocks::Block> some) {
    CutBatch batch;
    BlockCutter cutter{walls, splitters, blocks, batch};
    for (const Blocks::Block& block : some) cutter.cut(block);
    batch.trees.nodes.shrink_to_fit();
    batch.cells.shrink_to_fit();
    batch.links.shrink_to_fit();
    batch.corners.shrink_to_fit();
    return batch;
}

void linkToLowerBlocks(const Walls& walls, const AirCells& air, const Blocks& blocks, int divisions,
                       const Blocks::Block& block, int root, CutBatch& batch) {
    const auto add = [&](uint lower, uint upper, const Face& face) {
        addLink(walls, air.cells, {lower, upper}, face, false, batch);
    };
    for (int axis = 0; axis < 3; ++axis) {
        if (block.floors[axis] < 0) continue;
        const PlaneTrees::Node& floor = air.tree.nodes[block.floors[axis]];
        pushDown(air.tree, floor.below, divisions, blocks.sectionOf(block.box, axis, block.box.min[axis]),
                 -dvec3{floor.plane}, [&](int lower, const Face& shared) {
                     forEachPair(air.tree, {floor.plane, root, lower}, shared, add);
                 });
    }
}

}  // namespace lt
