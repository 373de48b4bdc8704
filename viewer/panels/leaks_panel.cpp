#include <fmt/format.h>

#include "base/text.h"
#include "validation/report/leak_pictures.h"
#include "viewer/panels/panels.h"
#include "viewer/selection.h"

namespace lt::viewer {
namespace {

void sortByColumn(std::vector<Finding>& findings, const ImGuiTableSortSpecs* specs) {
    if (specs == nullptr || specs->SpecsCount == 0) return;
    const ImGuiTableColumnSortSpecs& spec = specs->Specs[0];
    const auto before = [&](const Finding& a, const Finding& b) {
        return spec.ColumnIndex == 0   ? a.kind < b.kind
               : spec.ColumnIndex == 1 ? a.area < b.area
                                       : std::tuple{a.failsRun(), a.onScreen, a.stops} < std::tuple{b.failsRun(), b.onScreen, b.stops};
    };
    std::ranges::stable_sort(findings, [&](const Finding& a, const Finding& b) {
        return spec.SortDirection == ImGuiSortDirection_Ascending ? before(a, b) : before(b, a);
    });
}

void drawList(Ui& ui, std::vector<Finding>& findings) {
    const float rows = float(std::min<size_t>(findings.size(), 12)) + 1.3f;
    const float rowHeight = ImGui::GetTextLineHeight() + 2 * ImGui::GetStyle().CellPadding.y;
    if (!ImGui::BeginTable("findings", 3, ImGuiTableFlags_Sortable | ImGuiTableFlags_RowBg | ImGuiTableFlags_ScrollY,
                           {0, rows * rowHeight}))
        return;
    ImGui::TableSetupScrollFreeze(0, 1);
    ImGui::TableSetupColumn("Kind");
    ImGui::TableSetupColumn("Area");
    ImGui::TableSetupColumn("On screen", ImGuiTableColumnFlags_WidthFixed | ImGuiTableColumnFlags_DefaultSort |
                                         ImGuiTableColumnFlags_PreferSortDescending);
    ImGui::TableHeadersRow();
    sortByColumn(findings, ImGui::TableGetSortSpecs());
    for (const Finding& finding : findings) {
        ImGui::PushID(finding.id.c_str());
        ImGui::TableNextColumn();
        ImGui::PushStyleColor(ImGuiCol_Text, findingColor(finding));
        if (ImGui::Selectable(std::string{nameOf(finding.kind)}.c_str(), finding.id == ui.selectedFinding,
                              ImGuiSelectableFlags_SpanAllColumns)) {
            ui.selectedFinding = finding.id;
            ui.viewport.flyTo(viewpointOf(ui.ready().tracer, finding));
        }
        ImGui::PopStyleColor();
        ImGui::TableNextColumn();
        ImGui::TextUnformatted(printable(finding.area).c_str());
        ImGui::TableNextColumn();
        ImGui::Text("%.0f%%", std::ceil(100 * double(finding.onScreen)));
        ImGui::PopID();
    }
    ImGui::EndTable();
}

void drawPlaces(Ui& ui, const Finding& finding) {
    if (finding.places.empty() || !ImGui::TreeNode("places", "Its %zu places", finding.places.size())) return;
    for (const Finding::Place& place : finding.places) {
        ImGui::PushID(place.id.c_str());
        if (ImGui::Selectable("##place"))
            ui.viewport.flyTo(viewpointOf(ui.ready().tracer,
                                          {.kind = finding.kind, .position = place.position, .bounds = place.bounds, .trail = place.trail}));
        ImGui::SameLine();
        ImGui::TextUnformatted(printable(fmt::format("{}, in {}", place.node, place.area)).c_str());
        ImGui::PopID();
    }
    ImGui::TreePop();
}

void drawDetails(Ui& ui, Finding& finding) {
    heading(fmt::format("{}: {}", standingOf(finding), finding.id).c_str());
    if (finding.mend) {
        const std::string label = describe(*finding.mend);
        ImGui::BeginDisabled(ui.bench.isBusy());
        if (ImGui::Button(label.c_str(), {-1, 0}))
            ui.bench.live.edit(lowerCase(label), [&ui, mend = *finding.mend](VolumeEditor& editor) {
                select(ui, applyMend(mend, editor));
            });
        ImGui::EndDisabled();
    }
    paragraph(finding.message);
    const dvec3 at = dvec3{finding.position} + ui.level().scene->origin;
    paragraph(fmt::format("At {:.2f}, {:.2f}, {:.2f}. Nodes: {}", at.x, at.y, at.z, fmt::join(finding.nodes, ", ")),
              true);
    drawPlaces(ui, finding);
    if (finding.accepted) return paragraph("Accepted: " + *finding.accepted);
    textField("##reason", "why it may stay", ui.reason);
    ImGui::SameLine();
    ImGui::BeginDisabled(ui.reason.empty());
    if (ImGui::Button("Accept")) ui.bench.live.accept(finding.id, std::exchange(ui.reason, {}));
    ImGui::EndDisabled();
}

}  // namespace

void drawLeaksPanel(Ui& ui) {
    Workbench& bench = ui.bench;
    ImGui::BeginDisabled(bench.isChecking());
    if (ImGui::Button(bench.findings ? "Check again" : "Check for leaks")) bench.checkLeaks();
    ImGui::EndDisabled();
    ImGui::SameLine();
    if (bool heat = ui.viewport.view == View::Error; ImGui::Checkbox("Heat", &heat)) {
        ui.viewport.view = heat ? View::Error : View::Final;
        ui.viewport.referenceKind = ReferenceKind::Physical;
    }
    tooltip("The bake against the physical reference: red is too bright and blue too dark, fully at 3 stops.");
    ImGui::SameLine();
    ImGui::Checkbox("Marks", &ui.layout.showsFindings);
    if (bench.isChecking())
        paragraph(bench.isBaking() ? "The check starts when the bake is done." : "Checking...", true);
    if (!bench.findings) return;

    std::vector<Finding>& findings = *bench.findings;
    if (findings.empty()) return paragraph(bench.isChecking() ? "" : "No leaks.");
    const auto errors = size_t(std::ranges::count_if(findings, &Finding::failsRun));
    if (!bench.isChecking())
        paragraph(fmt::format("Errors: {}. Others: {}. Click one to go there.", errors, findings.size() - errors),
                  true);
    drawList(ui, findings);
    if (const auto selected = std::ranges::find(findings, ui.selectedFinding, &Finding::id); selected != findings.end())
        drawDetails(ui, *selected);
}

}  // namespace lt::viewer
