#include <fmt/core.h>

#include "base/text.h"
#include "render/colors.h"
#include "viewer/panels.h"

namespace lt::viewer {
namespace {

constexpr float kNearest = 0.05f;
constexpr float kFarthest = 80;  ///< metres; beyond, a town's volumes would only be clutter

ImU32 colorOf(vec3 srgb, float alpha = 1) {
    return ImGui::ColorConvertFloat4ToU32({srgb.x, srgb.y, srgb.z, alpha});
}

/// Draws in the level's space. What a surface hides is drawn faint.
class Pen {
public:
    Pen(const Tracer& tracer, const Camera& camera, vec2 corner, vec2 size)
        : tracer_{tracer},
          camera_{camera},
          corner_{corner},
          size_{size},
          list_{*ImGui::GetBackgroundDrawList()},
          unit_{ImGui::GetFontSize() / 15} {
        list_.PushClipRect(im(corner), im(corner + size));
    }
    Pen(const Pen&) = delete;
    Pen& operator=(const Pen&) = delete;
    ~Pen() { list_.PopClipRect(); }

    bool isNear(const Box& box) const {
        const Box& level = tracer_.level().bounds;
        const vec3 from = clamp(camera_.position, level.min, level.max);
        return distance(from, clamp(from, box.min, box.max)) < kFarthest;
    }

    void line(vec3 from, vec3 to, ImU32 color, float thickness = 1.5f) {
        const vec2 depths{depthOf(from), depthOf(to)};
        if (std::max(depths.x, depths.y) <= kNearest) return;
        if (std::min(depths.x, depths.y) < kNearest)
            (depths.x < kNearest ? from : to) = mix(from, to, (kNearest - depths.x) / (depths.y - depths.x));
        constexpr int kPieces = 6;
        for (int i = 0; i < kPieces; ++i) {
            const vec3 a = mix(from, to, float(i) / kPieces);
            const vec3 b = mix(from, to, float(i + 1) / kPieces);
            list_.AddLine(onScreen(a), onScreen(b), faded(color, (a + b) / 2.0f), thickness * unit_);
        }
    }

    /// Its creases, and not the diagonals of its faces.
    void outline(const Polyhedron& shape, ImU32 color, float thickness = 1.5f) {
        const std::vector<Triangle>& faces = shape.triangles();
        for (const Triangle& face : faces) {
            for (int e = 0; e < 3 && faces.size() < 1000; ++e) {
                const vec3 a = face[e];
                const vec3 b = face[(e + 1) % 3];
                const auto continues = [&](const Triangle& other) {
                    return &other != &face && std::ranges::count(other.corners, a) > 0 &&
                           std::ranges::count(other.corners, b) > 0 && dot(other.normal(), face.normal()) > 0.999f;
                };
                if (std::tie(a.x, a.y, a.z) < std::tie(b.x, b.y, b.z) && std::ranges::none_of(faces, continues))
                    line(a, b, color, thickness);
            }
        }
    }

    void label(vec3 point, const std::string& text, ImU32 color, float below = 0) {
        if (depthOf(point) <= kNearest) return;
        const std::string shown = printable(text);
        const ImVec2 extent = ImGui::CalcTextSize(shown.c_str());
        const vec2 at = round(vec2{onScreen(point).x - extent.x / 2, onScreen(point).y - extent.y / 2 + below * unit_});
        list_.AddRectFilled(im(at - 3 * unit_), im(at + vec2{extent.x, extent.y} + 3 * unit_),
                            IM_COL32(15, 16, 20, 190), 4 * unit_);
        list_.AddText(im(at), color, shown.c_str());
    }

    void ring(vec3 point, ImU32 color, float radius) {
        if (depthOf(point) <= kNearest) return;
        list_.AddCircle(onScreen(point), radius * unit_, IM_COL32(0, 0, 0, 160), 0, 4 * unit_);
        list_.AddCircle(onScreen(point), radius * unit_, color, 0, 2 * unit_);
    }

