#include "bake/doors/zones.h"

#include "geometry/union_find.h"

namespace lt {

Zones::Zones(const AreaMap& map, std::span<const AreaId> sources)
    : map_{map}, hasSource_(map.names().size()), anyDoors_(hasSource_.size()) {
    UnionFind joined{map.names().size()};
    for (const Portal& portal : map.portals())
        if (portal.passesLight() && !portal.firstOpening) joined.join(uint(portal.back), uint(portal.front));
    for (uint area = 0; area < map.names().size(); ++area) zones_.push_back(joined.rootOf(area));
    for (const AreaId area : sources) hasSource_[zones_[size_t(area)]] = true;
    for (size_t door = 0; door < map.doors().size(); ++door) {
        const Portal& portal = map.portalOf(door);
        for (const AreaId area : {portal.back, portal.front}) anyDoors_[zones_[size_t(area)]].doors[0] = uint16_t(door);
    }
}

bool Zones::lets(AreaId area, const DoorSet& doors) const {
    std::vector<uint> reached{zones_[size_t(area)]};
    for (size_t next = 0; next < reached.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows
        if (hasSource_[reached[next]]) return true;
        for (const uint16_t door : doors) {
            const Portal& portal = map_.portalOf(door);
            const uint back = zones_[size_t(portal.back)];
            const uint front = zones_[size_t(portal.front)];
            const uint beyond = back == reached[next] ? front : back;
            if ((back == reached[next] || front == reached[next]) && std::ranges::count(reached, beyond) == 0)
                reached.push_back(beyond);
        }
    }
    return false;
}

}  // namespace lt
