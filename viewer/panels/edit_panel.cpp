#include <fmt/core.h>
#include "base/text.h"
#include "scene/tags/tag_shapes.h"
#include "viewer/panels/panels.h"
#include "viewer/selection.h"

namespace lt::viewer {
namespace {

constexpr std::array<const char*, 3> kKindNames{"area", "portal", "scene box"};

void drawVolumeList(Selection& selection) {
    const Scene& scene = selection.bench.live.ready()->scene();
    ImGui::SetNextItemWidth(-1);
    ImGui::InputTextWithHint("##filter", "find a volume", &selection.filter);
    const std::string wanted = lowerCase(selection.filter);
    std::vector<std::pair<VolumeKind, size_t>> rows;
    for (const VolumeKind kind : {VolumeKind::SceneBox, VolumeKind::Area, VolumeKind::Portal})
        for (size_t i = 0; i < volumeCount(scene, kind); ++i)
            if (wanted.empty() ||
                lowerCase(fmt::format("{} {}", kKindNames[size_t(kind)], volumeAt(scene, kind, i).name)).find(wanted) !=
                    std::string::npos)
                rows.emplace_back(kind, i);

    // By name, as an edit may change a volume's place in the scene.
    std::ranges::stable_sort(rows, {}, [&](const auto& row) {
        return std::tuple{row.first != VolumeKind::SceneBox, row.first,
                          std::string_view{volumeAt(scene, row.first, row.second).name}};
    });
    ImGui::BeginChild("volumes", {0, std::min(9 * ImGui::GetFontSize(), 0.22f * ImGui::GetWindowHeight())}, true);
    ImGuiListClipper clipper;
    for (clipper.Begin(int(rows.size())); clipper.Step();) {
        for (int row = clipper.DisplayStart; row < clipper.DisplayEnd; ++row) {
            const VolumeRef ref = refTo(scene, rows[row].first, rows[row].second);
            ImGui::PushID(row);
            if (ImGui::Selectable("##volume", selection.selected == ref))
                selection.selected == ref ? frameSelected(selection) : select(selection, ref);
            ImGui::SameLine(ImGui::GetStyle().WindowPadding.x);
            ImGui::TextDisabled("%s", kKindNames[size_t(ref.kind)]);
            ImGui::SameLine(6 * ImGui::GetFontSize());
            ImGui::TextUnformatted(printable(ref.name).c_str());
            ImGui::PopID();
        }
    }
    ImGui::EndChild();
}

void drawPlacement(Selection& selection, Placement& placement) {
    const auto finish = [&](const char* help) {
        if (ImGui::IsItemDeactivatedAfterEdit()) placeSelected(selection);
        tooltip(help);
    };
    const dvec3 origin = selection.bench.live.ready()->scene().origin;
    if (dvec3 centre = dvec3{placement.centre} + origin;
        ImGui::DragScalarN("Centre", ImGuiDataType_Double, &centre.x, 3, 0.01f, nullptr, nullptr, "%.2f"))
        placement.centre = centre - origin;
    finish("In metres. Drag a number or an arrow in the picture, or double-click to type.");
    ImGui::DragFloat3("Size", &placement.size.x, 0.01f, 0, 10000, "%.2f", ImGuiSliderFlags_AlwaysClamp);
    finish("In metres, along its own axes. Drag a number, or a face's dot in the picture.");
    const float before = glm::degrees(std::atan2(0 - placement.axes[0].z, placement.axes[0].x));
    if (float turn = before; ImGui::DragFloat("Turn", &turn, 0.25f, 0, 0, "%.1f°"))
        placement.axes = mat3_cast(angleAxis(glm::radians(turn - before), vec3{0, 1, 0})) * placement.axes;
    finish("Degrees about the vertical.");
}

void drawLook(Selection& selection, Draft& draft) {
    const auto slider = [&](const char* key, const char* label, float& value, vec2 range, const char* format,
                            const char* help) {
        ImGui::SliderFloat(label, &value, range.x, range.y, format,
                           ImGuiSliderFlags_AlwaysClamp | (range.y >= 1000 ? ImGuiSliderFlags_Logarithmic : 0));
        if (ImGui::IsItemDeactivatedAfterEdit())
            setSelectedKeys(selection, fmt::format("change {}", key), {{key, rounded(value)}});
        tooltip(help);
    };
    Look& look = draft.look;
    for (const LookKey& key : kLookKeys)
        slider(key.name, key.label, look.*key.value, key.sliderRange, key.format, key.help);
    ImGui::DragFloat3("Tint", &look.tint.x, 0.005f, 0, 4, "%.2f", ImGuiSliderFlags_AlwaysClamp);
    if (ImGui::IsItemDeactivatedAfterEdit())
        setSelectedKeys(selection, "change tint", {{kTintKey, keysOf(look)[kTintKey]}});
    tooltip("The bloom's red, green and blue, as linear factors.");
    slider("priority", "Priority", draft.priority, {-10, 10}, "%.0f",
           "Where boxes overlap, the higher one wins, and then the smaller.");
}

}  // namespace

void drawEditPanel(Selection& selection) {
    for (const VolumeKind kind : {VolumeKind::Area, VolumeKind::Portal, VolumeKind::SceneBox}) {
        if (kind != VolumeKind::Area) ImGui::SameLine();
        if (ImGui::Button(fmt::format("Add {}", kKindNames[size_t(kind)]).c_str())) addVolume(selection, kind);
        tooltip("At the surface in the middle of the picture.");
    }
    drawVolumeList(selection);
    if (!selection.selected || !selection.draft)
        return paragraph("Pick a volume here, or click its label in the picture.", true);

    Draft& draft = *selection.draft;
    const VolumeKind kind = selection.selected->kind;
    ImGui::InputTextWithHint("##name", "name", &draft.name);
    if (ImGui::IsItemDeactivatedAfterEdit()) renameSelected(selection);
    ImGui::SameLine();
    if (ImGui::Button("Frame")) frameSelected(selection);
    ImGui::SameLine();
    if (ImGui::Button("Delete")) return deleteSelected(selection);
    if (kind == VolumeKind::SceneBox) drawLook(selection, draft);
    if (kind == VolumeKind::Portal && ImGui::Checkbox("Open to light", &draft.open))
        setSelectedKeys(selection, (draft.open ? "open " : "close ") + draft.name, {{"open", draft.open}});
    if (kind == VolumeKind::Area) {
        ImGui::SliderFloat("Cell size", &draft.cellSize, 0, 8, draft.cellSize < 0.25f ? "the bake's" : "%.2f m",
                           ImGuiSliderFlags_AlwaysClamp);
        if (ImGui::IsItemDeactivatedAfterEdit())
            setSelectedKeys(selection, "change cellSize",
                            {{"cellSize", draft.cellSize < 0.25f ? Json{} : Json(rounded(draft.cellSize))}});
        tooltip("Metres between this area's cells. Under 0.25, it takes bake.cellSize.");
    }
    drawPlacement(selection, draft.placement);
}

}  // namespace lt::viewer
