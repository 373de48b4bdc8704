#pragma once

#include "validation/leaks/crossings.h"

namespace lt {

/// One connected opening out of a room, as measured.
struct Hole {
    std::vector<Crossing> crossings;
    AreaId room;
    AreaId beyond;
    bool isIndirect = false;      ///< it leads there only by bounces through hidden space
    float bendWidth = kInfinity;  ///< of a gap that turns a corner, beyond that
    bool letsSunIn = false;       ///< a straight line rises through it from the room to the sky
    std::vector<vec3> trail;
    vec3 position{0};
    Box bounds;
    float width = 0;  ///< across its narrower way, where that is widest
    float length = 0;
    float area = 0;
    std::vector<InstanceId> rim;     ///< the instance that stopped each measuring line
    std::vector<vec3> outline;       ///< where those lines stopped
    std::vector<Segment> spans;      ///< along its middle, as far as each of those lines could slide lengthwise
    vec3 direction{0};               ///< that they went, out of the room
    vec3 across{0};                  ///< the direction of its width
    std::optional<PortalId> portal;  ///< the portal beside it, if it is the rest of that one's opening
    float portalArea = 0;
    float addedLight = 0;  ///< what it would add to LeakSearch::lightIn() its room, if light could pass
};

/// Nothing if the crossings lead only into a pocket, such as a niche that the volume does not cover.
std::optional<Hole> measureHole(const LeakSearch& search, std::vector<Crossing> crossings);

}  // namespace lt
