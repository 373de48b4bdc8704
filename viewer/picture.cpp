#include "viewer/picture.h"

namespace lt::viewer {

void toggleCutAway(const Picture& picture) {
    constexpr float kAboveFloor = 1.6f;
    if (std::exchange(picture.viewport.cutHeight, kInfinity) < kInfinity) return;
    const std::optional<Pick> seen = picture.pickAt(picture.middle());
    const vec3 focus = seen ? seen->point : picture.viewport.camera().position;
    float nearest = kInfinity;
    picture.viewport.cutHeight = picture.level().bounds.centre().y;
    for (const AreaPart& part : picture.level().areas->parts()) {
        const Box& room = part.shape.bounds();
        const float away = distance(focus, clamp(focus, room.min, room.max));
        if (away < nearest) picture.viewport.cutHeight = room.min.y + std::min(kAboveFloor, 0.8f * room.size().y);
        nearest = std::min(nearest, away);
    }
}

}  // namespace lt::viewer
