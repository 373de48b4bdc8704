#include "viewer/overlays/overlays.h"
#include <fmt/core.h>
#include "base/text.h"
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

/// Lays a texture over the left of the rectangle, up to a line that the user drags. Gives the top of that line.
vec2 wipeOver(Picture& picture, const gl::Texture& texture, vec2 corner, vec2 size, bool bottomUp) {
    const float em = ImGui::GetFontSize();
    const bool hovered =
        !ImGui::GetIO().WantCaptureMouse && std::abs(pointer().x - corner.x - picture.wipe * size.x) < em / 2;
    if (hovered && ImGui::IsMouseClicked(ImGuiMouseButton_Left)) picture.drag.kind = DragState::Kind::Wipe;
    if (hovered) ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
    if (picture.drag.kind == DragState::Kind::Wipe)
        picture.wipe = std::clamp((pointer().x - corner.x) / size.x, 0.02f, 0.98f);

    place(texture, corner, size, bottomUp, picture.wipe);
    const vec2 top = corner + vec2{picture.wipe * size.x, 0};
    ImDrawList& list = *ImGui::GetBackgroundDrawList();
    list.AddLine(im(top), im(top + vec2{0, size.y}), kChosenColor, em / 8);
    list.AddCircleFilled(im(top + vec2{0, size.y / 2}), em / 2, kChosenColor);
    return top;
}

/// It fills the picture while the camera is that of the selected finding's shot. Says whether it does.
bool drawShot(Ui& ui) {
    const std::optional<Finding>& fault = ui.triage.fault();
    const Camera& camera = ui.viewport.camera();
    if (!ui.shot.pictures || !fault || distance(camera.position, ui.shot.camera.position) > 0.01f ||
        dot(camera.forward(), ui.shot.camera.forward()) < 0.9999f)
        return false;
    const vec2 pixels{ui.shot.pictures->engine.width, ui.shot.pictures->engine.height};
    const float scale = std::min(ui.picture.size.x / pixels.x, ui.picture.size.y / pixels.y);
    const vec2 size = pixels * scale;
    const vec2 corner = ui.picture.middle() - size / 2.0f;
    ImDrawList& list = *ImGui::GetBackgroundDrawList();
    list.AddRectFilled(im(ui.picture.corner), im(ui.picture.corner + ui.picture.size), IM_COL32(15, 16, 20, 255));
    place(ui.shotTextures[1], corner, size, false);
    wipeOver(ui.picture, ui.shotTextures[0], corner, size, false);
    const vec2 worst = corner + scale * vec2{ui.shot.camera.project(fault->trail[1], ivec2{pixels})};
    if (ui.layout.showsFindings) list.AddCircle(im(worst), ImGui::GetFontSize(), findingColor(*fault), 0, 2);
    caption(corner, "The engine: " + printable(ui.shot.name));
    caption(corner + vec2{size.x, 0}, "The reference", 1);
    return true;
}

void drawWipe(Ui& ui, const ViewState& pinned) {
    const float em = ImGui::GetFontSize();
    const vec2 top = wipeOver(ui.picture, ui.viewport.pinnedInstance()->renderer.picture(), ui.picture.corner,
                              ui.picture.size, true);
    if (ui.tour.isWiping()) {
        caption(top + vec2{-em / 2, 4 * em}, "Plain cells", 1);
        return caption(top + vec2{em / 2, 4 * em}, "Lighttight");
    }
    caption(ui.picture.corner, captionOf("A", pinned.view, pinned.settings, ui.bench.live.settings));
    caption(ui.picture.corner + vec2{ui.picture.size.x, 0},
            captionOf("B", ui.viewport.view, ui.bench.live.settings, pinned.settings), 1);
}

}  // namespace

void drawPreview(const Picture& picture) {
    place(picture.viewport.instance().renderer.picture(), picture.corner, picture.size, true);
}

// One instance fills the space. Two rates lie side by side, with their difference under them.
void drawPictures(Ui& ui) {
    const auto rateOf = [](const ViewInstance& instance) {
        return instance.rate ? instance.rate->name() : "the display's rate";
    };
    if (drawShot(ui)) return;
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
