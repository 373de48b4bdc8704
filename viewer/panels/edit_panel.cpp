#include <fmt/core.h>
#include <cstring>
#include "base/text.h"
#include "scene/tags/tag_shapes.h"
#include "viewer/panels/panels.h"

namespace lt::viewer {
namespace {

/// For sorting, so that room_2 comes before room_10.
std::string withPaddedNumbers(std::string name) {
    constexpr const char* kDigits = "0123456789";
    constexpr size_t kWidth = 10;
    for (size_t first = name.find_first_of(kDigits); first != std::string::npos;) {
        const size_t length = std::min(name.find_first_not_of(kDigits, first), name.size()) - first;
        const size_t padded = std::max(length, kWidth);
        name.insert(first, padded - length, '0');
        first = name.find_first_of(kDigits, first + padded);
    }
    return name;
}

struct VolumeRow {
    VolumeKind kind;
    const char* name;
    size_t index;
};

/// One for each room, however many volumes it has. By name, as an edit may change a volume's place in the scene.
std::vector<VolumeRow> volumeRows(const Level& level, const std::string& filter) {
    const std::string wanted = lowerCase(filter);
    std::vector<VolumeRow> rows;
    std::vector<bool> isListed(level.areas->names().size());
    for (const VolumeKind kind : {VolumeKind::SceneBox, VolumeKind::Area, VolumeKind::Portal}) {
        const auto first = ptrdiff_t(rows.size());
        for (size_t i = 0; i < volumeCount(*level.scene, kind); ++i) {
            const AreaId area = kind == VolumeKind::Area ? level.volumeAreas[i] : AreaId::Exterior;
            if (area != AreaId::Exterior && isListed[size_t(area)]) continue;
            isListed[size_t(area)] = true;
            const std::string& name =
                area != AreaId::Exterior ? level.areas->name(area) : volumeAt(*level.scene, kind, i).name;
            if (wanted.empty() ||
                lowerCase(fmt::format("{} {}", kVolumeKindNames[size_t(kind)], name)).find(wanted) != std::string::npos)
                rows.push_back({kind, name.c_str(), i});
        }
        std::ranges::stable_sort(rows.begin() + first, rows.end(), [](const VolumeRow& a, const VolumeRow& b) {
            return withPaddedNumbers(a.name) < withPaddedNumbers(b.name);
        });
    }
    return rows;
}

void drawVolumeList(Selection& selection) {
    const Level& level = selection.bench.live.ready()->level();
    textField("find a volume", selection.filter, "Part of a name, or of a kind such as 'portal'.");
    const std::vector<VolumeRow> rows = volumeRows(level, selection.filter);
    const float em = ImGui::GetFontSize();
    const float below = !selection.selected                                ? 4 * em
                        : selection.selected->kind == VolumeKind::SceneBox ? 27 * em
                                                                           : 20 * em;
    ImGui::BeginChild("volumes", {0, std::max(ImGui::GetContentRegionAvail().y - below, 6 * em)}, true);
    ImGuiListClipper clipper;
    for (clipper.Begin(int(rows.size())); clipper.Step();) {
        for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; ++i) {
            const VolumeRow& row = rows[i];
            const VolumeRef ref = refTo(*level.scene, row.kind, row.index);
            ImGui::PushID(i);
            if (ImGui::Selectable("##volume", selection.holds(level, ref), ImGuiSelectableFlags_AllowDoubleClick))
                ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)
                    ? goTo(selection.bench, selection.picture.viewport, ref)
                    : select(selection, ref, ImGui::GetIO().KeyCtrl);
            noteWidget(fmt::format("{} {}", kVolumeKindNames[size_t(row.kind)], row.name));
            ImGui::SameLine(ImGui::GetStyle().WindowPadding.x);
            ImGui::TextDisabled("%s", kVolumeKindNames[size_t(row.kind)]);
            ImGui::SameLine(6 * em);
            ImGui::TextUnformatted(printable(row.name).c_str());
            ImGui::PopID();
        }
    }
    ImGui::EndChild();
}

