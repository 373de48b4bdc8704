#pragma once

#include "lsao/area_map.h"

namespace lt {

/// In place of a place's number: the side faces hidden space, and gets no baked light.
constexpr int kHiddenPlace = -1;

/// An export names a place by one number. The areas come first, and then each doorway's back and front.
inline int placeNumber(const AreaMap& map, Place place) {
    if (place.portal == kNoPortal) return int(place.area);
    return int(map.names().size()) + 2 * place.portal + int(place.area == map.portals()[place.portal].front);
}

inline AreaId areaOfPlace(const AreaMap& map, int number) {
    const int inDoorways = number - int(map.names().size());
    if (inDoorways < 0) return AreaId(number);
    const Portal& portal = map.portals()[inDoorways / 2];
    return inDoorways % 2 == 0 ? portal.back : portal.front;
}

}  // namespace lt
