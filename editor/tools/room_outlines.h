#pragma once

#include "editor/live_level.h"

namespace lt::viewer {

/// The edges of each room as one shape, without those that its parts have inside each other.
class RoomOutlines {
public:
    struct Room {
        std::vector<Segment> edges;
        std::vector<Segment> floor;  ///< those of them that run along the floor
    };

    /// Each is worked out when it is first asked for.
    const Room& of(const std::shared_ptr<const ReadyLevel>& ready, AreaId area);

private:
    std::shared_ptr<const ReadyLevel> ready_;
    std::map<AreaId, Room> rooms_;
};

/// The bounds of each area's largest part.
std::vector<Box> mainPartsOf(const AreaMap& map);

/// The rooms that are worth drawing round some `chosen` ones: their neighbours. From outside there are also those near
/// the point that the camera looks at; under a cut, the rooms that it opens.
std::vector<AreaId> roomsAround(const AreaMap& map, const std::vector<AreaId>& chosen, std::optional<vec3> focus,
                                float cutHeight);

}  // namespace lt::viewer
