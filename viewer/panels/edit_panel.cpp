#include <fmt/core.h>
#include "base/text.h"
#include "scene/tags/tag_shapes.h"
#include "viewer/panels/panels.h"
#include "viewer/selection.h"

namespace lt::viewer {
namespace {

constexpr std::array<const char*, 3> kKindNames{"area", "portal", "scene box"};

void drawVolumeList(Ui& ui) {
    const Scene& scene = ui.bench.live.ready()->scene();
    ImGui::SetNextItemWidth(-1);
    textField("##filter", "find a volume", ui.filter);
    const std::string wanted = lowerCase(ui.filter);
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
            if (ImGui::Selectable("##volume", ui.selected == ref))
                ui.selected == ref ? frameSelection(ui) : select(ui, ref);
            ImGui::SameLine(ImGui::GetStyle().WindowPadding.x);
            ImGui::TextDisabled("%s", kKindNames[size_t(ref.kind)]);
            ImGui::SameLine(6 * ImGui::GetFontSize());
            ImGui::TextUnformatted(printable(ref.name).c_str());
            ImGui::PopID();
        }
    }
    ImGui::EndChild();
}

void drawPlacement(Ui& ui, Placement& placement) {
    const auto finish = [&](const char* help) {
        if (ImGui::IsItemDeactivatedAfterEdit()) placeSelected(ui);
        tooltip(help);
    };
    const dvec3 origin = ui.bench.live.ready()->scene().origin;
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

void drawLook(Ui& ui, Draft& draft) {
    const auto slider = [&](const char* key, const char* label, float& value, vec2 range, const char* format,
                            const char* help) {
        ImGui::SliderFloat(label, &value, range.x, range.y, format,
                           ImGuiSliderFlags_AlwaysClamp | (range.y >= 1000 ? ImGuiSliderFlags_Logarithmic : 0));
        if (ImGui::IsItemDeactivatedAfterEdit())
            setSelectedKeys(ui, fmt::format("change {}", key), {{key, rounded(value)}});
        tooltip(help);
    };
    Look& look = draft.look;
    slider("exposure", "Exposure", look.exposure, {-16, 16}, "%+.1f stops", "Stops added to the whole picture.");
    slider("glare", "Glare", look.glare, {-8, 12}, "%+.1f stops",
           "Stops added to the distant view, which washes it towards white.");
    slider("farDistance", "Far distance", look.farDistance, {0.5f, 2000}, "%.1f m",
           "The depth in metres at which the distant view begins.");
    slider("bloom", "Bloom", look.bloom, {0, 4}, "%.2f", "How much of the 64 x 64 image is added back.");
    slider("afterglow", "Afterglow", look.afterglow, {0, 2}, "%.2f s",
           "The half-life of that image, in seconds. It shows through the bloom.");
    slider("transition", "Transition", look.transition, {0, 8}, "%.2f s",
           "The seconds that it takes to blend to this look.");
    ImGui::DragFloat3("Tint", &look.tint.x, 0.005f, 0, 4, "%.2f", ImGuiSliderFlags_AlwaysClamp);
    if (ImGui::IsItemDeactivatedAfterEdit()) setSelectedKeys(ui, "change tint", {{"tint", keysOf(look)["tint"]}});
    tooltip("The bloom's red, green and blue, as linear factors.");
    slider("priority", "Priority", draft.priority, {-10, 10}, "%.0f",
           "Where boxes overlap, the higher one wins, and then the smaller.");
}

}  // namespace

void drawEditPanel(Ui& ui) {
    for (const VolumeKind kind : {VolumeKind::Area, VolumeKind::Portal, VolumeKind::SceneBox}) {
        if (kind != VolumeKind::Area) ImGui::SameLine();
        if (ImGui::Button(fmt::format("Add {}", kKindNames[size_t(kind)]).c_str())) addVolume(ui, kind);
        tooltip("At the surface in the middle of the picture.");
    }
    drawVolumeList(ui);
    if (!ui.selected || !ui.draft) return paragraph("Pick a volume here, or click its label in the picture.", true);

    Draft& draft = *ui.draft;
    const VolumeKind kind = ui.selected->kind;
    textField("##name", "name", draft.name);
    if (ImGui::IsItemDeactivatedAfterEdit()) renameSelected(ui);
    ImGui::SameLine();
    if (ImGui::Button("Frame")) frameSelection(ui);
    ImGui::SameLine();
    if (ImGui::Button("Delete")) return deleteSelected(ui);
    if (kind == VolumeKind::SceneBox) drawLook(ui, draft);
    if (kind == VolumeKind::Portal && ImGui::Checkbox("Open to light", &draft.open))
        setSelectedKeys(ui, (draft.open ? "open " : "close ") + draft.name, {{"open", draft.open}});
    if (kind == VolumeKind::Area) {
        ImGui::SliderFloat("Cell size", &draft.cellSize, 0, 8, draft.cellSize < 0.25f ? "the bake's" : "%.2f m",
                           ImGuiSliderFlags_AlwaysClamp);
        if (ImGui::IsItemDeactivatedAfterEdit())
            setSelectedKeys(ui, "change cellSize",
                            {{"cellSize", draft.cellSize < 0.25f ? Json{} : Json(rounded(draft.cellSize))}});
        tooltip("Metres between this area's cells. Under 0.25, it takes bake.cellSize.");
    }
    drawPlacement(ui, draft.placement);
}

}  // namespace lt::viewer
