// Finds the rooms in the wide air, by a watershed on its leeway (after Haumont, Debeir and Sillion, 2003).
//
// The watershed gives every bulge of the air a basin of its own, so one room has many. Two basins are one room unless
// the air really narrows between them, as it does in a doorway.
//   1. Each cell on a slope of the leeway drains uphill. What drains to the edge of the map is the outside.
//   2. Fragments are joined: basins that are hardly wider than the neck to their neighbour.
//   3. Basins that lie wide open to a larger one are joined to it: an alcove to its room, a porch to the outside.
//   4. Each border is moved to where its area is least, which is in its doorway.
#include "air/rooms/regions.h"

#include <map>

#include "air/rooms/basins.h"
#include "base/parallel.h"
#include "level/solids.h"
#include "level/trace/sampling.h"

namespace lt {
namespace {

/// No rays start in a smaller cell.
constexpr float kMinTracedVolume = 0.002f;

Neck neckOf(const AirLink& link) {
    return {link.clearance >= kWideClearance ? link.leeway : 0, link.area};
}

Necks findNecks(const AirCells& air, const std::vector<uint>& ofCell) {
    constexpr size_t kBlock = 1 << 16;
    std::vector<Necks> blocks((air.links.size() + kBlock - 1) / kBlock);
    parallelFor(blocks.size(), [&](size_t block) {
        Necks own;
        for (size_t i = block * kBlock; i < std::min((block + 1) * kBlock, air.links.size()); ++i) {
            const AirLink& link = air.links[i];
            const auto [a, b] = std::minmax(ofCell[link.cells[0]], ofCell[link.cells[1]]);
            if (a != b && b != kNoRegion && !link.isGlass()) own.push_back({{a, b}, neckOf(link)});
        }
        sumUp(own);
        blocks[block] = {own.begin(), own.end()};
    });
    Necks necks = joined(std::move(blocks));
    sumUp(necks);
    return necks;
}

/// The greatest clearance and leeway that are known in each cell.
Table<vec2> peaksOf(const AirCells& air) {
    Table<vec2> peaks(air.cells.size());
    parallelFor(peaks.size(), [&](size_t cell) {
        peaks[cell] = {air.cells[cell].clearance, air.cells[cell].leeway};
        for (const uint link : air.linksOf(cell))
            peaks[cell] = max(peaks[cell], {air.links[link].clearance, air.links[link].leeway});
    });
    return peaks;
}

/// The neighbour to which a wide cell drains; itself if it is on a ridge.
uint uphillOf(const AirCells& air, uint cell) {
    constexpr float kNoDip = 0.9f;
    const AirCell& own = air.cells[cell];
    uint best = cell;
    float steepest = 0.4f;  // the leeway rises by at most 1, and by 0.58 out of a corner
    for (const uint index : air.linksOf(cell)) {
        const AirLink& link = air.links[index];
        if (link.clearance < kWideClearance || link.leeway < kNoDip * own.leeway) continue;
        const AirCell& other = air.cells[link.other(cell)];
        const float slope = (other.leeway - own.leeway) / (distance(own.centre, other.centre) + 1e-6f);
        if (slope <= steepest) continue;
        steepest = slope;
        best = link.other(cell);
    }
    return best;
}

/// Step 1. Gives each wide cell its basin, and the number of basins.
uint findBasins(const AirCells& air, std::span<const vec2> peaks, std::vector<uint>& ofCell) {
    const Table<uint> uphill = tabulate<uint>(air.cells.size(), [&](size_t cell) {
        return air.cells[cell].isAtEdge ? uint(cell) : uphillOf(air, uint(cell));
    });
    ofCell.assign(air.cells.size(), kNoRegion);
    uint count = 1;
    for (uint cell = 0; cell < uphill.size(); ++cell)
        if (uphill[cell] == cell && peaks[cell].x >= kWideClearance)
            ofCell[cell] = air.cells[cell].isAtEdge ? kOutsideRegion : count++;
    parallelFor(uphill.size(), [&](size_t cell) {
        uint top = uphill[cell];
        if (top == cell) return;
        while (uphill[top] != top) top = uphill[top];
        ofCell[cell] = ofCell[top];
    });
    return count;
}

std::vector<Basin> measureBasins(const AirCells& air, const Walls& walls, std::span<const vec2> peaks,
                                 const std::vector<uint>& ofCell, uint count) {
    constexpr int kRays = 6;
    Table<vec2> skies(air.cells.size());
    Table<uint> counted(air.cells.size());
    parallelFor(skies.size(), [&](size_t index) {
        const AirCell& cell = air.cells[index];
        skies[index] = vec2{0};
        counted[index] = ofCell[index];
        // A wall may have only a thin cell before it, which counts for the wide one beside that.
        float largest = 0;
        for (const uint i : ofCell[index] == kNoRegion ? air.linksOf(index) : std::span<const uint>{}) {
            const AirLink& link = air.links[i];
            if (link.isGlass() || link.area <= largest || ofCell[link.other(uint(index))] == kNoRegion) continue;
            largest = link.area;
            counted[index] = ofCell[link.other(uint(index))];
        }
        if (counted[index] == kNoRegion || counted[index] == kOutsideRegion || cell.volume < kMinTracedVolume) return;
        Random random{seedAt(cell.centre)};
        for (int i = 0; i < kRays; ++i)
            skies[index].x += float(!walls.caster().isBlocked(cell.centre, randomDirection(random))) / kRays;
        skies[index].y = float(!walls.caster().isBlocked(cell.centre, {0, 1, 0}));
    });
    std::vector<Basin> basins(count);
    for (size_t i = 0; i < counted.size(); ++i)
        if (const AirCell& c = air.cells[i]; counted[i] != kNoRegion)
            basins[counted[i]].add({peaks[i].x, peaks[i].y, c.volume, c.fronts, c.backs, c.backNormal, c.reverses,
                                    skies[i].x * c.volume, skies[i].y * c.volume, skies[i].x * skies[i].y * c.volume,
                                    skies[i].y > 0 ? 0 : peaks[i].x});
    return basins;
}

/// Of the `reversed` rooms, those are cavities that have next to no floor and lie against a room that is not reversed.
void findCavities(const AirCells& air, const Walls& walls, const std::vector<bool>& reversed, Regions& found) {
    constexpr int kRays = 8;
    constexpr float kLevel = 0.95f;
    constexpr double kMaxFloor = 0.08;   // of its view; a cube's floor is twice as much
    constexpr double kMinLining = 0.15;  // a wall's cavity has its room on one of two sides
    const auto isRoom = [&](uint region, bool isReversed) {
        return region != kNoRegion && found.regions[region].kind == Region::Kind::Room &&
               reversed[region] == isReversed;
    };
    std::vector<glm::dvec2> views(found.regions.size(),
                                  glm::dvec2{0});  // volumes, times the fraction of floor and of lining
    for (const auto& [region, view] :
         parallelCollect<std::pair<uint, glm::dvec2>>(air.cells.size(), 4096, [&](size_t index, auto& list) {
             const AirCell& cell = air.cells[index];
             if (!isRoom(found.ofCell[index], true) || cell.volume < kMinTracedVolume) return;
             Random random{seedAt(cell.centre)};
             glm::dvec2 seen{0};
             for (int i = 0; i < kRays; ++i) {
                 const vec3 direction = randomDirection(random);
                 const Hit hit = walls.caster().trace(cell.centre, direction);
                 if (hit.kind == Hit::Kind::Sky) continue;
                 const vec3 past = cell.centre + direction * (hit.distance + kMinGapWidth);
                 const vec3 beyond = past + direction * (walls.freePath(past, direction, 1) / 2);
                 seen.x += double(hit.normal.y > kLevel);
                 seen.y += double(isRoom(found.ofCell[air.cellAt(beyond)], false));
             }
             list.emplace_back(found.ofCell[index], seen * double{cell.volume / kRays});
         }))
        views[region] += view;
    for (size_t r = 0; r < views.size(); ++r)
        if (Region& region = found.regions[r];
            views[r].x < kMaxFloor * region.volume && views[r].y > kMinLining * region.volume)
            region.kind = Region::Kind::Void;
}

/// Step 4. A cell goes over to the room with which it shares the most area.
void shrinkBorders(const AirCells& air, Regions& found) {
    std::vector<uint>& ofCell = found.ofCell;
    const auto mayMove = [&](uint cell) {
        return ofCell[cell] != kNoRegion && found.regions[ofCell[cell]].isOpenAir();
    };
    std::vector<uint> open = parallelCollect<uint>(air.links.size(), 1 << 16, [&](size_t i, std::vector<uint>& list) {
        if (const AirLink& link = air.links[i];
            link.clearance >= kWideClearance && ofCell[link.cells[0]] != ofCell[link.cells[1]])
            list.insert(list.end(), link.cells.begin(), link.cells.end());
    });
    for (size_t next = 0; next < open.size(); ++next) {
        const uint cell = open[next];
        if (!mayMove(cell) || air.cells[cell].isAtEdge || found.regions[ofCell[cell]].widestCell == cell) continue;
        std::map<uint, Neck> shared{{ofCell[cell], {}}};
        for (const uint i : air.linksOf(cell))
            if (const AirLink& link = air.links[i]; !link.isGlass() && mayMove(link.other(cell)))
                shared[ofCell[link.other(cell)]].add(neckOf(link));
        const auto most = std::ranges::max_element(shared, {}, [](const auto& entry) {
            return entry.second.leeway >= kWideClearance ? entry.second.area : 0;
        });
        if (most->second.leeway < kWideClearance || most->second.area < 1.01 * shared[ofCell[cell]].area) continue;
        ofCell[cell] = most->first;
        for (const uint link : air.linksOf(cell)) open.push_back(air.links[link].other(cell));
    }
}

void findBounds(const AirCells& air, Regions& found) {
    using Run = std::pair<uint, Box>;  // cells that follow each other, with their region
    const auto addCell = [&](size_t cell, std::vector<Run>& runs) {
        const uint region = found.ofCell[cell];
        if (region == kNoRegion || region == kOutsideRegion) return;
        if (runs.empty() || runs.back().first != region) runs.emplace_back(region, Box{});
        runs.back().second.add(air.cells[cell].centre);
    };
    for (const auto& [region, box] : parallelCollect<Run>(air.cells.size(), 1 << 16, addCell))
        found.regions[region].bounds.add(box);
    std::vector<Box> boxes(found.regions.size());
    std::ranges::transform(found.regions, boxes.begin(), &Region::bounds);
    found.tree = BoxTree{boxes};
}

}  // namespace

Regions::Regions(const AirCells& air, const Walls& walls, const Solids& solids) {
    const Table<vec2> peaks = peaksOf(air);
    const uint count = findBasins(air, peaks, ofCell);
    JoinedBasins basins = joinBasins(measureBasins(air, walls, peaks, ofCell, count), findNecks(air, ofCell));
    regions = std::move(basins.regions);
    std::vector<float> widest(regions.size(), -1);
    for (uint cell = 0; cell < ofCell.size(); ++cell) {
        if (ofCell[cell] == kNoRegion) continue;
        const uint region = ofCell[cell] = basins.regionOfBasin[ofCell[cell]];
        if (air.cells[cell].clearance <= widest[region]) continue;
        widest[region] = air.cells[cell].clearance;
        regions[region].widestCell = cell;
    }
    // Where a ground runs on through a plinth, the air over it sees few backs.
    parallelFor(regions.size(), [&](size_t r) {
        if (regions[r].kind == Region::Kind::Room && solids.contains(air.cells[regions[r].widestCell].centre))
            regions[r].kind = Region::Kind::Void;
    });
    findCavities(air, walls, basins.areReversed, *this);
    shrinkBorders(air, *this);
    findBounds(air, *this);
}

}  // namespace lt
