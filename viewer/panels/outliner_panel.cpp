#include "viewer/panels/panels.h"

namespace lt::viewer {
namespace {

void drawNodeRow(Outliner& outliner, const Scene& scene, const Outliner::Row& row) {
    Visibility& visibility = outliner.viewport.visibility;
    const std::string& own = scene.nodes[row.node].name;
    const std::string name = own.empty() ? "(unnamed)" : own;
    bool isShown = !visibility.isHidden(row.node);
    if (ImGui::Checkbox("##shown", &isShown)) visibility.setHidden({row.node}, !isShown);
    noteWidget("shown " + name);
    tooltip("Whether it is drawn, with all that is under it.");
    ImGui::SameLine(0, ImGui::GetFontSize() * (0.2f + 0.8f * float(row.depth)));
    if (row.hasChildren) {
        const bool isOpen = outliner.expanded.contains(row.node);
        if (ImGui::ArrowButton("open", isOpen ? ImGuiDir_Down : ImGuiDir_Right)) {
            if (isOpen)
                outliner.expanded.erase(row.node);
            else
                outliner.expanded.insert(row.node);
        }
        ImGui::SameLine();
    }
    ImGui::PushStyleColor(ImGuiCol_Text, ImGui::GetColorU32(isShown ? ImGuiCol_Text : ImGuiCol_TextDisabled));
    if (ImGui::Selectable(asLabel(name).c_str(), std::ranges::count(outliner.selected, row.node) > 0,
                          ImGuiSelectableFlags_AllowDoubleClick)) {
        selectNode(outliner, row.node, ImGui::GetIO().KeyCtrl);
        outliner.scrollsToSelected = false;
        if (ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left) && !outliner.bounds.empty())
            outliner.viewport.frame(outliner.bounds.centre(), length(outliner.bounds.size()) / 2);
    }
    ImGui::PopStyleColor();
    noteWidget("node " + name);
}

}  // namespace

void drawOutlinerPanel(Outliner& outliner, LampTuner& lamps, const Picture& picture) {
    Visibility& visibility = outliner.viewport.visibility;
    textField("find a node", outliner.search, "Part of its name.");
    const std::vector<Outliner::Row> rows = rowsOf(outliner);
    const bool hasSelection = !outliner.selected.empty();
    if (button("Hide", "The selected nodes. They stay in the bake and cast their shadows. H does it too.",
               hasSelection))
        visibility.setHidden(outliner.selected, true);
    ImGui::SameLine();
    if (button("Isolate", "Hides all but the selected nodes. I does it too.", hasSelection))
        visibility.isolate(outliner.selected);
    ImGui::SameLine();
    if (button("Show all", "U does it too.", visibility.instances() != nullptr)) visibility.showAll();
    ImGui::SameLine();
    if (button("Select these", "All that the search finds.", !outliner.search.empty())) {
        std::vector<int> found;
        for (const Outliner::Row& row : rows)
            if (row.lamp < 0) found.push_back(row.node);
        selectNodes(outliner, std::move(found));
    }

    const Scene& scene = outliner.viewport.instance().ready->scene();
    ImGui::BeginChild("nodes", {0, 0}, true);
    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {0, 0});
    const float rowHeight = ImGui::GetFrameHeightWithSpacing();
    if (std::exchange(outliner.scrollsToSelected, false) && !outliner.selected.empty())
        ImGui::SetScrollY(
            rowHeight * float(std::ranges::find(rows, outliner.selected.back(), &Outliner::Row::node) - rows.begin()) -
            ImGui::GetWindowHeight() / 2);
    ImGuiListClipper clipper;
    for (clipper.Begin(int(rows.size()), rowHeight); clipper.Step();) {
        for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; ++i) {
            ImGui::PushID(rows[i].node);
            if (rows[i].lamp < 0)
                drawNodeRow(outliner, scene, rows[i]);
            else
                drawLampRow(lamps, scene.lamps[rows[i].lamp], picture);
            ImGui::PopID();
        }
    }
    ImGui::PopStyleVar();
    ImGui::EndChild();
}

}  // namespace lt::viewer
