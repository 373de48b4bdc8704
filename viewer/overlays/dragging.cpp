#include "viewer/overlays/dragging.h"

#include "viewer/widgets/widget_map.h"

namespace lt::viewer {

float pointerAlong(const Picture& picture, vec3 point, vec3 axis) {
    const Camera::Ray ray = picture.rayAt(pointer());
    const float slant = dot(axis, ray.direction);
    const vec3 toEye = ray.from - point;
    return std::abs(slant) > 0.999f ? 0 : (dot(toEye, axis) - slant * dot(toEye, ray.direction)) / (1 - slant * slant);
}

float inSteps(float metres) {
    const float step = ImGui::GetIO().KeyCtrl ? 0.1f : 0.01f;
    return std::round(metres / step) * step;
}

void noteHandle(const std::string& name, vec3 point, const DebugDraw& draw) {
    if (draw.depthOf(point) > 0) noteWidget(name, draw.onScreen(point) - 4.0f, draw.onScreen(point) + 4.0f);
}

std::optional<Segment> arrowFrom(vec3 point, vec3 axis, const DebugDraw& draw) {
    const float pixel = draw.metresAPixel(point);
    if (!(pixel > 0)) return {};
    return Segment{point + axis * (15 * pixel), point + axis * (85 * pixel)};
}

void drawArrow(vec3 from, vec3 tip, ImU32 color, const Picture& picture, DebugDraw& draw) {
    const vec3 neck = mix(tip, from, 1.0f / 6);
    const vec3 barb = cross(tip - from, picture.viewport.camera().forward()) / 12.0f;
    for (const vec3 end : {from, neck + barb, neck - barb}) draw.line(end, tip, color, 3, false);
}

}  // namespace lt::viewer