void drawPlacement(Selection& selection, Placement& placement) {
    const auto finish = [&](const char* label, const char* help) {
        if (ImGui::IsItemDeactivatedAfterEdit()) placeSelected(selection);
        explainField(label, help);
    };
    const dvec3 origin = selection.bench.live.ready()->scene().origin;
    if (dvec3 centre = dvec3{placement.centre} + origin;
        ImGui::DragScalarN("Centre", ImGuiDataType_Double, &centre.x, 3, 0.01f, nullptr, nullptr, "%.2f"))
        placement.centre = centre - origin;
    finish("Centre", "In metres. Drag a number or an arrow in the picture, or double-click to type.");
    ImGui::DragFloat3("Size", &placement.size.x, 0.01f, 0, 10000, "%.2f", ImGuiSliderFlags_AlwaysClamp);
    finish("Size", "In metres, along its own axes. Drag a number, or a face's dot in the picture.");
    const float before = glm::degrees(std::atan2(0 - placement.axes[0].z, placement.axes[0].x));
    if (float turn = before; ImGui::DragFloat("Turn", &turn, 0.25f, 0, 0, "%.1f°"))
        placement.axes = mat3_cast(angleAxis(glm::radians(turn - before), vec3{0, 1, 0})) * placement.axes;
    finish("Turn", "Degrees about the vertical.");
}

void drawSplit(Selection& selection, const Placement& placement) {
    SplitPlane& split = selection.split;
    const std::vector<std::string> axes{"across its x", "level", "across its z"};
    if (const int picked = pickName("Plane", axes[split.axis], axes, "Which way the plane lies."); picked >= 0)
        split = {picked};
    const float reach = placement.size[split.axis] / 2;
    ImGui::SliderFloat("Offset", &split.offset, -reach, reach, "%+.2f m");
    explainField("Offset", "Metres from the room's centre. The dot in the picture moves it too.");
    if (split.axis != 1) {
        ImGui::SliderFloat("Angle", &split.turn, -45, 45, "%+.0f°");
        explainField("Angle", "Degrees about the vertical.");
    }
    if (button("Split here", "Makes two areas of it, with a portal over the cut.")) splitSelected(selection);
}

void drawShapeTools(Selection& selection, Draft& draft, VolumeKind kind) {
    const auto offer = [&](EditTool tool, const char* label, const char* help) {
        if (!toggleButton(label, selection.tool == tool, help)) return;
        selection.tool = tool;
        selection.split = {draft.placement.size.x >= draft.placement.size.z ? 0 : 2};
    };
    offer(EditTool::Box, "Move and size", "Arrows in the picture move it, and dots resize it.");
    ImGui::SameLine();
    offer(EditTool::Corners, "Corners", "Drag the corners of its footprint in the picture.");
    if (kind == VolumeKind::Area) {
        ImGui::SameLine();
        offer(EditTool::Split, "Split", "Cut the room in two along a plane.");
    }
    if (selection.tool == EditTool::Box) return drawPlacement(selection, draft.placement);
    if (selection.tool == EditTool::Split) return drawSplit(selection, draft.placement);
    paragraph(draft.corners.empty()
                  ? "This shape has no upright corners."
                  : "Drag a dot along the floor; Ctrl makes steps of 10 cm. A small dot becomes a new "
                    "corner, and a corner that is dropped on its neighbour goes.",
              true);
}

void drawRoomValues(Selection& selection, Draft& draft, const VolumeRef& ref) {
    ImGui::SliderFloat("Cell size", &draft.cellSize, 0, 8, draft.cellSize < 0.25f ? "the bake's" : "%.2f m",
                       ImGuiSliderFlags_AlwaysClamp);
    if (ImGui::IsItemDeactivatedAfterEdit())
        setSelectedKeys(selection, "change cellSize",
                        {{"cellSize", draft.cellSize < 0.25f ? Json{} : Json(rounded(draft.cellSize))}});
    explainField("Cell size", "Metres between this area's cells. Under 0.25, it takes bake.cellSize.");

    const Level& level = selection.bench.live.ready()->level();
    const std::vector<size_t> volumes = volumesOf(level, areaOf(level, ref).value_or(AreaId::Exterior));
    const auto own = std::ranges::find(volumes, findVolume(*level.scene, ref));
    if (volumes.size() < 2 || own == volumes.end() || !selection.others.empty()) return;
    const auto number = size_t(own - volumes.begin()) + 1;
    if (button(fmt::format("Volume {} of {}", number, volumes.size()),
               "The room has several volumes, and the handles are for one. This takes the next."))
        select(selection, refTo(*level.scene, VolumeKind::Area, volumes[number % volumes.size()]));
}

