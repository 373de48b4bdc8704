#include "viewer/overlays/overlays.h"
#include <fmt/core.h>
#include "viewer/ui.h"

namespace lt::viewer {
namespace {

void drawFault(const Finding& fault, const std::vector<Segment>& outline, DebugDraw& draw) {
    draw.lines(outline, kPortalColor);
    for (size_t i = 1; i < fault.trail.size(); ++i) draw.line(fault.trail[i - 1], fault.trail[i], kChosenColor, 1.5f);
    draw.lines(fault.gap, IM_COL32(0, 0, 0, 180), 5.5f, false);
    draw.lines(fault.gap, kGapColor, 3, false);
    draw.ring(fault.position, findingColor(fault), 16);
    draw.label(fault.position,
               std::string{nameOf(fault.kind)} + (fault.width ? ", " + formatLength(fault.width.value_or(0)) : ""),
               findingColor(fault), 32);
}

void drawFindings(Ui& ui, DebugDraw& draw) {
    // From inside, the rings of other rooms would seem to be on this one's walls.
    const bool isInside = ui.picture.level().areas->placeAt(ui.viewport.camera().position).area != AreaId::Exterior;
    for (const Finding* finding : ui.triage.shown()) {
        const vec3 at = finding->position;
        if (finding == ui.triage.selected() || !draw.isNear({at, at})) continue;
        if (isInside && draw.isHidden(at + 0.3f * normalize(ui.viewport.camera().position - at))) continue;
        const bool hovered = draw.isHovered(at, at, 10);
        draw.ring(at, findingColor(*finding), hovered ? 11 : 8);
        if (hovered && draw.takesClick()) {
            ui.triage.goTo(*finding);
            ui.layout.goTo(Tab::Leaks);
        }
    }
    if (const std::optional<Finding>& fault = ui.triage.fault()) drawFault(*fault, ui.triage.outline(), draw);
}

/// A label on each door in sight, which opens or shuts it.
void drawDoorButtons(const Picture& picture, DebugDraw& draw) {
    constexpr float kReach = 15;
    const AreaMap& map = *picture.level().areas;
    const vec3 eye = picture.viewport.camera().position;
    for (size_t door = 0; door < picture.viewport.doors().size(); ++door) {
        const Portal& portal = map.portalOf(door);
        const vec3 middle = portal.toWorld({0, 0, portal.middle()});
        if (distance(eye, middle) > kReach || draw.isHidden(middle)) continue;
        const bool opens = picture.viewport.doors()[door] < 0.5f;
        if (draw.button(middle, (opens ? "Open " : "Shut ") + portal.name, kPortalColor))
            picture.viewport.setDoor(door, float(opens), true);
    }
}

void drawOverlays(Ui& ui) {
    DebugDraw draw{ui.picture};
    drawCells(ui.cells, ui.bench, ui.picture, draw);
    if ((ui.layout.shows(Tab::Light) || ui.layout.shows(Tab::Inspect)) && !ui.tour.isPlaying())
        drawDoorButtons(ui.picture, draw);
    if (ui.layout.shows(Tab::Edit)) drawHandles(ui.selection, ui.picture, draw);
    if (ui.layout.shows(Tab::Inspect) && ui.inspector.explanation)
        drawExplanation(*ui.inspector.explanation, ui.bench, ui.picture, draw);
    if (ui.layout.shows(Tab::Lists) && ui.inspector.list) drawList(*ui.inspector.list, ui.hoveredPair, draw);
    if (ui.layout.shows(Tab::Outliner)) draw.lines(ui.outliner.outline, kChosenColor);
    drawLamps(ui.lamps, ui.layout, ui.picture, draw);
    if (ui.layout.showsFindings) drawFindings(ui, draw);
    drawVolumes(ui.selection, ui.layout, ui.rooms, draw);
}

/// `align` is 0 for a caption that starts at `at`, and 1 for one that ends there.
void caption(vec2 at, const std::string& text, float align = 0) {
    const float margin = 0.4f * ImGui::GetFontSize();
    const vec2 extent = vec2{ImGui::CalcTextSize(text.c_str()).x, ImGui::GetFontSize()} + 2 * margin;
    at.x -= align * extent.x;
    ImGui::GetBackgroundDrawList()->AddRectFilled(im(at), im(at + extent), IM_COL32(15, 16, 20, 200));
    ImGui::GetBackgroundDrawList()->AddText(im(at + margin), IM_COL32_WHITE, text.c_str());
}

void place(const gl::Texture& texture, vec2 at, vec2 size, bool bottomUp, float fraction = 1) {
    if (texture.id() == 0) return;
    ImGui::GetBackgroundDrawList()->AddImage(textureId(texture), im(at), im(at + size * vec2{fraction, 1}),
                                             {0, float(bottomUp)}, {fraction, float(!bottomUp)});
}

/// The view, and the first setting in which it differs from `other`.
std::string captionOf(const char* side, View view, const Settings& settings, const Settings& other) {
    std::string text = fmt::format("{}: {}", side, kViews[size_t(view)].name);
    const Json theirs = settingsToJson(other);
    const Json ours = settingsToJson(settings);
    for (const auto& [key, value] : ours.items())
        if (value != theirs[key]) return fmt::format("{}, {} {}", text, key, quoteJson(value));
    return text;
}

void drawWipe(Ui& ui, const ViewState& pinned) {
    const float em = ImGui::GetFontSize();
    const bool hovered = !ImGui::GetIO().WantCaptureMouse &&
                         std::abs(pointer().x - ui.picture.corner.x - ui.picture.wipe * ui.picture.size.x) < em / 2;
    if (hovered && ImGui::IsMouseClicked(ImGuiMouseButton_Left)) ui.picture.drag.kind = DragState::Kind::Wipe;
    if (hovered) ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
    if (ui.picture.drag.kind == DragState::Kind::Wipe)
        ui.picture.wipe = std::clamp((pointer().x - ui.picture.corner.x) / ui.picture.size.x, 0.02f, 0.98f);

    place(ui.viewport.pinnedInstance()->renderer.picture(), ui.picture.corner, ui.picture.size, true, ui.picture.wipe);
    const vec2 top = ui.picture.corner + vec2{ui.picture.wipe * ui.picture.size.x, 0};
    ImDrawList& list = *ImGui::GetBackgroundDrawList();
    list.AddLine(im(top), im(top + vec2{0, ui.picture.size.y}), kChosenColor, em / 8);
    list.AddCircleFilled(im(top + vec2{0, ui.picture.size.y / 2}), em / 2, kChosenColor);
    if (ui.tour.isWiping()) {
        caption(top + vec2{-em / 2, 4 * em}, "Plain cells", 1);
        return caption(top + vec2{em / 2, 4 * em}, "Lighttight");
    }
    caption(ui.picture.corner, captionOf("A", pinned.view, pinned.settings, ui.bench.live.settings));
    caption(ui.picture.corner + vec2{ui.picture.size.x, 0},
            captionOf("B", ui.viewport.view, ui.bench.live.settings, pinned.settings), 1);
}

}  // namespace

// One instance fills the space. Two rates lie side by side, with their difference under them.
void drawPictures(Ui& ui) {
    const auto rateOf = [](const ViewInstance& instance) {
        return instance.rate ? instance.rate->name() : "the display's rate";
    };
    const ViewInstance& first = ui.viewport.instance();
    const ViewInstance* second = ui.viewport.secondInstance();
    place(first.renderer.picture(), ui.picture.corner, ui.picture.size, true);
    if (const std::optional<ViewState>& pinned = ui.viewport.pinned())
        drawWipe(ui, *pinned);
    else if (first.rate || second)
        caption(ui.picture.corner, rateOf(first));
    else if (ui.viewport.view != View::Final || ui.viewport.visibility.instances())
        caption(ui.picture.corner, fmt::format("{}{}", kViews[size_t(ui.viewport.view)].name,
                                               ui.viewport.visibility.instances() ? ", with hidden nodes" : ""));
    drawOverlays(ui);
    if (!second) return;
    place(second->renderer.picture(), ui.picture.corner + vec2{ui.picture.size.x, 0}, ui.picture.size, true);
    caption(ui.picture.corner + vec2{ui.picture.size.x, 0}, rateOf(*second));
    place(ui.viewport.difference(), ui.picture.corner + ui.picture.size * vec2{0.5f, 1}, ui.picture.size, false);
    caption(ui.picture.corner + ui.picture.size * vec2{0.5f, 1}, "their difference, four times over");
}

}  // namespace lt::viewer