    bool isHidden(vec3 point) const {
        const float away = distance(camera_.position, point);
        return away > 0.3f && tracer_.look(camera_.position, (point - camera_.position) / away, 0, away - 0.25f).kind !=
                                  Sight::Kind::Sky;
    }

private:
    float depthOf(vec3 point) const { return dot(point - camera_.position, camera_.forward()); }
    ImVec2 onScreen(vec3 point) const { return im(corner_ + vec2{camera_.project(point, size_)}); }
    ImU32 faded(ImU32 color, vec3 point) const {
        return isHidden(point) ? (color & ~IM_COL32_A_MASK) | IM_COL32(0, 0, 0, 70) : color;
    }

    const Tracer& tracer_;
    const Camera& camera_;
    vec2 corner_, size_;
    ImDrawList& list_;
    float unit_;
};

void drawAreas(const AreaMap& map, Pen& pen) {
    for (const AreaPart& part : map.parts())
        if (pen.isNear(part.shape.bounds())) pen.outline(part.shape, colorOf(areaColor(uint(part.area))));
    for (const AreaPart& part : map.parts())
        if (pen.isNear(part.shape.bounds()))
            pen.label(part.shape.bounds().centre(), map.name(part.area), colorOf(areaColor(uint(part.area))));
}

void drawPortals(const AreaMap& map, Pen& pen) {
    for (const Portal& portal : map.portals()) {
        if (!pen.isNear(portal.bounds())) continue;
        const ImU32 color = !portal.joinsAreas() ? IM_COL32(255, 90, 80, 255)
                            : portal.open        ? IM_COL32(90, 225, 255, 255)
                                                 : IM_COL32(170, 170, 180, 255);
        for (const Polyhedron& part : portal.parts) pen.outline(part, color);
        if (!pen.isHidden(portal.centre))
            pen.label(portal.centre, portal.name + (portal.open ? "" : " (closed)"), color);
    }
}

void drawSceneBoxes(const Scene& scene, const Player& player, Pen& pen) {
    for (int box = 0; box < int(scene.sceneBoxes.size()); ++box) {
        const bool active = box == player.activeBox();
        const ImU32 color = active ? IM_COL32(255, 200, 80, 255) : IM_COL32(190, 160, 255, 255);
        for (const Polyhedron& part : player.sceneBoxes().parts(box)) {
            if (!pen.isNear(part.bounds())) continue;
            pen.outline(part, color, active ? 2.5f : 1.5f);
            pen.label(part.bounds().centre(), scene.sceneBoxes[box].volume.name, color, 22);
        }
    }
}

void drawFindings(const std::vector<Finding>& findings, const std::string& selected, Pen& pen) {
    for (const Finding& finding : findings) {
        pen.ring(finding.position, findingColor(finding), finding.id == selected ? 16 : 8);
        if (finding.id != selected) continue;
        for (const auto& [color, thickness] :
             {std::pair{IM_COL32(0, 0, 0, 255), 5.0f}, {IM_COL32(255, 220, 60, 255), 3.0f}})
            for (size_t i = 1; i < finding.trail.size(); ++i)
                pen.line(finding.trail[i - 1], finding.trail[i], color, thickness);
        pen.label(finding.position,
                  std::string{nameOf(finding.kind)} + (finding.width ? ", " + formatLength(*finding.width) : ""),
                  findingColor(finding), 32);
    }
}

}  // namespace

void drawOverlays(Ui& ui, vec2 corner, vec2 size) {
    Pen pen{*ui.bench.tracer, ui.viewport.camera(), corner, size};
    if (ui.showsAreas) drawAreas(*ui.level().areas, pen);
    if (ui.showsPortals) drawPortals(*ui.level().areas, pen);
    if (ui.showsSceneBoxes) drawSceneBoxes(*ui.level().scene, ui.viewport.lane().player, pen);
    if (ui.showsFindings && ui.bench.findings) drawFindings(*ui.bench.findings, ui.selectedFinding, pen);
}

}  // namespace lt::viewer
