#pragma once

#include "level/lights/openings.h"
#include "lsao/door_state.h"

namespace lt {

/// Joins the cells of a level's moving rooms to its own, so that shaders read them as any others. A room rides by the
/// frames of its grids and portals, and takes in the light round it by the values of its cells.
class RidingCells {
public:
    /// A room that the bake lacks is dark. The level must outlive it.
    RidingCells(const Level& level, const Bake& bake);

    /// The level's own areas, portals, bricks and cells keep their numbers.
    const Bake& joined() const { return joined_; }

    /// What replaces a part of one of the joined tables.
    struct Patch {
        std::optional<DoorTable> table;  ///< or else the grids
        size_t offset;
        std::vector<uint8_t> bytes;
    };
    /// All that has changed since the last call. `outer` is the joined bake with its `doors` as they are.
    std::vector<Patch> ride(const std::vector<Ride>& rides, const Bake& outer, const std::vector<float>& doors,
                            const Daylight& day);
    /// The next ride() then gives all the rooms' cells.
    void setLamps(const LampFactors& factors);

private:
    /// What falls on one of a room's openings, as the level's own cells and layers would hold it.
    struct OuterLight {
        float ambient = 0;
        std::array<vec3, 2> layers{};  ///< by kLsaoLampLayer and kLsaoSunLayer
        vec3 sun{0};                   ///< direct

        bool operator==(const OuterLight&) const = default;
    };
    struct Opening {
        PortalId portal;
        std::unique_ptr<DoorState> alone;  ///< with the others shut
        std::optional<OuterLight> light;
    };
    struct Room {
        std::unique_ptr<DoorState> doors;  ///< null if the bake lacks it
        uint firstBrick = 0;
        uint firstCell = 0;
        std::vector<Opening> openings;
        std::optional<Ride> ride;
        bool isStale = true;
    };

    void addFrames(const Room& room, const Ride& ride, std::vector<Patch>& patches) const;
    void addCells(const Room& room, std::vector<Patch>& patches) const;

    Tracer tracer_;
    Bake joined_;
    std::vector<Room> rooms_;
};

}  // namespace lt
