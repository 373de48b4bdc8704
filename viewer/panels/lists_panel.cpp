#include <fmt/core.h>
#include "base/text.h"
#include "viewer/overlays/overlays.h"
#include "viewer/panels/panels.h"

namespace lt::viewer {
namespace {

void drawDirection(Inspector& inspector, const Picture& picture, vec3 normal) {
    vec3& direction = inspector.direction;
    vec2 angles = degrees(vec2{std::atan2(direction.x, -direction.z), std::asin(std::clamp(direction.y, -1.0f, 1.0f))});
    bool changed = ImGui::SliderFloat("Azimuth", &angles.x, -180, 180, "%.0f°");
    explainField("Azimuth", "Of the line, in degrees from -Z towards +X.");
    changed |= ImGui::SliderFloat("Elevation", &angles.y, -89, 89, "%.0f°");
    explainField("Elevation", "Of the line, in degrees above the horizon.");
    angles = radians(angles);
    if (changed)
        direction = {std::sin(angles.x) * std::cos(angles.y), std::sin(angles.y),
                     -std::cos(angles.x) * std::cos(angles.y)};
    if (button("Along the normal", "Turns the line square to the surface.")) direction = normal;
    ImGui::SameLine();
    if (button("From the camera", "Turns the line along your view.") && inspector.explanation)
        direction = normalize(inspector.explanation->point - picture.viewport.camera().position);
}

void drawItem(const ListReading::Item& item, const AreaMap& map) {
    const std::string text =
        item.isPortal
            ? fmt::format("{:+.2f} m  portal pair: {}, {}", item.along, map.name(item.area), map.name(item.other))
            : fmt::format("{:+.2f} m  marker {}, entry {:.3g} {}", item.along, map.name(item.area), item.brightness,
                          item.facesBack ? "(faces back)" : "(faces on)");
    ImGui::PushStyleColor(ImGuiCol_Text, item.isPortal ? kPortalColor : ImGui::GetColorU32(ImGuiCol_Text));
    ImGui::TextWrapped("%s", printable(text).c_str());
    ImGui::PopStyleColor();
    tooltip(fmt::format("Link {} from the list's head. Its two words are {:08x} and {:08x}.", item.position + 1,
                        item.words.x, item.words.y));
}

}  // namespace

void drawListsPanel(Inspector& inspector, const Picture& picture, std::optional<size_t>& hoveredPair) {
    hoveredPair.reset();
    if (!inspector.explanation)
        return paragraph(
            "Click a surface to see what the bake meets along a line through it, and which light it lets pass.", true);
    drawDirection(inspector, picture, inspector.explanation->normal);
    heading("What the line meets, in order");
    if (!inspector.list) return paragraph("Reading it back...", true);
    const ListReading& list = *inspector.list;
    size_t next = 0;
    for (size_t i = 0; i < list.pairs.size(); ++i) {
        const ListReading::Pair& pair = list.pairs[i];
        ImGui::Indent();
        ImGui::PushStyleColor(ImGuiCol_Text, pairColor(pair));
        ImGui::TextWrapped("%s: %s", pair.isAccepted() ? "accepted" : "ignored", printable(pair.reason).c_str());
        ImGui::PopStyleColor();
        if (ImGui::IsItemHovered()) hoveredPair = i;
        ImGui::Unindent();
        for (; next < list.items.size() && next <= pair.second.value_or(list.items.size()); ++next)
            drawItem(list.items[next], *picture.level().areas);
    }
}

}  // namespace lt::viewer
