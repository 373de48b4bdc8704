#pragma once

#include <map>

#include "level/level.h"

namespace lt {

/// Where a level's nodes are, in its file's coordinates. A fault is remembered together with the centre of its node,
/// which tells how far to look for it once the level has moved.
class Landmarks {
public:
    Landmarks() = default;
    explicit Landmarks(const Level& level);

    /// The centre of the nearest mesh or volume of that name.
    std::optional<dvec3> find(const std::string& node, dvec3 near) const;

    dvec3 origin{0};  ///< the scene's

private:
    std::multimap<std::string, dvec3> centres_;
};

}  // namespace lt
