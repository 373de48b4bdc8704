#pragma once

#include "level/lights/emitters.h"

namespace lt {

/// The even light that a source gives a room in which it has no stop, for each unit of its flux.
struct RoomFill {
    float direct = 0;
    vec3 bounce{0};
};

/// By area. The exterior has none.
std::vector<RoomFill> findRoomFills(const Level& level, float maxAlbedo);

/// A source's light, summed over all the surfaces round it: light times square metres.
vec3 fluxOf(const PlacedLamp& lamp);
vec3 fluxOf(const Emitter& emitter);

}  // namespace lt
