#include "level/trace/aims.h"

namespace lt {

Aims::Aims(const AreaMap& map) : rectangles_(map.names().size()) {
    constexpr size_t kMaxRectangles = 24;  // each costs every ray a test
    for (const Portal& portal : map.portals()) {
        for (const AreaId area : {portal.back, portal.front}) {
            std::vector<Rectangle>& own = rectangles_[size_t(area)];
            if (area != AreaId::Exterior && portal.passesLight() && own.size() < kMaxRectangles)
                own.push_back({portal.toWorld({0, 0, portal.middle()}), portal.axes, vec2{portal.halfSize}});
        }
    }
}

std::optional<vec3> Aims::pick(AreaId area, vec3 point, vec3 chances) const {
    const std::vector<Rectangle>& own = rectangles_[size_t(area)];
    const Rectangle& aim = own[std::min(size_t(chances.z * float(own.size())), own.size() - 1)];
    const vec3 offset = aim.centre + aim.axes * vec3{(2.0f * vec2{chances} - 1.0f) * aim.halfSize, 0} - point;
    if (!(length(offset) > 1e-6f)) return {};
    return normalize(offset);
}

float Aims::density(AreaId area, vec3 point, vec3 direction) const {
    const std::vector<Rectangle>& own = rectangles_[size_t(area)];
    float sum = 0;
    for (const Rectangle& aim : own) {
        const float along = dot(direction, aim.axes[2]);
        const float t = dot(aim.centre - point, aim.axes[2]) / along;
        if (!(t > 0)) continue;
        const vec3 there = point + direction * t - aim.centre;
        if (std::abs(dot(there, aim.axes[0])) <= aim.halfSize.x * 1.0001f &&
            std::abs(dot(there, aim.axes[1])) <= aim.halfSize.y * 1.0001f)
            sum += t * t / (4 * aim.halfSize.x * aim.halfSize.y * std::abs(along) * float(own.size()));
    }
    return sum;
}

}  // namespace lt
