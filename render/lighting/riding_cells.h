#pragma once

#include "level/lights/light.h"
#include "lsao/door_state.h"

namespace lt {

/// Joins the cells of a level's moving rooms to its own, so that shaders read them as any others. A room rides by the
/// frames of its grids and portals, and takes in the light round it by the values of its cells.
class RidingCells {
public:
    /// A room that the bake lacks is dark.
    RidingCells(const Level& level, const Bake& bake);

    /// The level's own areas, portals, bricks and cells keep their numbers.
    const Bake& joined() const { return joined_; }

    /// What replaces a part of one of the joined tables.
    struct Patch {
        std::optional<DoorTable> table;  ///< or else the grids
        size_t offset;
        std::vector<uint8_t> bytes;
    };
    /// All that has changed since the last call. `outer` is the joined bake with its doors as they are.
    std::vector<Patch> ride(const std::vector<Ride>& rides, const Bake& outer);
    /// The next ride() then gives all the rooms' cells.
    void setLamps(const LampFactors& factors);

private:
    struct Room {
        std::unique_ptr<DoorState> doors;  ///< null if the bake lacks it
        uint firstBrick = 0;
        uint firstCell = 0;
        std::optional<Ride> ride;
        std::optional<OuterLight> light;
    };

    void addFrames(const Room& room, const Ride& ride, std::vector<Patch>& patches) const;
    void addCells(const Room& room, const OuterLight& light, std::vector<Patch>& patches) const;

    Bake joined_;
    std::vector<Room> rooms_;
};

}  // namespace lt
