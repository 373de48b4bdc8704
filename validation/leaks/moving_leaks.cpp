#include "validation/leaks/moving_leaks.h"

#include <fmt/core.h>

#include "level/zoning/moving_rooms.h"
#include "validation/leaks/checks.h"

namespace lt {
namespace {

/// A moving room's inferred areas have the same names as the level's, so they go by the room's own.
const std::string& nameIn(const MovingRoom& room, size_t area) {
    return room.level->inferredAreas[area] ? room.name : room.level->areas->names()[area];
}

void rename(Finding& finding, const std::string& from, const std::string& to) {
    if (finding.area == from) finding.area = to;
    const std::string quoted = fmt::format("'{}'", from);
    std::string& message = finding.message;
    for (size_t at = message.find(quoted); at != std::string::npos; at = message.find(quoted, at + to.size()))
        message.replace(at + 1, from.size(), to);
}

/// The light of the brightest room that it passes through, on the scale of the ambient. Nothing if it comes outdoors.
std::optional<float> lightOnItsWay(const MovingRoom& room, const LeakSearch& outer) {
    constexpr int kTimes = 32;
    const Scene& scene = *outer.level.scene;
    float light = 0;
    for (int k = 0; k <= kTimes; ++k) {
        const Pose pose = poseAt(scene, animationSeconds(scene) * k / kTimes);
        const Place place = outer.map.placeAt(worldFromRestOf(room, pose) * dvec4{room.level->bounds.centre(), 1});
        if (place.isHidden) continue;
        if (place.area == AreaId::Exterior) return {};
        light = std::max(light, outer.lightIn(place.area));
    }
    return light;
}

}  // namespace

std::vector<Finding> findingsOnItsWay(std::vector<Finding> own, const MovingRoom& room, const LeakSearch& outer) {
    const std::vector<std::string>& names = room.level->areas->names();
    std::erase_if(own, [&](const Finding& finding) { return finding.area == names[0]; });
    const std::optional<float> indoors = own.empty() ? std::nullopt : lightOnItsWay(room, outer);
    for (Finding& finding : own) {
        for (size_t area = 1; area < names.size(); ++area) rename(finding, names[area], nameIn(room, area));
        finding.message += fmt::format(" It moves with '{}', and its place is given at rest.", room.name);
        if (indoors && finding.kind == FindingKind::Crack &&
            std::ranges::count(finding.between, AreaId::Exterior) > 0) {
            finding.stops = std::log2(1 + (std::exp2(finding.stops) - 1) * *indoors);
            finding.isError = finding.stops >= outer.settings.validate.crackStops;
            finding.onScreen = onScreenForStops(finding.stops);
            finding.message +=
                fmt::format(" That stays indoors, where the gap is worth only {:.1f} stops.", finding.stops);
        }
        // Both name things by the numbers of the room's own level.
        finding.between.clear();
        finding.fix.reset();
    }
    return own;
}

const MovingRoom* movingRoomOf(const Finding& finding, const Level& level) {
    for (const MovingRoom& room : level.movingRooms)
        for (size_t area = 1; area < room.level->areas->names().size(); ++area)
            if (nameIn(room, area) == finding.area && room.level->bounds.grown(kNearCause).contains(finding.position))
                return &room;
    return nullptr;
}

}  // namespace lt
