// Gives all air an owner.
//
//   1. A volume names the wide air that is well inside it, as far as that hangs together with the room that it was
//      drawn for. So it does not take the street where it sticks out of a wall.
//   2. The rest of the outside is the exterior's, and each room that no volume holds is its own.
//   3. From there the owners flood all other air, each cell by the way of least resistance. So two owners meet where
//      the air between them is narrowest, or else in a portal. What no flood reaches is hidden.
#include "air/owners.h"

#include <tbb/parallel_sort.h>

#include <map>

#include "air/presorted_queue.h"
#include "base/parallel.h"
#include "geometry/union_find.h"
#include "level/zoning/air_tree.h"

namespace lt {
namespace {

constexpr uint kNoPart = ~0u;

/// What the volumes and portals say of a wide cell's centre.
struct CellClaim {
    uint part = kNoPart;     ///< the one that it is well inside
    bool isInDoubt = false;  ///< it is at the face of a drawn volume, or by a drawn portal
};

CellClaim claimOf(const AreaMap& areas, vec3 point) {
    constexpr float kMaxReveal = 1;
    CellClaim claim;
    float depth = 0;
    areas.partTree().forEach({point, point}, [&](uint i) {
        const AreaPart& part = areas.parts()[i];
        const float height = part.shape.nearestFace(point).height;
        claim.isInDoubt |= !part.isHandle && std::abs(height) <= kGrowth;
        if (height > (part.isHandle ? 0 : -kGrowth)) return;
        if (claim.part != kNoPart) {
            const AreaPart& rival = areas.parts()[claim.part];
            if (part.isHandle != rival.isHandle
                    ? part.isHandle
                    : areas.encloses(part, rival) || (!areas.encloses(rival, part) && -height <= depth))
                return;
        }
        claim.part = i;
        depth = -height;
    });
    areas.portalTree().forEach(Box{point, point}.grown(kMaxReveal), [&](uint i) {
        const Portal& portal = areas.portals()[i];
        if (portal.isInferred) return;
        claim.isInDoubt |= maxOf(abs(portal.toLocal(point)) - portal.halfSize) < kMaxReveal;
        if (portal.contains(point)) claim.part = kNoPart;
    });
    return claim;
}

class OwnerFinder {
public:
    OwnerFinder(const AirMap& map, const AreaMap& areas, Owners& owners)
        : air_{map.air},
          regions_{map.regions},
          areas_{areas},
          owners_{owners},
          claims_(air_.cells.size()),
          isInPortal_(air_.links.size()),
          isPastPortal_(air_.cells.size()) {
        parallelFor(claims_.size(), [&](size_t cell) {
            if (regions_.ofCell[cell] != kNoRegion) claims_[cell] = claimOf(areas, air_.cells[cell].centre);
        });
        if (!areas.portals().empty())
            parallelFor(isInPortal_.size(),
                        [&](size_t i) { isInPortal_[i] = portalOnWay(air_, air_.links[i], areas).has_value(); });
    }

    /// Step 1.
    void nameClaimedAir() {
        std::vector<std::map<uint, double>> held(areas_.parts().size());  // by part and region
        std::map<std::pair<AreaId, uint>, double> heldByArea;
        for (size_t cell = 0; cell < claims_.size(); ++cell)
            if (const uint part = claims_[cell].part; part != kNoPart)
                held[part][regions_.ofCell[cell]] += air_.cells[cell].volume;
        for (size_t part = 0; part < held.size(); ++part)
            for (const auto& [region, volume] : held[part]) heldByArea[{areas_.parts()[part].area, region}] += volume;

        // A part is drawn for the rooms that its area mostly holds, or failing those for what it holds the most of.
        for (size_t part = 0; part < held.size(); ++part) {
            std::map<uint, double>& own = held[part];
            const auto isHeldRoom = [&](const auto& entry) {
                const Region& region = regions_.regions[entry.first];
                return region.kind == Region::Kind::Room &&
                       2 * heldByArea[{areas_.parts()[part].area, entry.first}] > region.volume;
            };
            if (std::ranges::any_of(own, isHeldRoom))
                std::erase_if(own, std::not_fn(isHeldRoom));
            else if (!own.empty())
                own = {*std::ranges::max_element(own, {}, [](const auto& entry) { return entry.second; })};
        }
        parallelFor(claims_.size(), [&](size_t cell) {
            if (const uint part = claims_[cell].part; part != kNoPart && held[part].contains(regions_.ofCell[cell]))
                owners_.ofCell[cell] = Owner(areas_.parts()[part].area);
        });
        const auto spreadsTo = [&](uint next, uint link) {
            const uint part = claims_[next].part;
            return part != kNoPart && owners_.ofCell[next] == kNobody && !isInPortal_[link] &&
                   air_.links[link].clearance >= kWideClearance &&
                   regions_.regions[regions_.ofCell[next]].isOpenAir() &&
                   Owner(areas_.parts()[part].area) == owners_.ofCell[air_.links[link].other(next)];
        };
        std::vector<uint> open = parallelCollect<uint>(claims_.size(), 1 << 16, [&](size_t cell, auto& list) {
            if (std::ranges::any_of(air_.linksOf(cell), [&](uint link) { return spreadsTo(uint(cell), link); }))
                list.push_back(uint(cell));
        });
        while (!open.empty()) {
            const uint cell = open.back();
            open.pop_back();
            owners_.ofCell[cell] = Owner(areas_.parts()[claims_[cell].part].area);
            for (const uint link : air_.linksOf(cell))
                if (const uint next = air_.links[link].other(cell); spreadsTo(next, link)) open.push_back(next);
        }
    }

