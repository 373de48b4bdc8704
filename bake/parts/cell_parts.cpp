// Makes cells stop at walls. The article gives each room its own cells, and this carries that on below the room.
//
//   1. A cell whose air falls into parts that do not meet in it is stored once for each.
//   2. From its parts, the air round the cell is flooded as far as the cell is read. Each point there reads the part
//      that comes to it first. One that none comes to soon does not read the cell at all.
//   3. Between each eight cells where that makes a difference, a small tree of planes tells a point its eight parts.
//
// The generators give each sample to the part that the same tree names, so a part holds no air but its own.
#include "bake/parts/cell_parts.h"

#include "bake/parts/part_tree.h"
#include "base/parallel.h"
#include "geometry/polygon.h"

namespace lt {
namespace {

/// A wall's two sides are sampled this far before it.
constexpr float kOffWall = 0.0004f;
/// In cells. Corners are sampled this far beyond the space that a tree is for.
constexpr float kMargin = 0.01f;

/// The air that reads each of a cell's parts, in the block round its centre. It is empty if all reads its only one.
using Readers = std::vector<PointSet>;

ivec3 offsetOfCorner(int corner) {
    return {corner & 1, corner >> 1 & 1, corner >> 2};
}

/// The bodies of the area's air within `bounds`, the largest first.
std::vector<PointSet> bodiesIn(const Lattice::Block& block, const PointSet& bounds) {
    constexpr int kMinPoints = 3;  // fewer would get too few samples, and the cells round them do better
    std::vector<PointSet> bodies;
    for (PointSet left = block.own & bounds; !left.empty(); left = left - bodies.back())
        bodies.push_back(block.flooded(left.first(), bounds));
    std::ranges::stable_sort(bodies, std::greater{}, &PointSet::count);
    while (bodies.size() > kLsaoMaxParts || (bodies.size() > 1 && bodies.back().count() < kMinPoints))
        bodies.pop_back();
    return bodies;
}

/// Steps 1 and 2.
Readers readersOf(const Lattice& lattice, ivec3 cell) {
    constexpr int kMaxSteps = 10;  // from a cell to the far corner of where it is read takes up to 15
    static const PointSet kCell = PointSet::cube(2, 5);
    const Lattice::Block block = lattice.blockAt(cell * Lattice::kPoints - 2);
    Readers readers = bodiesIn(block, kCell);
    // A cell with no air takes its light from the cells round it, once for each side.
    if (readers.empty()) readers = bodiesIn(block, block.air);
    PointSet reached;
    for (const PointSet& part : readers) reached = reached | part;
    for (int step = 0; step < kMaxSteps + 5 * int(readers.size() == 1); ++step) {
        const PointSet before = reached;
        for (PointSet& part : readers) {
            part = part | (block.grown(part) - reached);
            reached = reached | part;
        }
        if (reached == before) break;
    }
    if (readers.size() <= 1 && (block.reading - reached).empty()) readers.clear();
    return readers;
}

/// Step 3, for the space between a cell and the seven after it.
class PartSampler {
public:
    PartSampler(const Lattice& lattice, const std::vector<Readers>& readers, ivec3 first, bool isByLedge)
        : lattice_{lattice}, first_{first}, block_{lattice.blockAt(first * Lattice::kPoints)} {
        static const PointSet kBetween = PointSet::cube(2, 5);
        static const PointSet kWithRim = PointSet::cube(1, 6);
        for (int corner = 0; corner < 8; ++corner) {
            const uint index = lattice.indexOf(first + offsetOfCorner(corner));
            if (index != kLsaoNoCell) addCorner(corner, readers[index]);
        }
        // A wall may cut off a sliver that has no point. The air just beyond stands for that, unless it only goes on
        // from the points within. Under a ledge it does so round the edge, and is still needed to see the underside.
        const PointSet within = block_.air & kBetween;
        points_ = block_.air & kWithRim;
        if (!isByLedge) points_ = within | (points_ - block_.flooded(within, kWithRim));
        PointSet unread;
        points_.forEach([&](ivec3 p) {
            if (partsAt(p) == unreached_ || !block_.reading.has(p)) unread.add(p);
        });
        points_ = points_ - unread;
    }

