#pragma once

#include "geometry/matches.h"
#include "lsao/area_map.h"

namespace lt {

uint64_t hashShape(std::span<const Triangle> triangles, uint64_t seed);

/// By their names.
Matches matchAreas(const AreaMap& earlier, const AreaMap& later);

/// What an area map shares with an earlier one. Areas go by name.
class MapChange {
public:
    /// Both must outlive it.
    MapChange(const AreaMap& earlier, const AreaMap& later);

    std::optional<AreaId> earlierArea(AreaId area) const { return areaNumbered(areas.earlierOf[size_t(area)]); }
    std::optional<AreaId> laterArea(AreaId area) const { return areaNumbered(areas.laterOf[size_t(area)]); }

    /// Calls `visit(part, its area now)` for those that only one of the maps has.
    void forEachChangedPart(const auto& visit) const {
        parts.forEachUnmatched([&](size_t i) { visit(earlier_.parts()[i], laterArea(earlier_.parts()[i].area)); },
                               [&](size_t i) { visit(later_.parts()[i], std::optional{later_.parts()[i].area}); });
    }
    /// Likewise `visit(portal, the areas at its ends now)`, by `portals` or by `portalShapes`.
    void forEachChangedPortal(const Matches& matches, const auto& visit) const {
        using Ends = std::array<std::optional<AreaId>, 2>;
        matches.forEachUnmatched(
            [&](size_t i) {
                const Portal& portal = earlier_.portals()[i];
                visit(portal, Ends{laterArea(portal.back), laterArea(portal.front)});
            },
            [&](size_t i) { visit(later_.portals()[i], Ends{later_.portals()[i].back, later_.portals()[i].front}); });
    }

    Matches areas;
    Matches parts;  ///< of the same shape and area
    Matches portalShapes;
    Matches portals;  ///< the same in all but their names

private:
    static std::optional<AreaId> areaNumbered(uint number) {
        return number == Matches::kNone ? std::nullopt : std::optional{AreaId(number)};
    }

    const AreaMap& earlier_;
    const AreaMap& later_;
};

}  // namespace lt
