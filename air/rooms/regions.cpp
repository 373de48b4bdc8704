// Finds the rooms in the wide air, by a watershed on its leeway (after Haumont, Debeir and Sillion, 2003).
//
// The watershed gives every bulge of the air a basin of its own, so one room has many. Two basins are one room unless
// the air really narrows between them, as it does in a doorway.
//   1. Each cell on a slope of the leeway drains uphill. What drains to the edge of the map is the outside.
//   2. Fragments are joined: basins that are hardly wider than the neck to their neighbour.
//   3. Basins that lie wide open to a larger one are joined to it: an alcove to its room, a porch to the outside.
//   4. Each border is moved to where its area is least, which is in its doorway.
#include "air/rooms/regions.h"

#include <tbb/parallel_sort.h>

#include <map>
#include <queue>
#include <utility>

#include "base/parallel.h"
#include "geometry/union_find.h"
#include "level/solids.h"
#include "level/trace/sampling.h"

namespace lt {
namespace {

/// No rays start in a smaller cell.
constexpr float kMinTracedVolume = 0.002f;
/// Of the largest ball in a room: a pair of shoulders.
constexpr float kMinRadius = 0.33f;

struct Basin {
    float clearance = 0;  ///< the greatest in it
    float peak = 0;       ///< of the leeway
    double volume = 0;
    double fronts = 0;
    double backs = 0;
    dvec3 backNormal{0};
    double reverses = 0;
    /// Volumes, times the fraction of all directions in which they see the sky, and times whether it is straight above.
    double sky = 0;
    double underSky = 0;
    double skyOfUnroofed = 0;  ///< both at once
    float roofedClearance = 0;

    void add(const Basin& other) {
        clearance = std::max(clearance, other.clearance);
        peak = std::max(peak, other.peak);
        volume += other.volume;
        fronts += other.fronts;
        backs += other.backs;
        backNormal += other.backNormal;
        reverses += other.reverses;
        sky += other.sky;
        underSky += other.underSky;
        skyOfUnroofed += other.skyOfUnroofed;
        roofedClearance = std::max(roofedClearance, other.roofedClearance);
    }
};

/// Where two basins meet.
struct Neck {
    float leeway = 0;  ///< at its widest; 0 if no wide air passes it
    double area = 0;

