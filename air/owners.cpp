// Gives all air an owner.
//
//   1. A volume names the wide air that is well inside it, as far as that hangs together with the room that it was
//      drawn for. So it does not take the street where it sticks out of a wall.
//   2. The rest of the outside is the exterior's, and each room that no volume holds is its own.
//   3. From there the owners flood all other air, each cell by the way of least resistance. So two owners meet where
//      the air between them is narrowest, or else in a portal. What no flood reaches is hidden.
#include "air/owners.h"

#include <atomic>
#include <map>

#include "air/flood.h"
#include "base/parallel.h"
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

/// By link, whether its way has a portal. That way lies within the link's two cells, so a portal reaches one of those.
std::vector<uint8_t> findLinksInPortals(const AirCells& air, const AreaMap& areas) {
    std::vector<uint8_t> isByPortal(air.cells.size());
    parallelFor(areas.portals().size(), [&](size_t portal) {
        air.tree.any(areas.portals()[portal].bounds().grown(kLift), [&](int cell) {
            std::atomic_ref{isByPortal[cell]}.store(1, std::memory_order_relaxed);
            return false;
        });
    });
    std::vector<uint8_t> isInPortal(air.links.size());
    parallelFor(air.cells.size(), [&](size_t cell) {
        for (const uint index : isByPortal[cell] ? air.linksOf(cell) : std::span<const uint>{})
            if (const AirLink& link = air.links[index]; link.cells[0] == cell || !isByPortal[link.cells[0]])
                isInPortal[index] = portalOnWay(air, link, areas).has_value();
    });
    return isInPortal;
}

class OwnerFinder {
public:
    OwnerFinder(const AirMap& map, const AreaMap& areas, std::span<const uint8_t> isInPortal, Owners& owners)
        : air_{map.air}, regions_{map.regions}, areas_{areas}, owners_{owners}, isInPortal_{isInPortal} {
        resizeInParallel(claims_, air_.cells.size());
        parallelFor(claims_.size(), [&](size_t cell) {
            if (regions_.ofCell[cell] != kNoRegion) claims_[cell] = claimOf(areas, air_.cells[cell].centre);
        });
    }

    /// Step 1.
    void nameClaimedAir() {
        std::vector<std::map<uint, double>> held(areas_.parts().size());  // by part and region
        std::map<std::pair<AreaId, uint>, double> heldByArea;
        for (const Run& run : runsOfClaimedCells()) held[run.part][run.region] += run.volume;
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
            if (claims_[cell].part != kNoPart && owners_.ofCell[cell] == kNobody &&
                std::ranges::any_of(air_.linksOf(cell), [&](uint link) { return spreadsTo(uint(cell), link); }))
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
        for (const Run& run : runsOfClaimedCells()) {
            if (run.owner == kNobody) continue;
            Tally& tally = tallies[run.region];
            tally.volume += run.volume;
            tally.isShared |= !areas_.parts()[run.part].isHandle || (tally.heir != kNobody && tally.heir != run.owner);
            tally.heir = run.owner;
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

private:
    /// Cells that follow each other, and have the same claim, region and owner.
    struct Run {
        uint part;
        uint region;
        Owner owner;
        double volume = 0;
    };

    std::vector<Run> runsOfClaimedCells() const {
        return parallelCollect<Run>(claims_.size(), 1 << 16, [&](size_t cell, std::vector<Run>& runs) {
            if (claims_[cell].part == kNoPart) return;
            const Run own{claims_[cell].part, regions_.ofCell[cell], owners_.ofCell[cell]};
            const auto keyOf = [](const Run& run) { return std::tie(run.part, run.region, run.owner); };
            if (runs.empty() || keyOf(runs.back()) != keyOf(own)) runs.push_back(own);
            runs.back().volume += air_.cells[cell].volume;
        });
    }

    const AirCells& air_;
    const Regions& regions_;
    const AreaMap& areas_;
    Owners& owners_;
    std::vector<CellClaim> claims_;
    std::span<const uint8_t> isInPortal_;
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
    const std::vector<uint8_t> isInPortal = findLinksInPortals(map.air, areas);
    OwnerFinder finder{map, areas, isInPortal, *this};
    finder.nameClaimedAir();
    finder.nameOtherAir(findsRooms);
    floodOwners(map, isInPortal, *this);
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
