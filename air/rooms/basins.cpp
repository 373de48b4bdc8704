// Steps 2 and 3 of regions.cpp: which basins are one region, and what that is.
#include "air/rooms/basins.h"

#include <tbb/parallel_sort.h>

#include <utility>

#include "air/presorted_queue.h"
#include "base/parallel.h"
#include "geometry/union_find.h"
#include "level/solids.h"

namespace lt {
namespace {

/// Of the largest ball in a room: a pair of shoulders.
constexpr float kMinRadius = 0.33f;

/// The necks of each basin. The open air round a town may have a hundred thousand before it joins the outside, so a
/// neck is looked for from the basin that has fewer, and none is ever moved.
class Borders {
public:
    struct Border {
        uint neighbour;
        uint neck;
    };

    Borders(size_t basins, const Necks& necks) : lists_(basins), toOutside_(basins, kNone), isGone_(basins) {
        necks_.reserve(necks.size());
        for (const auto& [pair, neck] : necks) {
            link(pair.first, pair.second, uint(necks_.size()));
            necks_.push_back(neck);
        }
    }

    const Neck& between(uint a, uint b) const { return necks_[find(a, b)]; }

    /// Calls `visit(neighbour, neck)`. The outside has none here, as nobody asks for those.
    void forEachOf(uint basin, const auto& visit) {
        std::erase_if(lists_[basin], [&](const Border& border) { return isGone_[border.neighbour]; });
        for (const auto [neighbour, neck] : lists_[basin]) visit(neighbour, necks_[neck]);
    }

    /// Gives the necks of a basin to the one that it joins, and calls `visit(third, whole neck)` for each.
    void join(uint kept, uint gone, const auto& visit) {
        isGone_[gone] = true;
        for (const auto [third, neck] : std::exchange(lists_[gone], {})) {
            if (isGone_[third] || third == kept) continue;
            const uint known = find(kept, third);
            if (known == kNone)
                link(kept, third, neck);
            else
                necks_[known].add(necks_[neck]);
            visit(third, necks_[known == kNone ? neck : known]);
        }
    }

private:
    static constexpr uint kNone = ~0u;

    uint find(uint a, uint b) const {
        if (std::min(a, b) == kOutsideRegion) return toOutside_[std::max(a, b)];
        if (lists_[a].size() > lists_[b].size()) std::swap(a, b);
        const auto border = std::ranges::find(lists_[a], b, &Border::neighbour);
        return border == lists_[a].end() ? kNone : border->neck;
    }

    void link(uint a, uint b, uint neck) {
        if (a != kOutsideRegion) lists_[a].push_back({b, neck});
        if (b != kOutsideRegion) lists_[b].push_back({a, neck});
        if (std::min(a, b) == kOutsideRegion) toOutside_[std::max(a, b)] = neck;
    }

    std::vector<Neck> necks_;
    std::vector<std::vector<Border>> lists_;  ///< by basin; some of their neighbours may have gone
    std::vector<uint> toOutside_;             ///< by basin, its neck
    std::vector<bool> isGone_;
};

/// To join a region to its neighbour. The most open comes first.
struct Offer {
    double openness;
    uint region;
    uint neighbour;

    auto operator<=>(const Offer& other) const {
        return std::tie(other.openness, other.region, other.neighbour) <=> std::tie(openness, region, neighbour);
    }
};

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
        if (neighbour != kOutsideRegion && basins_[neighbour].volume < own.volume) return 0;
        // Air that is more opening than wall is no place of its own, and its few walls say little of it.
        const double open = neck.area / (neck.area + own.fronts + own.backs);
        if (open > 0.5) return 100 + open;
        const double faces = neck.area / std::pow(own.volume + 1e-9, 2.0 / 3);  // of a cube with its volume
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
        Borders borders{basins_.size(), necks};

        const auto addOffers = [&](uint a, uint b, const Neck& neck, const auto& add) {
            for (const auto& [region, neighbour] : {std::pair{a, b}, {b, a}})
                if (const double openness = opennessOf(region, neighbour, neck); openness > 1)
                    add(Offer{openness, region, neighbour});
        };
        std::vector<Offer> first = parallelCollect<Offer>(necks.size(), 1 << 14, [&](size_t i, auto& offers) {
            const auto& [pair, neck] = necks[i];
            addOffers(pair.first, pair.second, neck, [&](const Offer& own) { offers.push_back(own); });
        });
        tbb::parallel_sort(first);

        // A join changes the borders round it, so an offer is checked again when its turn comes.
        PresortedQueue<Offer> queue{first};
        const auto offer = [&](uint a, uint b, const Neck& neck) {
            addOffers(a, b, neck, [&](const Offer& own) { queue.push(own); });
        };
        constexpr double kGrown = 1.02;
        std::vector<double> judgedAt(basins_.size());  // by region, its volume then
        while (!queue.empty()) {
            const auto [openness, region, neighbour] = queue.pop();
            if (of(region) != region || of(neighbour) != neighbour) continue;
            if (const Neck& neck = borders.between(region, neighbour);
                opennessOf(region, neighbour, neck) != openness) {
                offer(region, neighbour, neck);
                continue;
            }
            join(neighbour, region);
            borders.join(neighbour, region, std::bind_front(offer, neighbour));
            // Its other borders are judged again once it has grown enough to change them.
            if (neighbour == kOutsideRegion || basins_[neighbour].volume < kGrown * judgedAt[neighbour]) continue;
            judgedAt[neighbour] = basins_[neighbour].volume;
            borders.forEachOf(neighbour, std::bind_front(offer, neighbour));
        }
    }

    std::vector<Basin> basins_;
    UnionFind sets_;
};

}  // namespace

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

JoinedBasins joinBasins(std::vector<Basin> basins, Necks necks) {
    const auto count = uint(basins.size());
    BasinJoiner joiner{std::move(basins), std::move(necks)};
    JoinedBasins result{.regionOfBasin = std::vector<uint>(count)};
    for (uint basin = 0; basin < count; ++basin) {
        if (joiner.of(basin) != basin) continue;
        result.regionOfBasin[basin] = uint(result.regions.size());
        result.areReversed.push_back(joiner.reversedFractionOf(basin) > 0.5);
        result.regions.push_back({joiner.kindOf(basin), float(joiner.volumeOf(basin))});
    }
    for (uint basin = 0; basin < count; ++basin) result.regionOfBasin[basin] = result.regionOfBasin[joiner.of(basin)];
    return result;
}

}  // namespace lt
