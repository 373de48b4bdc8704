#include "air/owner_trees.h"

#include "level/zoning/map_change.h"

namespace lt {
namespace {

/// What one level's trees give for each cell of the map.
class CellNumbers {
public:
    explicit CellNumbers(const Level& level)
        : map_{airMapOf(*level.geometry)}, owners_{ownersOf(level)}, hasHandle_(level.areas->names().size()) {
        for (const AreaPart& part : level.areas->parts())
            if (part.isHandle) hasHandle_[size_t(part.area)] = 1;
    }

    int at(int cell) const { return map_.air.cells[cell].isSolid ? kSolidAir : ofAir(cell); }

    /// For a cell that is no solid.
    int ofAir(int cell) const {
        const Owner owner = owners_.ofCell[cell];
        if (owner == kNobody || owners_.spaces[cell] == Owners::Space::Hidden) return kHiddenAir;
        // Outdoors, a drawn area ends where its volume does, which may be in the middle of a cell.
        return owner != 0 && hasHandle_[owner] == 0 && map_.regions.ofCell[cell] == kOutsideRegion ? 0 : owner;
    }

private:
    const AirMap& map_;
    const Owners& owners_;
    std::vector<uint8_t> hasHandle_;  ///< by area
};

}  // namespace

AirTrees ownerTrees(const Level& level, const Level* earlier) {
    const AirCells& air = airMapOf(*level.geometry).air;
    const CellNumbers numbers{level};
    const auto numberOf = [&](int cell) { return numbers.at(cell); };
    if (!earlier) return writeAirTrees(air.tree, air.axes, numberOf);

    const CellNumbers before{*earlier};
    const Matches areas = matchAreas(*earlier->areas, *level.areas);
    const auto areAsBefore = [&](int first, int last) {
        for (int cell = first; cell <= last; ++cell) {
            const int old = before.ofAir(cell);
            if (uint(numbers.ofAir(cell)) != (old == kHiddenAir ? old : areas.laterOf[old])) return false;
        }
        return true;
    };
    const EarlierAir known{
        {earlier->air.get(), &earlier->areas->air()}, earlier->airBranches, areas.laterOf, areAsBefore};
    return writeAirTrees(air.tree, air.axes, numberOf, &known);
}

}  // namespace lt