    /// Empty if every point reads all the first parts.
    std::vector<PlaneTree::Node> tree() const {
        std::vector<PartSample> samples;
        points_.forEach([&](ivec3 p) { samples.push_back({Lattice::positionOf(p), partsAt(p)}); });
        if (std::ranges::all_of(samples, [](const PartSample& sample) { return sample.parts == 0; })) return {};
        if (std::ranges::count(samples, samples[0].parts, &PartSample::parts) == std::ssize(samples))
            return growPartTree(samples, {});

        // What a point sees of the walls round it reads as it does.
        const GridFrame& frame = lattice_.frame;
        std::vector<SeenSide> sides;
        const auto look = [&](ivec3 p, vec3 steps) {
            const Hit wall = lattice_.wallAlong(first_ * Lattice::kPoints + p, steps);
            if (wall.kind == Hit::Kind::Sky) return;
            const vec3 at = frame.toCells(wall.point) - vec3{first_};
            const vec3 normal = wall.normal * frame.axes;
            samples.push_back({at + normal * (kOffWall / frame.cellSize), partsAt(p)});
            const auto known = std::ranges::find_if(sides, [&](const SeenSide& side) {
                return side.facet == wall.facet && dot(vec3{side.plane}, normal) > 0;
            });
            (known != sides.end() ? *known : sides.emplace_back(wall.facet, vec4{normal, -dot(normal, at)}))
                .seers.add(p);
        };
        points_.forEach([&](ivec3 p) {
            for (int side = 0; side < 6; ++side) {
                const int axis = side / 2;
                ivec3 lower = p;
                lower[axis] -= side % 2;
                if (block_.open[axis].has(lower)) continue;
                const vec3 step = mat3{1}[axis] * (side % 2 == 0 ? 1.0f : -1.0f);
                look(p, step);
                // Aslant, for the sides of kerbs and grooves that lie between the points.
                const vec3 aside = mat3{1}[(axis + 1 + (p.x + p.y + p.z) % 2) % 3];
                for (const float sign : {-1.0f, 1.0f}) look(p, 0.8f * step + sign * aside);
            }
        });
        // A plane between those samples could still cut off a facet's corner.
        for (const SeenSide& side : sides) addCornersOf(side, samples);
        return growPartTree(samples, planesOf(std::move(sides)));
    }

private:
    /// One side of a facet, in cells from the first.
    struct SeenSide {
        FacetId facet;
        vec4 plane;
        PointSet seers{};
    };

    /// Those of the walls that most points see, and those half way between the points.
    std::vector<vec4> planesOf(std::vector<SeenSide> sides) const {
        constexpr size_t kMaxWalls = 96;
        constexpr float kBeyond = 0.001f;  // so that a point that is level with a cell's centre is within
        const float same = kOffWall / 4 / lattice_.frame.cellSize;
        std::ranges::stable_sort(sides, std::greater{}, [](const SeenSide& side) { return side.seers.count(); });
        std::vector<vec4> planes;
        for (size_t i = 0; i < sides.size() && planes.size() < kMaxWalls; ++i)
            if (std::ranges::none_of(planes, [&](vec4 plane) { return distance(plane, sides[i].plane) < same; }))
                planes.push_back(sides[i].plane);
        for (int axis = 0; axis < 3; ++axis)
            for (int step = 0; step <= Lattice::kPoints; ++step)
                planes.emplace_back(mat3{1}[axis], -glm::mix(-kBeyond, 1 + kBeyond, float(step) / Lattice::kPoints));
        return planes;
    }

    /// Each corner of what lies between the eight cells reads as the nearest of the points that see the facet.
    void addCornersOf(const SeenSide& side, std::vector<PartSample>& samples) const {
        constexpr float kInset = 0.01f;
        const GridFrame& frame = lattice_.frame;
        const Triangle facet = lattice_.triangleAt(side.facet);
        if (facet.edgeLength(facet.longestEdge()) < frame.cellSize / Lattice::kPoints) return;
        Polygon polygon;
        for (const vec3 corner : facet.corners) polygon.push_back(frame.toCells(corner) - vec3{first_});
        for (int axis = 0; axis < 3; ++axis)
            polygon = clipPolygon(clipPolygon(polygon, {mat3{1}[axis], kMargin}), {-mat3{1}[axis], 1 + kMargin});
        for (const vec3 corner : polygon) {
            const vec3 at = mix(corner, centreOf(polygon), kInset) + vec3{side.plane} * (kOffWall / frame.cellSize);
            ivec3 nearest{0};
            float least = kInfinity;
            side.seers.forEach([&](ivec3 p) {
                if (const float away = distance(Lattice::positionOf(p), at); away < least)
                    std::tie(least, nearest) = std::pair{away, p};
            });
            if (lattice_.isClear(vec3{first_} + Lattice::positionOf(nearest), vec3{first_} + at))
                samples.push_back({at, partsAt(nearest)});
        }
    }

