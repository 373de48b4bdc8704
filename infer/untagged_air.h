#pragma once

#include "level/trace/tracer.h"

namespace lt::infer {

/// Points in enclosed air, where a person could stand, that no volume holds. It is far quicker than inferring rooms.
std::vector<vec3> findUntaggedAir(const Level& level, const Tracer& tracer);

}  // namespace lt::infer
