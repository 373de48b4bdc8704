#pragma once

#include "air/owners.h"

namespace lt {

/// A box along a room's axes, less what lies above any of the planes. In metres along those axes.
struct Hull {
    Box box;
    std::vector<vec4> planes;
};

/// What stands for a room in an editor and in a file. No light depends on how well it fits.
struct Handle {
    mat3 axes{1};
    std::vector<Hull> hulls;  ///< the first holds the room's widest air
};

/// For each new room, a few hulls that hold most of its open air and no other owner's.
std::vector<Handle> fitHandles(const AirMap& map, const Owners& owners, size_t firstNewOwner);

}  // namespace lt