/// Says whether the selection is still there.
bool drawActions(Selection& selection, const VolumeRef& ref) {
    if (button("Go there", "Stand in it. A double click in the list does it too."))
        goTo(selection.bench, selection.picture.viewport, ref);
    ImGui::SameLine();
    if (button("Frame", "See all of it from outside. F does it too.")) frameSelected(selection);
    ImGui::SameLine();
    if (button("Delete", "All that is selected. Ctrl+Z brings it back.")) deleteSelected(selection);
    if (ref.kind == VolumeKind::Area) {
        ImGui::SameLine();
        if (button("Merge",
                   "Makes one area of the selected ones, under the first one's name. Ctrl and a click select more.",
                   selection.all(VolumeKind::Area).size() > 1))
            mergeSelected(selection);
    }
    return selection.draft.has_value();
}

}  // namespace

void drawEditPanel(Selection& selection, LookTuner& looks) {
    for (const VolumeKind kind : {VolumeKind::Area, VolumeKind::Portal, VolumeKind::SceneBox}) {
        const std::string label = fmt::format("Add {}", kVolumeKindNames[size_t(kind)]);
        if (button(label, "At the surface in the middle of the picture.")) addVolume(selection, kind);
        sameLineIfFits(kind == VolumeKind::SceneBox ? "Infer again" : label);
    }
    if (button("Infer again",
               "Finds the selected rooms afresh from the geometry; with none selected, all that you have "
               "neither changed nor renamed. It also adds the rooms and portals that are missing."))
        inferAgain(selection);
    drawVolumeList(selection);
    if (!selection.selected || !selection.draft)
        return paragraph("Pick a volume here, or click a room or a label in the picture. Ctrl selects several.", true);

    const VolumeRef ref = *selection.selected;
    if (selection.others.empty()) {
        textField("its name", selection.draft->name, "The portals that join an area follow its name.");
        if (ImGui::IsItemDeactivatedAfterEdit()) renameSelected(selection);
    } else {
        paragraph(fmt::format("{} are selected.", selection.others.size() + 1));
    }
    if (!drawActions(selection, ref) || !selection.draft) return;

    Draft& draft = *selection.draft;
    if (ref.kind == VolumeKind::Portal &&
        checkbox("Open to light", draft.open, "A closed portal passes no light. For a door, this is its first state."))
        setSelectedKeys(selection, (draft.open ? "open " : "close ") + draft.name, {{"open", draft.open}});
    if (ref.kind == VolumeKind::Portal && selection.draft &&
        checkbox("Door", draft.door,
                 "It opens and shuts with no new bake. A portal that an animated leaf fills is one anyway."))
        setSelectedKeys(selection, "change the door " + draft.name, {{"door", draft.door}});
    if (ref.kind == VolumeKind::Area) drawRoomValues(selection, draft, ref);
    if (!selection.others.empty() || !selection.draft) return;
    if (ref.kind == VolumeKind::SceneBox) {
        if (looks.boxInView() != ref) paragraph("Its look shows while the camera is in it.", true);
        drawLookValues(looks, ref);
        ImGui::SliderFloat("Priority", &draft.priority, -10, 10, "%.0f", ImGuiSliderFlags_AlwaysClamp);
        if (ImGui::IsItemDeactivatedAfterEdit())
            setSelectedKeys(selection, "change priority", {{"priority", rounded(draft.priority)}});
        explainField("Priority", "Where boxes overlap, the higher one wins, and then the smaller.");
    }
    drawShapeTools(selection, draft, ref.kind);
}

}  // namespace lt::viewer