    void add(const Neck& other) { *this = {std::max(leeway, other.leeway), area + other.area}; }
};

Neck neckOf(const AirLink& link) {
    return {link.clearance >= kWideClearance ? link.leeway : 0, link.area};
}

/// By the two basins, the lower first.
using Necks = std::vector<std::pair<std::pair<uint, uint>, Neck>>;

/// Leaves one for each two basins.
void sumUp(Necks& necks) {
    tbb::parallel_sort(necks, [](const auto& a, const auto& b) {
        return std::pair{a.first, a.second.area} < std::pair{b.first, b.second.area};
    });
    size_t count = 0;
    for (size_t i = 0; i < necks.size(); ++i) {
        if (count > 0 && necks[count - 1].first == necks[i].first)
            necks[count - 1].second.add(necks[i].second);
        else
            necks[count++] = necks[i];
    }
    necks.resize(count);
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

/// Basins, joined into regions. The first is the outside.
class BasinJoiner {
public:
    BasinJoiner(std::vector<Basin> basins, Necks necks) : basins_{std::move(basins)}, sets_{basins_.size()} {
        tbb::parallel_sort(necks, [](const auto& a, const auto& b) {
            return std::pair{-a.second.leeway, a.first} < std::pair{-b.second.leeway, b.first};
        });
        joinFragments(necks);
        for (auto& [pair, neck] : necks) pair = std::minmax({of(pair.first), of(pair.second)});
        std::erase_if(necks, [](const auto& entry) { return entry.first.first == entry.first.second; });
        sumUp(necks);
        joinWideOpen(necks);
    }

    uint of(uint basin) { return sets_.rootOf(basin); }
    double volumeOf(uint region) const { return basins_[region].volume; }
    Region::Kind kindOf(uint region) const {
        using enum Region::Kind;
        if (region == kOutsideRegion) return Outside;
        return isRoom(region) ? Room : isVoid(region) || isReversed(region) ? Void : Pocket;
    }

    /// The fraction of its walls that would turn their backs to it if they were single-sided. Those of a cube that is
    /// used as a room do so, and so do the skins of a cavity.
    double reversedFractionOf(uint region) const {
        const Basin& b = basins_[region];
        return region == kOutsideRegion ? 0 : (b.backs + b.reverses) / (b.backs + b.fronts + 1e-9);
    }

private:
    /// A cupboard with a double-sided panel for a door or a side stays under this.
    bool isReversed(uint region) const { return reversedFractionOf(region) > 0.7; }

    /// Whether it is air that a person could be in, if only crawling, which a cupboard's or a wall's is not.
    bool isRoom(uint region) const {
        constexpr double kMinVolume = 1.5;  // cubic metres: a small closet
        return !isVoid(region) && basins_[region].clearance > kMinRadius && basins_[region].volume >= kMinVolume;
    }

    /// What a space sees tells what it is. From inside something, much of the view is backs that face several ways. A
    /// room sees none, or those of one flipped wall or ceiling.
    bool isVoid(uint region) const {
        constexpr double kMinFlatness = 0.9;  // the length of the backs' mean normal, which is 1 if they are one plane
        const Basin& b = basins_[region];
        const bool seesBacksAround =
            b.backs > kMaxBackFraction * (b.backs + b.fronts) && length(b.backNormal) < kMinFlatness * b.backs;
        return region != kOutsideRegion && (b.backs > b.fronts || seesBacksAround);
    }

    void join(uint kept, uint other) {
        sets_.join(kept, other);
        basins_[kept].add(basins_[other]);
    }

    /// From the widest neck down: a basin that is hardly wider than its neck is only a ripple of its neighbour.
    void joinFragments(const Necks& necks) {
        constexpr float kNoNarrowing = 0.9f;  // measuring at the middles of cells makes necks this wide
        constexpr float kNook = 0.3f;         // the radius of a space that nobody fits into
        // Nooks join only each other, and not two that each open wider to other air, as a niche and a wall's cavity do.
        std::vector<bool> opensOut(basins_.size());
        for (const auto& [pair, neck] : necks) {
            uint wide = of(pair.first);
            uint narrow = of(pair.second);
            if (wide == narrow || neck.leeway < kWideClearance) continue;
            if (narrow == kOutsideRegion || (wide != kOutsideRegion && basins_[narrow].peak > basins_[wide].peak))
                std::swap(wide, narrow);
            if (basins_[narrow].peak >= kNook) {
                // The open air at a tunnel's mouth is as wide as the tunnel, and must not take it.
                if (wide != kOutsideRegion && neck.leeway >= kNoNarrowing * basins_[narrow].peak) join(wide, narrow);
            } else if (wide == kOutsideRegion || basins_[wide].peak >= kNook) {
                opensOut[narrow] = true;
            } else if (!opensOut[narrow] || !opensOut[wide]) {
                opensOut[wide] = opensOut[wide] || opensOut[narrow];
                join(wide, narrow);
            }
        }
    }

    /// Above 1 if the region is rather a part of its neighbour than a room beside it.
    double opennessOf(uint region, uint neighbour, const Neck& neck) const {
        if (region == kOutsideRegion || neck.leeway < kWideClearance) return 0;
        const Basin& own = basins_[region];
        const double faces = neck.area / std::pow(own.volume + 1e-9, 2.0 / 3);  // of a cube with its volume
        if (neighbour != kOutsideRegion && basins_[neighbour].volume < own.volume) return 0;
        // Air that is more opening than wall is no place of its own, and its few walls say little of it.
        const double open = neck.area / (neck.area + own.fronts + own.backs);
        if (open > 0.5) return 100 + open;
        // What is void, or too small for a room, goes first.
        const double first = isRoom(region) ? 0 : 2 + faces;
        // A roofed space with walls on three sides is open for at most this much of its boundary. A porch is open for
        // more, and so is the corner of a cavity.
        constexpr double kMaxOpenOfRoom = 0.25;
        if (neighbour == kOutsideRegion) {
            // A wall's cavity may be open at its foot, and is no more outdoors for that.
            constexpr double kCourtyard = 0.3;        // of its air has the sky straight above
            constexpr double kMinSkyOutdoors = 0.06;  // a street between tall houses has twice this much
            const bool isDim = own.sky < kMinSkyOutdoors * own.volume;
            if (first > 0) return open > kMaxOpenOfRoom || !isDim ? first : 0;
            // The space under a house is no room for having some of the open air beside it.
            if (own.roofedClearance <= kMinRadius && own.skyOfUnroofed > kMinSkyOutdoors * own.underSky) return 2;
            return std::max(open / kMaxOpenOfRoom, isDim ? 0 : own.underSky / own.volume / kCourtyard);
        }
        if (isVoid(region)) return isVoid(neighbour) ? first : 0;
        if (isVoid(neighbour)) return open / kMaxOpenOfRoom;
        if (first > 0) return !isReversed(region) || isReversed(neighbour) ? first : 0;
        // A doorway takes up a small part of a face. Where the air hardly narrows, less of an opening is enough.
        constexpr float kSlightNarrowing = 0.55f;
        constexpr double kMinFacesIfSlight = 0.6;
        return neck.leeway >= kSlightNarrowing * own.peak ? faces / kMinFacesIfSlight : faces;
    }

    /// The most open first, so that a room is whole before its doors are judged.
    void joinWideOpen(const Necks& necks) {
        std::vector<std::map<uint, Neck>> borders(basins_.size());
        const auto add = [&](uint a, uint b, const Neck& more) {
            borders[a][b].add(more);
            borders[b][a].add(more);
        };
        for (const auto& [pair, neck] : necks) add(pair.first, pair.second, neck);

        // A join changes the borders round it, so an offer is checked again when its turn comes.
        std::priority_queue<std::tuple<double, uint, uint>> queue;
        const auto offer = [&](uint a, uint b, const Neck& neck) {
            for (const auto& [region, neighbour] : {std::pair{a, b}, {b, a}})
                if (const double openness = opennessOf(region, neighbour, neck); openness > 1)
                    queue.emplace(openness, region, neighbour);
        };
        for (const auto& [pair, neck] : necks) offer(pair.first, pair.second, neck);
        constexpr double kGrown = 1.02;
        std::vector<double> judgedAt(basins_.size());  // by region, its volume then
        while (!queue.empty()) {
            const auto [openness, region, neighbour] = queue.top();
            queue.pop();
            if (of(region) != region || of(neighbour) != neighbour) continue;
            if (opennessOf(region, neighbour, borders[region][neighbour]) != openness) {
                offer(region, neighbour, borders[region][neighbour]);
                continue;
            }
            join(neighbour, region);
            for (const auto& [third, neck] : std::exchange(borders[region], {})) {
                borders[third].erase(region);
                if (third == neighbour) continue;
                add(neighbour, third, neck);
                offer(neighbour, third, borders[third][neighbour]);
            }
            // Its other borders are judged again once it has grown enough to change them.
            if (neighbour == kOutsideRegion || basins_[neighbour].volume < kGrown * judgedAt[neighbour]) continue;
            judgedAt[neighbour] = basins_[neighbour].volume;
            for (const auto& [third, neck] : borders[neighbour]) offer(neighbour, third, neck);
        }
    }

    std::vector<Basin> basins_;
    UnionFind sets_;
};

/// The greatest clearance and leeway that are known in each cell.
std::vector<vec2> peaksOf(const AirCells& air) {
    std::vector<vec2> peaks(air.cells.size());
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
uint findBasins(const AirCells& air, const std::vector<vec2>& peaks, std::vector<uint>& ofCell) {
    std::vector<uint> uphill(air.cells.size());
    parallelFor(uphill.size(),
                [&](size_t cell) { uphill[cell] = air.cells[cell].isAtEdge ? uint(cell) : uphillOf(air, uint(cell)); });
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

std::vector<Basin> measureBasins(const AirCells& air, const Walls& walls, const std::vector<vec2>& peaks,
                                 const std::vector<uint>& ofCell, uint count) {
    constexpr int kRays = 6;
    std::vector<vec2> skies(air.cells.size(), vec2{0});
    std::vector<uint> counted = ofCell;
    parallelFor(skies.size(), [&](size_t index) {
        const AirCell& cell = air.cells[index];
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

}  // namespace

Regions::Regions(const AirCells& air, const Walls& walls, const Solids& solids) {
    const std::vector<vec2> peaks = peaksOf(air);
    const uint count = findBasins(air, peaks, ofCell);
    BasinJoiner joiner{measureBasins(air, walls, peaks, ofCell, count), findNecks(air, ofCell)};

    std::vector<uint> numbers(count, kNoRegion);
    std::vector<bool> reversed;
    for (uint basin = 0; basin < count; ++basin) {
        if (joiner.of(basin) != basin) continue;
        numbers[basin] = uint(regions.size());
        reversed.push_back(joiner.reversedFractionOf(basin) > 0.5);
        regions.push_back({joiner.kindOf(basin), float(joiner.volumeOf(basin))});
    }
    std::vector<float> widest(regions.size(), -1);
    for (uint cell = 0; cell < ofCell.size(); ++cell) {
        if (ofCell[cell] == kNoRegion) continue;
        const uint region = ofCell[cell] = numbers[joiner.of(ofCell[cell])];
        if (air.cells[cell].clearance <= widest[region]) continue;
        widest[region] = air.cells[cell].clearance;
        regions[region].widestCell = cell;
    }
    // Where a ground runs on through a plinth, the air over it sees few backs.
    parallelFor(regions.size(), [&](size_t r) {
        if (regions[r].kind == Region::Kind::Room && solids.contains(air.cells[regions[r].widestCell].centre))
            regions[r].kind = Region::Kind::Void;
    });
    findCavities(air, walls, reversed, *this);
    shrinkBorders(air, *this);
}

}  // namespace lt
