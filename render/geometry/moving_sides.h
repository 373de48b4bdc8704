#pragma once

#include "level/zoning/moving_rooms.h"

namespace lt {

/// Finds the places that the sides of moving triangles face, in one pose. Both arguments must outlive it.
class MovingSides {
public:
    MovingSides(const Level& level, const std::vector<Ride>& rides);

    /// Those of the moving rooms' walls, where they are now. In the table they follow the level's own.
    const std::vector<Cut>& cuts() const { return cuts_; }

    /// Whether all that lies within the box is outdoors.
    bool isOutdoors(const Box& box) const;
    /// The codes of a front and a back.
    uvec2 of(const Triangle& triangle) const;
    /// The same for a surface of a moving room's own level, which is now that triangle.
    uvec2 ofWall(size_t ride, const Surface& surface, const Triangle& triangle) const;

private:
    uint outerCodeOf(size_t ride, uint code) const;

    const Level& level_;
    const std::vector<Ride>& rides_;
    std::vector<uint> firstCuts_;  ///< by ride
    std::vector<Cut> cuts_;
};

}  // namespace lt
