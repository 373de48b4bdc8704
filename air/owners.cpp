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

#include "air/flood.h"
#include "base/parallel.h"

namespace lt {
namespace {

constexpr uint kNoPart = ~0u;

/// What the volumes and portals say of a wide cell's centre.
struct CellClaim {
    uint part = kNoPart;     ///< the one that it is well inside
    bool isInDoubt = false;  ///< it is at the face of a drawn volume, or by a drawn portal
};

CellClaim claimOf(const AreaMap& areas, vec3 point) {
    CellClaim claim;
    float depth = 0;
    // A tie goes by the volumes' order, as that of the tree changes with any edit.
    thread_local std::vector<uint> near;
    near.clear();
    areas.partTree().forEach({point, point}, [&](uint i) { near.push_back(i); });
    std::ranges::sort(near);
    for (const uint i : near) {
        const AreaPart& part = areas.parts()[i];
        const float height = part.shape.nearestFace(point).height;
        claim.isInDoubt |= !part.isHandle && std::abs(height) <= kGrowth;
        if (height > (part.isHandle ? 0 : -kGrowth)) continue;
        if (claim.part != kNoPart) {
            const AreaPart& rival = areas.parts()[claim.part];
            if (part.isHandle != rival.isHandle
                    ? part.isHandle
                    : areas.encloses(part, rival) || (!areas.encloses(rival, part) && -height <= depth))
                continue;
        }
        claim.part = i;
        depth = -height;
    }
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
    OwnerFinder(const AirMap& map, const AreaMap& areas, std::span<const uint> cells,
                std::span<const uint> withNeighbours, Owners& owners)
        : air_{map.air},
          regions_{map.regions},
          areas_{areas},
          owners_{owners},
          cells_{cells},
          claims_(air_.cells.size()) {
        parallelFor(withNeighbours.size(), [&](size_t i) { claims_[withNeighbours[i]] = {}; });
        forEachCell([&](uint cell) {
            owners_.ofCell[cell] = kNobody;
            owners_.spaces[cell] = Owners::Space::Hidden;
            owners_.ways[cell] = kNoLink;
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
        forEachCell([&](uint cell) {
            if (const uint part = claims_[cell].part; part != kNoPart && held[part].contains(regions_.ofCell[cell]))
                owners_.ofCell[cell] = Owner(areas_.parts()[part].area);
        });
        const auto spreadsTo = [&](uint next, uint link) {
            const uint part = claims_[next].part;
            const uint from = air_.links[link].other(next);
            return part != kNoPart && claims_[from].part != kNoPart && owners_.ofCell[next] == kNobody &&
                   !owners_.isInPortal[link] && air_.links[link].clearance >= kWideClearance &&
                   regions_.regions[regions_.ofCell[next]].isOpenAir() &&
                   Owner(areas_.parts()[part].area) == owners_.ofCell[from];
        };
        std::vector<uint> open = parallelCollect<uint>(cells_.size(), 1 << 16, [&](size_t i, auto& list) {
            const uint cell = cells_[i];
            if (claims_[cell].part != kNoPart && owners_.ofCell[cell] == kNobody &&
                std::ranges::any_of(air_.linksOf(cell), [&](uint link) { return spreadsTo(cell, link); }))
                list.push_back(cell);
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
        forEachCell([&](uint cell) {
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

    void forEachCell(const auto& visit) const {
        parallelFor(cells_.size(), [&](size_t i) { visit(cells_[i]); });
    }

    std::vector<Run> runsOfClaimedCells() const {
        return parallelCollect<Run>(cells_.size(), 1 << 16, [&](size_t i, std::vector<Run>& runs) {
            const uint cell = cells_[i];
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
    std::span<const uint> cells_;
    Table<CellClaim> claims_;  ///< by cell, for those and their neighbours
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

// A link's way lies within its two cells, so a portal on it reaches one of those.
void findLinksInPortals(const AirCells& air, const AreaMap& areas, std::span<const Box> bounds, Owners& owners) {
    std::vector<uint> cells = parallelCollect<uint>(bounds.size(), 16, [&](size_t i, std::vector<uint>& list) {
        air.tree.any(bounds[i].grown(kLift), [&](int cell) {
            list.push_back(uint(cell));
            return false;
        });
    });
    tbb::parallel_sort(cells);
    cells.erase(std::ranges::unique(cells).begin(), cells.end());
    std::vector<bool> isByPortal(air.cells.size());
    for (const uint cell : cells) isByPortal[cell] = true;
    parallelFor(cells.size(), [&](size_t i) {
        for (const uint index : air.linksOf(cells[i]))
            if (const AirLink& link = air.links[index]; link.cells[0] == cells[i] || !isByPortal[link.cells[0]])
                owners.isInPortal[index] = portalOnWay(air, link, areas).has_value();
    });
}

void nameAir(const AirMap& map, const AreaMap& areas, std::span<const uint> cells, std::span<const uint> withNeighbours,
             bool findsRooms, Owners& owners) {
    OwnerFinder finder{map, areas, cells, withNeighbours, owners};
    finder.nameClaimedAir();
    finder.nameOtherAir(findsRooms);
}

Owners findOwners(const AirMap& map, const AreaMap& areas, bool findsRooms, const Progress& progress) {
    const Table<uint> cells = tabulate<uint>(map.air.cells.size(), [](size_t cell) { return uint(cell); });
    Owners owners{Table<Owner>(cells.size()), Table<Owners::Space>(cells.size()), Table<uint>(cells.size()),
                  Table<Owners::Arrival>(cells.size()), Table<uint8_t>(map.air.links.size(), 0)};
    std::vector<Box> portals(areas.portals().size());
    std::ranges::transform(areas.portals(), portals.begin(), &Portal::bounds);
    findLinksInPortals(map.air, areas, portals, owners);
    report(progress, kFindingAreas, 0.1f);
    nameAir(map, areas, cells, cells, findsRooms, owners);
    floodOwners(map, cells, {}, owners, partOf(progress, 0.3f, 1));
    return owners;
}

const Owners& ownersOf(const Level& level, const Progress& progress) {
    const AirMap& map = airMapOf(*level.geometry, progress);
    const std::scoped_lock lock{level.owners->mutex};
    if (!level.owners->found)
        level.owners->found = std::make_shared<Owners>(findOwners(map, *level.areas, false, progress));
    return *level.owners->found;
}

void forgetAir(const Level& level) {
    const std::scoped_lock lock{level.geometry->airMutex, level.owners->mutex};
    level.geometry->air.reset();
    level.owners->found.reset();
}

}  // namespace lt