    void addCorner(int corner, const Readers& readers) {
        static const PointSet kAll = PointSet::cube(0, 7);
        const ivec3 shift = offsetOfCorner(corner) * Lattice::kPoints - 2;
        unreached_ |= kLsaoNoPart << 3 * corner;
        PointSet left = block_.air;
        for (uint part = 0; part < std::max<size_t>(readers.size(), 1); ++part) {
            const PointSet own = (readers.empty() ? kAll : readers[part]).moved(shift) & left;
            left = left - own;
            if (part != 0) own.forEach([&](ivec3 p) { partsAt(p) |= part << 3 * corner; });
        }
        left.forEach([&](ivec3 p) { partsAt(p) |= kLsaoNoPart << 3 * corner; });
    }

    uint& partsAt(ivec3 p) { return parts_[p.x + 8 * p.y + 64 * p.z]; }
    uint partsAt(ivec3 p) const { return parts_[p.x + 8 * p.y + 64 * p.z]; }

    const Lattice& lattice_;
    ivec3 first_;
    Lattice::Block block_;
    std::array<uint, 512> parts_{};
    uint unreached_ = 0;  ///< the parts of a point that reads no cell
    PointSet points_;
};

/// For each screen, the box from it to its ledge's far side.
BoxTree ledgesInCells(const Lattice& lattice) {
    const Screens& screens = lattice.screens();
    std::vector<Box> boxes(screens.facets.size());
    for (size_t i = 0; i < boxes.size(); ++i) {
        for (const vec3 corner : triangleOf(screens.facets[i]).corners) {
            boxes[i].add(lattice.frame.toCells(corner));
            boxes[i].add(lattice.frame.toCells(corner + screens.throughLedge[i]));
        }
    }
    return BoxTree{boxes};
}

}  // namespace

std::vector<BrickParts> splitAtWalls(const Lattice& lattice) {
    std::vector<Readers> readers(lattice.cellCount());
    parallelFor(lattice.masks.size(), [&](size_t brick) {
        lattice.forEachCell(brick, lattice.masks[brick],
                            [&](ivec3 cell) { readers[lattice.indexOf(cell)] = readersOf(lattice, cell); });
    });
    const BoxTree ledges = ledgesInCells(lattice);
    return parallelCollect<BrickParts>(lattice.masks.size(), 16, [&](size_t brick, std::vector<BrickParts>& list) {
        const auto anyOfEight = [&](ivec3 first, int step, const auto& test) {
            for (int corner = 0; corner < 8; ++corner)
                if (test(first + offsetOfCorner(corner) * step)) return true;
            return false;
        };
        const auto hasCells = [&](ivec3 corner) {
            const ivec3 at = corner / kLsaoBrickSide;
            return all(lessThan(at, lattice.bricks)) &&
                   lattice.masks[(size_t(at.z) * lattice.bricks.y + at.y) * lattice.bricks.x + at.x] != 0;
        };
        if (!anyOfEight(lattice.cornerOf(brick), kLsaoBrickSide, hasCells)) return;
        const auto partsOf = [&](ivec3 cell) {
            const uint index = lattice.indexOf(cell);
            return index == kLsaoNoCell ? 0 : readers[index].size();
        };
        BrickParts parts{uint(brick)};
        lattice.forEachCell(brick, ~uint64_t{0}, [&](ivec3 cell) {
            for (size_t part = 1; part < partsOf(cell); ++part) {
                parts.copies.resize(std::max(parts.copies.size(), part));
                parts.copies[part - 1] |= bitInBrick(cell);
            }
            if (!anyOfEight(cell, 1, [&](ivec3 corner) { return partsOf(corner) > 0; })) return;
            const bool isByLedge = ledges.any(Box{cell, cell + 1});
            std::vector<PlaneTree::Node> tree = PartSampler{lattice, readers, cell, isByLedge}.tree();
            if (tree.empty()) return;
            parts.withTrees |= bitInBrick(cell);
            parts.trees.push_back(std::move(tree));
        });
        if (parts.withTrees != 0 || !parts.copies.empty()) list.push_back(std::move(parts));
    });
}

uint countAirParts(const Lattice& lattice, ivec3 cell) {
    return std::max(uint(readersOf(lattice, cell).size()), 1u);
}

size_t countSplitEntries(const BrickParts& parts) {
    size_t count = 1 + parts.storedTrees.size();
    for (const std::vector<PlaneTree::Node>& tree : parts.trees) count += std::max<size_t>(tree.size(), 1);
    return count;
}

void writeSplitEntries(const BrickParts& parts, std::span<LsaoBrick> splits) {
    splits[parts.firstEntry] = {uint(parts.withTrees), uint(parts.withTrees >> 32), parts.firstCopy,
                                uint(parts.copies.size())};
    std::ranges::copy(parts.storedTrees, splits.begin() + parts.firstEntry + 1);
    const size_t firstRoot = parts.firstEntry + 1 + parts.storedTrees.size();
    size_t next = firstRoot + parts.trees.size();
    for (size_t t = 0; t < parts.trees.size(); ++t) {
        const std::vector<PlaneTree::Node>& tree = parts.trees[t];
        const auto before = uint(next - firstRoot);
        const auto linkOf = [&](int link) { return link < 0 ? kLsaoLeafBit | uint(-1 - link) : before + uint(link); };
        for (size_t n = 0; n < tree.size(); ++n) {
            const uvec4 plane{ivec4{round(clamp(tree[n].plane / kLsaoPlaneRange, -1.0f, 1.0f) * 32767.0f)} & 0xffff};
            const LsaoBrick node{plane.x | plane.y << 16, plane.z | plane.w << 16, linkOf(tree[n].above),
                                 linkOf(tree[n].below)};
            splits[n == 0 ? firstRoot + t : next++] = node;
        }
    }
}

void findNeighbours(const Lattice& lattice, const LsaoGrid& grid, CellPlan& plan) {
    const CellSampler cells{*plan.layout, {}};
    // By each cell that is the first of eight, the parts that the air between them reads, with how many points do.
    using Tally = std::vector<std::pair<uint, int>>;
    const auto tallyOf = [&](ivec3 first) {
        static const PointSet kBetween = PointSet::cube(2, 5);
        Tally tally;
        const PointSet points = lattice.blockAt(first * Lattice::kPoints).own & kBetween;
        if (!cells.hasTree(grid, first)) return points.empty() ? tally : Tally{{0, points.count()}};
        points.forEach([&](ivec3 p) {
            const uint parts = cells.lsaoPartsAt(grid.bricks, first, Lattice::positionOf(p));
            const auto known = std::ranges::find(tally, parts, &std::pair<uint, int>::first);
            ++(known != tally.end() ? *known : tally.emplace_back(parts, 0)).second;
        });
        return tally;
    };
    parallelFor(lattice.masks.size(), [&](size_t brick) {
        if (lattice.masks[brick] == 0) return;
        constexpr size_t kSide = kLsaoBrickSide + 1;
        std::array<std::optional<Tally>, kSide * kSide * kSide> tallies;
        lattice.forEachCell(brick, lattice.masks[brick], [&](ivec3 cell) {
            for (uint part = 0; part < kLsaoMaxParts; ++part) {
                const uint index = cells.findPart(grid, cell, part);
                if (index == kLsaoNoCell) break;
                std::array<std::array<int, kLsaoNoPart + 1>, 27> votes{};
                CellSite& site = plan.sites[index];
                for (int own = 0; own < 8; ++own) {
                    const ivec3 first = cell - offsetOfCorner(own);
                    const ivec3 at = first - lattice.cornerOf(brick) + 1;
                    std::optional<Tally>& tally = tallies[at.x + kSide * (at.y + kSide * at.z)];
                    if (!tally) tally = tallyOf(first);
                    site.isSplit |= uint{cells.hasTree(grid, first)};
                    for (const auto& [parts, count] : *tally) {
                        for (int corner = 0; corner < 8 && (parts >> 3 * own & 7) == part; ++corner) {
                            const ivec3 offset = offsetOfCorner(corner) - offsetOfCorner(own) + 1;
                            votes[offset.x + 3 * offset.y + 9 * offset.z][parts >> 3 * corner & 7] += count;
                        }
                    }
                }
                site.neighbours = uvec3{0};
                for (int i = 0; i < 27; ++i) {
                    const auto most = std::ranges::max_element(votes[i]);
                    const uint theirs = i == 13 ? part : *most == 0 ? kLsaoNoPart : uint(most - votes[i].begin());
                    site.neighbours[i / 9] |= theirs << 3 * (i % 9);
                }
            }
        });
    });
}

}  // namespace lt
