#include <fmt/core.h>

#include "base/text.h"
#include "render/post/colors.h"
#include "viewer/panels/panels.h"

namespace lt::viewer {
namespace {

/// Between the plan's metres and the window's pixels.
struct PlanCanvas {
    vec2 middle;
    vec2 focus;
    float scale;

    ImVec2 onScreen(vec2 point) const { return im(middle + (point - focus) * scale); }
    vec2 inPlan(vec2 pixel) const { return focus + (pixel - middle) / scale; }
};

bool covers(const Storey::Room& room, vec2 point) {
    return std::ranges::any_of(room.triangles, [&](const std::array<vec2, 3>& corners) {
        const auto onFloor = [](vec2 at) { return vec3{at.x, 0, at.y}; };
        return minOf(Triangle{{onFloor(corners[0]), onFloor(corners[1]), onFloor(corners[2])}}.weightsAt(
                   onFloor(point))) >= 0;
    });
}

void followLevel(PlanView& plan, const Picture& picture) {
    const std::shared_ptr<const ReadyLevel>& ready = picture.viewport.instance().ready;
    if (plan.ready != ready) {
        if (!plan.ready || plan.ready->scene().path != ready->scene().path) plan = {};
        plan.ready = ready;
        plan.storeys = floorPlanOf(ready->level());
        plan.storey = std::min(plan.storey, plan.storeys.size() - 1);
    }
    const AreaMap& map = *picture.level().areas;
    const vec3 eye = picture.viewport.camera().position;
    const AreaId area = map.placeAt(eye).area;
    if (area == AreaId::Exterior) return;
    const size_t storey = storeyOf(plan.storeys, map.name(area), eye.y);
    if (std::exchange(plan.camerasStorey, storey) != storey) plan.storey = storey;
}

struct PlanMark {
    const Finding* finding;
    size_t place;
    size_t storey;
    vec2 at;
};

std::vector<PlanMark> marksOf(const PlanView& plan, const Triage& triage) {
    std::vector<PlanMark> marks;
    for (const Finding* finding : triage.shown()) {
        size_t index = 0;
        for (const Finding::Occurrence& place : finding->allPlaces())
            marks.push_back({finding,
                             index++,
                             storeyOf(plan.storeys, place.area, place.position.y),
                             {place.position.x, place.position.z}});
    }
    std::ranges::reverse(marks);  // the worst are drawn on top
    return marks;
}

void drawStoreyButtons(PlanView& plan, const std::vector<PlanMark>& marks) {
    for (size_t i = 0; i < plan.storeys.size(); ++i) {
        const auto count = std::ranges::count(marks, i, &PlanMark::storey);
        const double floor = std::round(10 * (plan.storeys[i].floor + plan.ready->scene().origin.y)) / 10 + 0.0;
        const std::string label = fmt::format("{:.1f} m{}", floor, count > 0 ? fmt::format(" ({})", count) : "");
        if (i > 0) sameLineIfFits(label);
        if (toggleButton(label, i == plan.storey, "A storey by the height of its floor, with its number of findings."))
            plan.storey = i;
    }
}

/// It takes the rest of the panel, and lets the wheel zoom and a drag pan.
PlanCanvas beginCanvas(PlanView& plan, const Storey& storey) {
    const vec2 corner{ImGui::GetCursorScreenPos().x, ImGui::GetCursorScreenPos().y};
    const vec2 size = max(vec2{ImGui::GetContentRegionAvail().x, ImGui::GetContentRegionAvail().y}, 10.0f);
    const vec2 fits = size / (storey.max - storey.min);
    const auto canvas = [&] {
        return PlanCanvas{corner + size / 2.0f, (storey.min + storey.max) / 2.0f + plan.pan,
                          std::min(fits.x, fits.y) * plan.zoom};
    };
    ImGui::InvisibleButton("plan", im(size));
    noteWidget("plan");
    const ImGuiIO& io = ImGui::GetIO();
    if (ImGui::IsItemHovered() && io.MouseWheel != 0) {
        const vec2 pointed = canvas().inPlan(pointer());
        plan.zoom = std::clamp(plan.zoom * std::pow(1.25f, io.MouseWheel), 1.0f, 200.0f);
        plan.pan += pointed - canvas().inPlan(pointer());
    }
    if (ImGui::IsItemActive() && ImGui::IsMouseDragging(ImGuiMouseButton_Left))
        plan.pan -= vec2{io.MouseDelta.x, io.MouseDelta.y} / canvas().scale;
    if (plan.zoom == 1) plan.pan = vec2{0};
    ImGui::GetWindowDrawList()->PushClipRect(im(corner), im(corner + size), true);
    ImGui::GetWindowDrawList()->AddRectFilled(im(corner), im(corner + size), IM_COL32(16, 17, 21, 255));
    return canvas();
}

void drawRoomsAndWalls(const Storey& storey, const PlanCanvas& canvas, const std::vector<AreaId>& lit) {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const ImDrawListFlags flags = list.Flags;
    list.Flags &= ~ImDrawListFlags_AntiAliasedFill;  // or the seams between triangles would show
    for (const Storey::Room& room : storey.rooms) {
        const vec3 color =
            mix(vec3{0.07f}, areaColor(uint(room.area)), std::ranges::count(lit, room.area) > 0 ? 0.65f : 0.32f);
        for (const auto& [a, b, c] : room.triangles)
            list.AddTriangleFilled(canvas.onScreen(a), canvas.onScreen(b), canvas.onScreen(c), colorOf(color));
    }
    list.Flags = flags;
    for (const auto& [from, to] : storey.walls)
        if (distance(from, to) * canvas.scale > 0.5f)
            list.AddLine(canvas.onScreen(from), canvas.onScreen(to), IM_COL32(205, 208, 220, 255),
                         ImGui::GetFontSize() / 15);
    for (const Storey::Room& room : storey.rooms) {
        const std::string name = printable(room.name);
        const ImVec2 extent = ImGui::CalcTextSize(name.c_str());
        const ImVec2 at = canvas.onScreen(room.label);
        if (extent.x < room.width * canvas.scale)
            list.AddText({std::round(at.x - extent.x / 2), std::round(at.y - extent.y / 2)}, IM_COL32_WHITE,
                         name.c_str());
    }
}

void drawCameraMark(const Camera& camera, const PlanCanvas& canvas) {
    const vec2 eye{camera.position.x, camera.position.z};
    const vec2 right = vec2{camera.right().x, camera.right().z} * (ImGui::GetFontSize() / canvas.scale);
    const vec2 ahead = 1.5f * vec2{right.y, -right.x};
    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.AddTriangleFilled(canvas.onScreen(eye), canvas.onScreen(eye + ahead - right),
                           canvas.onScreen(eye + ahead + right), IM_COL32(255, 255, 255, 90));
    list.AddCircleFilled(canvas.onScreen(eye), ImGui::GetFontSize() / 4, IM_COL32_WHITE);
}

/// Gives the one under the pointer, or null.
const PlanMark* drawMarks(const std::vector<PlanMark>& marks, size_t storey, const Triage& triage,
                          const PlanCanvas& canvas) {
    const float radius = 0.36f * ImGui::GetFontSize();
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const PlanMark* hovered = nullptr;
    for (const PlanMark& mark : marks) {
        if (mark.storey != storey) continue;
        const ImVec2 at = canvas.onScreen(mark.at);
        const bool isSelected = mark.finding == triage.selected() && mark.place == triage.place();
        list.AddCircleFilled(at, radius * (isSelected ? 1.6f : 1.25f), isSelected ? IM_COL32_WHITE : IM_COL32_BLACK);
        list.AddCircleFilled(at, radius, findingColor(*mark.finding));
        noteWidget("mark " + mark.finding->id, vec2{at.x, at.y} - radius, vec2{at.x, at.y} + radius);
        if (distance(pointer(), vec2{at.x, at.y}) < 1.5f * radius) hovered = &mark;
    }
    return hovered;
}

}  // namespace

void drawPlanPanel(PlanView& plan, Triage& triage, Selection& selection) {
    const Picture& picture = selection.picture;
    followLevel(plan, picture);
    const std::vector<PlanMark> marks = marksOf(plan, triage);
    drawStoreyButtons(plan, marks);
    paragraph(
        "-Z is up. Click a mark to go there, and a room to select it; double-click to stand in it. The wheel zooms.",
        true);

    const Storey& storey = plan.storeys[plan.storey];
    const PlanCanvas canvas = beginCanvas(plan, storey);
    const bool isHovered = ImGui::IsItemHovered();
    const Storey::Room* room = nullptr;
    for (const Storey::Room& other : storey.rooms)
        if (isHovered && covers(other, canvas.inPlan(pointer()))) room = &other;
    std::vector<AreaId> lit;
    for (const VolumeRef& ref : selection.all(VolumeKind::Area))
        lit.push_back(areaOf(picture.level(), ref).value_or(AreaId::Exterior));
    drawRoomsAndWalls(storey, canvas, lit);
    drawCameraMark(picture.viewport.camera(), canvas);
    const PlanMark* mark = drawMarks(marks, plan.storey, triage, canvas);
    ImGui::GetWindowDrawList()->PopClipRect();

    tooltip(mark ? printable(mark->finding->message) : room ? printable(room->name) : "");
    const ImVec2 dragged = ImGui::GetMouseDragDelta(ImGuiMouseButton_Left);
    const bool isClicked = isHovered && ImGui::IsItemDeactivated() && dragged.x == 0 && dragged.y == 0;
    if (isClicked && mark)
        triage.goTo(*mark->finding, mark->place);
    else if (isClicked)
        selectRoom(selection, room ? room->area : AreaId::Exterior, ImGui::GetIO().KeyCtrl);
    else if (room && !mark && selection.selected && ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left))
        goTo(selection.bench, picture.viewport, *selection.selected);
}

}  // namespace lt::viewer
