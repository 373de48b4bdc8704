// Makes cells stop at walls. The article gives each room its own cells, and this carries that on below the room.
//
//   1. A cell whose air falls into parts that do not meet in it is stored once for each.
//   2. From its parts, the air round the cell is flooded as far as the cell is read. Each point there reads the part
//      that comes to it first. One that none comes to soon does not read the cell at all.
//   3. Between each eight cells where that makes a difference, a small tree of planes tells a point its eight parts.
//
// The generators give each sample to the part that the same tree names, so a part holds no air but its own.
#include "bake/parts/cell_parts.h"

#include "bake/parts/part_sampler.h"
#include "base/parallel.h"

namespace lt {
namespace {

/// The bodies of the area's air within `bounds`, the largest first.
std::vector<PointSet> bodiesIn(const Lattice::Block& block, const PointSet& bounds) {
    constexpr int kMinPoints = 3;  // fewer would get too few samples, and the cells round them do better
    std::vector<PointSet> bodies;
    block.forEachBody(block.own & bounds, bounds, [&](const PointSet& body) { bodies.push_back(body); });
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
    const auto anyOfEight = [](ivec3 first, int step, const auto& test) {
        for (int corner = 0; corner < 8; ++corner)
            if (test(first + lsaoCornerOffset(corner) * step)) return true;
        return false;
    };
    const auto hasCells = [&](ivec3 corner) {
        const ivec3 at = corner / kLsaoBrickSide;
        return all(lessThan(at, lattice.bricks)) &&
               lattice.masks[(size_t(at.z) * lattice.bricks.y + at.y) * lattice.bricks.x + at.x] != 0;
    };
    // After an edit, nearly all the bricks have none.
    const auto bricks = parallelCollect<uint>(lattice.masks.size(), 4096, [&](size_t brick, std::vector<uint>& list) {
        if (anyOfEight(lattice.cornerOf(brick), kLsaoBrickSide, hasCells)) list.push_back(uint(brick));
    });
    const BoxTree ledges = ledgesInCells(lattice);
    return parallelCollect<BrickParts>(bricks.size(), 1, [&](size_t i, std::vector<BrickParts>& list) {
        const uint brick = bricks[i];
        const auto partsOf = [&](ivec3 cell) {
            const uint index = lattice.indexOf(cell);
            return index == kLsaoNoCell ? 0 : readers[index].size();
        };
        BrickParts parts{brick};
        lattice.forEachCell(brick, ~uint64_t{0}, [&](ivec3 cell) {
            for (size_t part = 1; part < partsOf(cell); ++part) {
                parts.copies.resize(std::max(parts.copies.size(), part));
                parts.copies[part - 1] |= bitInBrick(cell);
            }
            if (!anyOfEight(cell, 1, [&](ivec3 corner) { return partsOf(corner) > 0; })) return;
            const bool isByLedge = ledges.any(Box{cell, cell + 1});
            std::vector<PlaneTree::Node> tree = partTreeAt(lattice, readers, cell, isByLedge);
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
    for (const std::vector<PlaneTree::Node>& tree : parts.trees) count += tree.size();
    return count;
}

void writeSplitEntries(const BrickParts& parts, uint firstCopy, std::span<LsaoBrick> entries) {
    entries[0] = {uint(parts.withTrees), uint(parts.withTrees >> 32), firstCopy, uint(parts.copies.size())};
    std::ranges::copy(parts.storedTrees, entries.begin() + 1);
    const size_t firstRoot = 1 + parts.storedTrees.size();
    size_t next = firstRoot + parts.trees.size();
    for (size_t t = 0; t < parts.trees.size(); ++t) {
        const std::vector<PlaneTree::Node>& tree = parts.trees[t];
        const auto before = uint(next - firstRoot);
        const auto linkOf = [&](int link) { return link < 0 ? kLsaoLeafBit | uint(-1 - link) : before + uint(link); };
        for (size_t n = 0; n < tree.size(); ++n) {
            const uvec4 plane{ivec4{round(clamp(tree[n].plane / kLsaoPlaneRange, -1.0f, 1.0f) * 32767.0f)} & 0xffff};
            const LsaoBrick node{plane.x | plane.y << 16, plane.z | plane.w << 16, linkOf(tree[n].above),
                                 linkOf(tree[n].below)};
            entries[n == 0 ? firstRoot + t : next++] = node;
        }
    }
}

bool findStoredParts(const CellLayout& layout, uint brick, BrickParts& parts) {
    const LsaoBrick* split = splitOf(layout, layout.bricks[brick]);
    if (!split) return false;
    const auto later = std::span{layout.bricks}.subspan(brick + 1);
    const auto next = std::ranges::find_if(later, [](const LsaoBrick& other) { return other.split != 0; });
    parts.withTrees = maskOf(*split);
    parts.storedTrees = {split + 1, next == later.end() ? &layout.splits.back() + 1 : splitOf(layout, *next)};
    parts.copies.clear();
    for (const LsaoBrick& copy : copiesOf(layout, layout.bricks[brick])) parts.copies.push_back(maskOf(copy));
    return true;
}

void findNeighbours(const Lattice& lattice, const NewSites& sites) {
    const CellSampler cells{sites.layout, {}};
    const LsaoGrid& grid = sites.grid;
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
        if (sites.masks[brick] == 0) return;
        constexpr size_t kSide = kLsaoBrickSide + 1;
        std::array<std::optional<Tally>, kSide * kSide * kSide> tallies;
        lattice.forEachCell(brick, sites.masks[brick], [&](ivec3 cell) {
            for (uint part = 0; part < kLsaoMaxParts; ++part) {
                const uint index = cells.findPart(grid, cell, part);
                if (index == kLsaoNoCell) break;
                std::array<std::array<int, kLsaoNoPart + 1>, 27> votes{};
                CellSite& site = sites.all[index];
                for (int own = 0; own < 8; ++own) {
                    const ivec3 first = cell - lsaoCornerOffset(own);
                    const ivec3 at = first - lattice.cornerOf(brick) + 1;
                    std::optional<Tally>& tally = tallies[at.x + kSide * (at.y + kSide * at.z)];
                    if (!tally) tally = tallyOf(first);
                    site.isSplit |= uint{cells.hasTree(grid, first)};
                    for (const auto& [parts, count] : *tally) {
                        for (int corner = 0; corner < 8 && (parts >> 3 * own & 7) == part; ++corner) {
                            const ivec3 offset = lsaoCornerOffset(corner) - lsaoCornerOffset(own) + 1;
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
