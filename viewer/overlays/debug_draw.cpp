#include "viewer/overlays/debug_draw.h"
#include "base/text.h"
#include "scene/sections.h"
#include "viewer/widgets/widget_map.h"

namespace lt::viewer {
namespace {

constexpr float kNearest = 0.05f;
constexpr ImU32 kShade = IM_COL32(0, 0, 0, 170);

}  // namespace

DebugDraw::DebugDraw(Picture& picture)
    : picture_{picture},
      camera_{picture.viewport.camera()},
      list_{*ImGui::GetBackgroundDrawList()},
      unit_{ImGui::GetFontSize() / 15} {
    list_.PushClipRect(im(picture.corner), im(picture.corner + picture.size));
}

bool DebugDraw::isNear(const Box& box) const {
    constexpr float kMaxDistance = 50;
    const Box& level = picture_.level().bounds;
    const vec3 from = clamp(camera_.position, level.min, level.max);
    return distance(from, clamp(from, box.min, box.max)) < kMaxDistance && box.min.y < picture_.viewport.cutHeight;
}

bool DebugDraw::isHidden(vec3 point) const {
    const float away = distance(camera_.position, point);
    return away > 0.3f && pickSurface(picture_.level(), picture_.ready().tracer(),
                                      {camera_.position, (point - camera_.position) / away},
                                      picture_.viewport.cutaway(), nullptr, away - 0.15f);
}

float DebugDraw::metresAPixel(vec3 point) const {
    return 2 * camera_.halfExtent(picture_.size).y * (camera_.halfHeight > 0 ? 1 : depthOf(point)) / picture_.size.y *
           unit_;
}

void DebugDraw::line(vec3 from, vec3 to, ImU32 color, float thickness, bool fades) {
    const vec2 depths{depthOf(from), depthOf(to)};
    if (std::max(depths.x, depths.y) <= kNearest) return;
    if (std::min(depths.x, depths.y) < kNearest) {
        vec3& nearEnd = depths.x < kNearest ? from : to;
        nearEnd = mix(from, to, (kNearest - depths.x) / (depths.y - depths.x));
    }
    const int pieces = fades ? std::clamp(int(distance(onScreen(from), onScreen(to)) / (40 * unit_)), 1, 8) : 1;
    for (int i = 0; i < pieces; ++i) {
        const vec3 a = mix(from, to, float(i) / float(pieces));
        const vec3 b = mix(from, to, float(i + 1) / float(pieces));
        const bool isFaint = fades && isHidden((a + b) / 2.0f);
        list_.AddLine(im(onScreen(a)), im(onScreen(b)),
                      isFaint ? (color & ~IM_COL32_A_MASK) | IM_COL32(0, 0, 0, 60) : color, thickness * unit_);
    }
}

void DebugDraw::lines(std::span<const Segment> segments, ImU32 color, float thickness, bool fades) {
    for (const Segment& segment : segments) line(segment.from, segment.to, color, thickness, fades);
}

void DebugDraw::outline(const Polyhedron& shape, ImU32 color, float thickness) {
    constexpr size_t kMaxFaces = 1000;
    if (shape.triangles().size() < kMaxFaces) lines(creasesOf(shape.triangles()), color, thickness);
}

void DebugDraw::cube(vec3 centre, const mat3& halfAxes, const std::array<ImU32, 6>& faces, ImU32 edge) {
    if (depthOf(centre) < kNearest + 4 * length(halfAxes[0])) return;
    for (int face = 0; face < 6; ++face) {
        const vec3 out = halfAxes[face / 2] * (face % 2 == 0 ? 1.0f : -1.0f);
        if (dot(out, camera_.position - centre - out) <= 0) continue;
        const vec3 u = halfAxes[(face / 2 + 1 + face % 2) % 3];
        const vec3 v = halfAxes[(face / 2 + 2 - face % 2) % 3];
        const auto at = [&](vec3 offset) { return im(onScreen(centre + out + offset)); };
        const std::array<ImVec2, 4> corners{at(u + v), at(u - v), at(-u - v), at(v - u)};
        list_.AddConvexPolyFilled(corners.data(), 4, faces[face]);
        list_.AddPolyline(corners.data(), 4, edge, ImDrawFlags_Closed, unit_);
    }
}

void DebugDraw::ring(vec3 point, ImU32 color, float radius) {
    if (depthOf(point) <= kNearest) return;
    list_.AddCircle(im(onScreen(point)), radius * unit_, kShade, 0, 4 * unit_);
    list_.AddCircle(im(onScreen(point)), radius * unit_, color, 0, 2 * unit_);
}

void DebugDraw::disc(vec3 point, ImU32 color, float radius) {
    if (depthOf(point) <= kNearest) return;
    list_.AddCircleFilled(im(onScreen(point)), (radius + 1.5f) * unit_, kShade);
    list_.AddCircleFilled(im(onScreen(point)), radius * unit_, color);
}

bool DebugDraw::write(vec3 point, const std::string& text, ImU32 color, float below, bool answers) {
    if (depthOf(point) <= kNearest) return false;
    const std::string shown = printable(text);
    const vec2 extent{ImGui::CalcTextSize(shown.c_str()).x, ImGui::GetFontSize()};
    const vec2 at = round(onScreen(point) - extent / 2.0f + vec2{0, below * unit_});
    const vec2 low = at - 3 * unit_;
    const vec2 high = at + extent + 3 * unit_;
    const auto overlaps = [&](const std::array<vec2, 2>& other) {
        return all(lessThan(low, other[1])) && all(lessThan(other[0], high));
    };
    if (!overlaps({picture_.corner, picture_.corner + picture_.size}) || std::ranges::any_of(labels_, overlaps))
        return false;
    labels_.push_back({low, high});
    if (answers) noteWidget("label " + text, low, high);
    const bool hovered = answers && isPointerFree() && overlaps({pointer(), pointer()});
    list_.AddRectFilled(im(low), im(high), hovered ? IM_COL32(70, 72, 85, 255) : IM_COL32(15, 16, 20, 190), 4 * unit_);
    list_.AddText(im(at), color, shown.c_str());
    return hovered;
}

void DebugDraw::label(vec3 point, const std::string& text, ImU32 color, float below) {
    write(point, text, color, below, false);
}

bool DebugDraw::button(vec3 point, const std::string& text, ImU32 color, float below) {
    return write(point, text, color, below, true) && takesClick();
}

bool DebugDraw::isPointerFree() const {
    return !ImGui::GetIO().WantCaptureMouse && picture_.drag.kind == DragState::Kind::None;
}

bool DebugDraw::isHovered(vec3 from, vec3 to, float radius) const {
    if (!isPointerFree() || std::min(depthOf(from), depthOf(to)) <= kNearest) return false;
    const vec2 offset = onScreen(to) - onScreen(from);
    const vec2 off = pointer() - onScreen(from);
    return distance(off, offset * std::clamp(dot(off, offset) / std::max(dot(offset, offset), 1e-6f), 0.0f, 1.0f)) <
           radius * unit_;
}

bool DebugDraw::takesClick() {
    if (!ImGui::IsMouseClicked(ImGuiMouseButton_Left)) return false;
    picture_.drag.kind = DragState::Kind::Overlay;
    return true;
}

}  // namespace lt::viewer
