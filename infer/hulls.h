#pragma once

#include "infer/rooms.h"

namespace lt::infer {

/// A box along the site's axes, less what lies above any of the planes. In metres along those axes.
struct Hull {
    Box box;
    std::vector<vec4> planes;
};

/// By owner, a few hulls that hold its air and no other's, largest first.
std::vector<std::vector<Hull>> fitHulls(const Obstacles& obstacles, const Space& space, Rooms& rooms);

}  // namespace lt::infer