    /// Step 2.
    void nameOtherAir(bool findsRooms) {
        struct Tally {
            double volume = 0;
            Owner heir = kNobody;  ///< of the air that is left
            bool isShared = false;
        };
        std::vector<Tally> tallies(regions_.regions.size());
        for (size_t cell = 0; cell < claims_.size(); ++cell) {
            if (owners_.ofCell[cell] == kNobody) continue;
            Tally& tally = tallies[regions_.ofCell[cell]];
            tally.volume += air_.cells[cell].volume;
            tally.isShared |= !areas_.parts()[claims_[cell].part].isHandle ||
                              (tally.heir != kNobody && tally.heir != owners_.ofCell[cell]);
            tally.heir = owners_.ofCell[cell];
        }
        for (uint r = 0; r < tallies.size(); ++r) {
            const Region& region = regions_.regions[r];
            Tally& tally = tallies[r];
            const bool isHeld =
                2 * tally.volume > region.volume || (!tally.isShared && owners_.ofCell[region.widestCell] != kNobody);
            const size_t number = areas_.names().size() + owners_.newRooms.size();
            if (region.kind == Region::Kind::Room && !isHeld && findsRooms && number < kMaxAreas) {
                tally.heir = Owner(number);
                owners_.newRooms.push_back(r);
            } else if (region.kind == Region::Kind::Outside || (region.kind == Region::Kind::Room && !isHeld)) {
                tally.heir = Owner(AreaId::Exterior);
            } else if (tally.isShared) {
                tally.heir = kNobody;
            }
        }
        parallelFor(claims_.size(), [&](size_t cell) {
            const uint r = regions_.ofCell[cell];
            if (r == kNoRegion) return;
            Owner& owner = owners_.ofCell[cell];
            const Region& region = regions_.regions[r];
            if (owner == kNobody && (!claims_[cell].isInDoubt || region.widestCell == cell)) owner = tallies[r].heir;
            if (owner != kNobody || region.isOpenAir()) owners_.spaces[cell] = Owners::Space::Open;
        });
    }

    /// Step 3, by Dijkstra's algorithm. Each body of air that has no owner yet is flooded by itself.
    void flood() {
        std::vector<float> costs(air_.cells.size(), kInfinity);
        std::vector<uint8_t> isDone(costs.size());
        for (size_t cell = 0; cell < costs.size(); ++cell) isDone[cell] = owners_.ofCell[cell] != kNobody;
        const auto improves = [&](uint cell, uint link, float cost) {
            if (cost >= costs[cell]) return false;
            costs[cell] = cost;
            owners_.ways[cell] = link;
            return true;
        };
        using Entry = std::pair<float, uint>;
        const auto addIfBesideOwned = [&](size_t cell, std::vector<Entry>& list) {
            if (isDone[cell]) return;
            for (const uint link : air_.linksOf(cell))
                if (const uint from = air_.links[link].other(uint(cell)); isDone[from])
                    improves(uint(cell), link, resistanceOf(from, link));
            if (costs[cell] < kInfinity) list.emplace_back(costs[cell], cell);
        };
        UnionFind bodies{costs.size()};
        parallelFor(air_.links.size(), [&](size_t i) {
            if (const auto [a, b] = air_.links[i].cells; !isDone[a] && !isDone[b]) bodies.joinUnderLower(a, b);
        });
        std::vector<Entry> starts = parallelCollect<Entry>(costs.size(), 1 << 16, addIfBesideOwned);
        const auto bodyOf = [&](const Entry& entry) { return bodies.rootOf(entry.second); };
        tbb::parallel_sort(
            starts, [&](const Entry& a, const Entry& b) { return std::pair{bodyOf(a), a} < std::pair{bodyOf(b), b}; });
        std::vector<std::span<const Entry>> byBody;
        for (std::span<const Entry> rest = starts; !rest.empty(); rest = rest.subspan(byBody.back().size())) {
            const auto isOther = [&](const Entry& entry) { return bodyOf(entry) != bodyOf(rest[0]); };
            byBody.emplace_back(rest.begin(), std::ranges::find_if(rest, isOther));
        }

        std::vector<uint8_t> isGlimpsed(costs.size());
        parallelFor(byBody.size(), [&](size_t body) {
            PresortedQueue<Entry> queue{byBody[body]};
            while (!queue.empty()) {
                const auto [cost, cell] = queue.pop();
                if (std::exchange(isDone[cell], 1)) continue;
                for (const uint link : air_.linksOf(cell)) __builtin_prefetch(&air_.links[link]);
                enter(cell, isGlimpsed);
                for (const uint link : air_.linksOf(cell))
                    if (const uint next = air_.links[link].other(cell);
                        !isDone[next] && improves(next, link, cost + resistanceOf(cell, link)))
                        queue.push({costs[next], next});
            }
        });
    }

private:
    float resistanceOf(uint from, uint index) const {
        constexpr float kThroughGlass = 1e10f;  // more than any gap's
        constexpr float kThroughPortal = 2000;  // more than any wide air's, and less than a crack's
        // A gap's sides are seen from both its ends, and must not glow in the room.
        constexpr float kExteriorInGaps = 8;
        // A sliver of air beside a portal belongs to the open air that it lies in.
        constexpr float kPastPortal = 100;
        const AirLink& link = air_.links[index];
        if (link.isGlass()) return kThroughGlass;
        const uint way = owners_.ways[from];
        const float length = way == kNoLink ? 0 : distance(air_.links[way].point, link.point);
        const bool isExteriorInGap = link.clearance < kWideClearance && owners_.ofCell[from] == Owner(AreaId::Exterior);
        return (length + link.clearance) / (link.clearance * link.clearance) * (isExteriorInGap ? kExteriorInGaps : 1) *
                   (isPastPortal_[from] && link.clearance < kWideClearance ? kPastPortal : 1) +
               (isInPortal_[index] ? kThroughPortal : 0);
    }

