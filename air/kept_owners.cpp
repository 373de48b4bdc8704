// Finds the owners of the air again in a box round an edit.
//
//   1. The box grows until it holds each area and each room that it meets, as those are judged whole.
//   2. The air in it is named and flooded, with the air round it as it was.
//   3. If the cells along its rim have come out as before, nothing beyond them can change. Otherwise it grows again.
#include "air/kept_owners.h"

#include <utility>

#include "air/flood.h"
#include "base/parallel.h"
#include "level/zoning/map_change.h"

namespace lt {
namespace {

/// In place of an area that is gone.
constexpr Owner kLostOwner = kNobody - 1;

/// The cells that a box meets and those beside them, and the cells beside those. All are sorted.
struct Neighbourhood {
    Neighbourhood(const AirCells& air, const Box& box) {
        std::vector<bool> isKnown(air.cells.size());
        const auto addNeighbours = [&](size_t count, std::vector<uint>& list) {
            for (size_t i = 0; i < count; ++i)
                for (const uint link : air.linksOf(cells[i]))
                    if (const uint other = air.links[link].other(cells[i]); !isKnown[other]) {
                        isKnown[other] = true;
                        list.push_back(other);
                    }
            std::ranges::sort(list);
        };
        air.tree.any(box.grown(kLift), [&](int cell) {
            isKnown[cells.emplace_back(cell)] = true;
            return false;
        });
        addNeighbours(cells.size(), cells);
        addNeighbours(cells.size(), rim);
    }

    std::vector<uint> cells, rim;
};

class OwnerKeeper {
public:
    OwnerKeeper(const AirMap& map, const AreaMap& areas, const Owners& earlier, const AreaMap& earlierAreas)
        : map_{map}, areas_{areas}, earlier_{earlier}, change_{earlierAreas, areas}, bounds_(areas.names().size()) {
        for (const AreaPart& part : areas.parts()) bounds_[size_t(part.area)].add(part.reach());
        change_.parts.keepOrder();  // ties between volumes go by their order
    }

    Owners run() const {
        Box box;
        std::vector<Box> portals;
        change_.forEachChangedPart([&](const AreaPart& part, std::optional<AreaId> area) {
            box.add(part.reach());
            if (area) box.add(bounds_[size_t(*area)]);
        });
        change_.forEachChangedPortal(change_.portalShapes, [&](const Portal& portal, auto) {
            box.add(portals.emplace_back(portal.bounds()).grown(kMaxReveal));
        });
        box = withWholeRooms(box);
        if (holdsMostVolumes(box)) return findOwners(map_, areas_, false);

        Owners owners = renumbered();
        findLinksInPortals(map_.air, areas_, portals, owners);
        while (!box.empty() && !shareOutAgain(box, owners)) {
            box = withWholeRooms(box.grown(maxOf(box.size()) / 4));
            if (holdsMostVolumes(box)) return findOwners(map_, areas_, false);
        }
        return owners;
    }

private:
    /// Then it is quicker to start afresh.
    bool holdsMostVolumes(const Box& box) const {
        size_t count = 0;
        areas_.partTree().forEach(box, [&](uint) { ++count; });
        return 2 * count >= areas_.parts().size();
    }

    /// Step 1.
    Box withWholeRooms(Box box) const {
        for (Box before; std::exchange(before, box) != box;) {
            areas_.partTree().forEach(before, [&](uint part) { box.add(bounds_[size_t(areas_.parts()[part].area)]); });
            map_.regions.tree.forEach(before, [&](uint region) { box.add(map_.regions.regions[region].bounds); });
        }
        return box;
    }

    Owner earlierOwnerOf(size_t cell) const {
        const Owner owner = earlier_.ofCell[cell];
        return owner == kNobody ? owner : Owner(change_.laterArea(AreaId(owner)).value_or(AreaId(kLostOwner)));
    }

    Owners renumbered() const {
        return {tabulate<Owner>(earlier_.ofCell.size(), [&](size_t cell) { return earlierOwnerOf(cell); }),
                copyOf(earlier_.spaces), copyOf(earlier_.ways), copyOf(earlier_.arrivals), copyOf(earlier_.isInPortal)};
    }

    /// Steps 2 and 3.
    bool shareOutAgain(const Box& box, Owners& owners) const {
        const AirCells& air = map_.air;
        const Neighbourhood near{air, box};
        std::vector<uint> inside;
        std::ranges::copy_if(near.cells, std::back_inserter(inside),
                             [&](uint cell) { return box.contains(air.cells[cell].centre); });
        nameAir(map_, areas_, inside, near.cells, false, owners);
        floodOwners(map_, near.cells, near.rim, owners);

        const auto isAsBefore = [&](uint cell) {
            return owners.ofCell[cell] == earlierOwnerOf(cell) && owners.spaces[cell] == earlier_.spaces[cell] &&
                   owners.ways[cell] == earlier_.ways[cell] && owners.arrivals[cell] == earlier_.arrivals[cell];
        };
        return std::ranges::all_of(near.rim, [&](uint cell) {
            return owners.isNamed(cell) || std::ranges::all_of(air.linksOf(cell), [&](uint link) {
                       return isAsBefore(air.links[link].other(cell));
                   });
        });
    }

    const AirMap& map_;
    const AreaMap& areas_;
    const Owners& earlier_;
    MapChange change_;
    std::vector<Box> bounds_;  ///< by area, of all that its volumes can claim
};

}  // namespace

Owners ownersAfterEdit(const AirMap& map, const AreaMap& areas, const Owners& earlier, const AreaMap& earlierAreas) {
    return OwnerKeeper{map, areas, earlier, earlierAreas}.run();
}

}  // namespace lt