    /// `isGlimpsed` says of each cell whether its way passes a gap that nobody sees much through.
    void enter(uint cell, std::vector<uint8_t>& isGlimpsed) {
        using enum Owners::Space;
        constexpr float kMinPeephole = 0.01f;  // of clearance
        const AirLink& way = air_.links[owners_.ways[cell]];
        const uint from = way.other(cell);
        owners_.ofCell[cell] = owners_.ofCell[from];
        isPastPortal_[cell] = isPastPortal_[from] || isInPortal_[owners_.ways[cell]];
        if (owners_.spaces[cell] == Open) return;
        isGlimpsed[cell] = isGlimpsed[from] || (!way.isGlass() && way.clearance < kMinPeephole);
        const bool isHidden =
            owners_.spaces[from] == Hidden || (isGlimpsed[cell] && regions_.ofCell[cell] != kNoRegion);
        owners_.spaces[cell] = isHidden ? Hidden : Narrow;
    }

    const AirCells& air_;
    const Regions& regions_;
    const AreaMap& areas_;
    Owners& owners_;
    std::vector<CellClaim> claims_;
    std::vector<uint8_t> isInPortal_;    ///< by link
    std::vector<uint8_t> isPastPortal_;  ///< by cell: its way passes one
};

}  // namespace

std::optional<PortalId> portalOnWay(const AirCells& air, const AirLink& link, const AreaMap& areas) {
    const std::array ends{air.cells[link.cells[0]].centre, air.cells[link.cells[1]].centre};
    std::optional<PortalId> found;
    const Box box{min(link.point, min(ends[0], ends[1])), max(link.point, max(ends[0], ends[1]))};
    if (!areas.portalTree().any(box)) return {};
    areas.portalTree().forEach({link.point, link.point}, [&](uint i) {
        if (areas.portals()[i].contains(link.point)) found = PortalId(i);
    });
    for (const vec3 end : ends)
        if (const auto crossed = found ? std::nullopt : areas.firstPortalOn({link.point, end}, false))
            found = crossed->first;
    return found;
}

Owners::Owners(const AirMap& map, const AreaMap& areas, bool findsRooms)
    : ofCell(map.air.cells.size(), kNobody), spaces(ofCell.size(), Space::Hidden), ways(ofCell.size(), kNoLink) {
    OwnerFinder finder{map, areas, *this};
    finder.nameClaimedAir();
    finder.nameOtherAir(findsRooms);
    finder.flood();
}

PlaneTree ownerTree(const AirMap& map, const Owners& owners, const AreaMap& areas) {
    std::vector<bool> hasHandle(areas.names().size());
    for (const AreaPart& part : areas.parts())
        if (part.isHandle) hasHandle[size_t(part.area)] = true;
    return relabelled(map.air.tree, [&](int cell) {
        const Owner owner = owners.ofCell[cell];
        if (map.air.cells[cell].isSolid) return PlaneTree::leaf(kSolidAir);
        if (owner == kNobody || owners.spaces[cell] == Owners::Space::Hidden) return PlaneTree::leaf(kHiddenAir);
        // Outdoors, a drawn area ends where its volume does, which may be in the middle of a cell.
        return PlaneTree::leaf(map.regions.ofCell[cell] == kOutsideRegion && !hasHandle[owner] ? 0 : owner);
    });
}

}  // namespace lt
