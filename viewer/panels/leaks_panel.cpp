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
        return spec.ColumnIndex == 0 ? a.kind < b.kind
               : spec.ColumnIndex == 1
                   ? a.area < b.area
                   : std::tuple{a.failsRun(), a.onScreen, a.stops} < std::tuple{b.failsRun(), b.onScreen, b.stops};
    };
    std::ranges::stable_sort(findings, [&](const Finding& a, const Finding& b) {
        return spec.SortDirection == ImGuiSortDirection_Ascending ? before(a, b) : before(b, a);
    });
}

void drawFindingTable(const Picture& picture, Triage& triage, std::vector<Finding>& findings) {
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
        if (ImGui::Selectable(std::string{nameOf(finding.kind)}.c_str(), finding.id == triage.selectedFinding,
                              ImGuiSelectableFlags_SpanAllColumns)) {
            triage.selectedFinding = finding.id;
            picture.viewport.flyTo(viewpointOf(picture.level(), picture.ready().tracer(), finding));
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

void drawPlaces(const Picture& picture, const Finding& finding) {
    if (finding.places.empty() || !ImGui::TreeNode("places", "Its %zu places", finding.places.size())) return;
    for (const Finding::Place& place : finding.places) {
        ImGui::PushID(place.id.c_str());
        if (ImGui::Selectable("##place"))
            picture.viewport.flyTo(viewpointOf(
                picture.level(), picture.ready().tracer(),
                {.kind = finding.kind, .position = place.position, .bounds = place.bounds, .trail = place.trail}));
        ImGui::SameLine();
        ImGui::TextUnformatted(printable(fmt::format("{}, in {}", place.node, place.area)).c_str());
        ImGui::PopID();
    }
    ImGui::TreePop();
}

void drawDetails(Workbench& bench, const Picture& picture, Triage& triage, Selection& selection, Finding& finding) {
    heading(fmt::format("{}: {}", standingOf(finding), finding.id).c_str());
    if (finding.fix) {
        const std::string label = describe(*finding.fix);
        ImGui::BeginDisabled(bench.isBusy());
        if (ImGui::Button(label.c_str(), {-1, 0}))
            bench.live.edit(lowerCase(label), [&selection, fix = *finding.fix](VolumeEditor& editor) {
                select(selection, applyFix(fix, editor));
            });
        ImGui::EndDisabled();
    }
    paragraph(finding.message);
    const dvec3 at = dvec3{finding.position} + picture.level().scene->origin;
    paragraph(fmt::format("At {:.2f}, {:.2f}, {:.2f}. Nodes: {}", at.x, at.y, at.z, fmt::join(finding.nodes, ", ")),
              true);
    drawPlaces(picture, finding);
    if (finding.accepted) return paragraph("Accepted: " + *finding.accepted);
    ImGui::InputTextWithHint("##reason", "why it may stay", &triage.reason);
    ImGui::SameLine();
    ImGui::BeginDisabled(triage.reason.empty());
    if (ImGui::Button("Accept")) bench.live.accept(finding.id, std::exchange(triage.reason, {}));
    ImGui::EndDisabled();
}

}  // namespace

void drawLeaksPanel(Workbench& bench, const Picture& picture, Triage& triage, Selection& selection, bool& showsMarks) {
    ImGui::BeginDisabled(bench.isChecking());
    if (ImGui::Button(bench.findings ? "Check again" : "Check for leaks")) bench.checkLeaks();
    ImGui::EndDisabled();
    ImGui::SameLine();
    if (bool heat = picture.viewport.view == View::Error; ImGui::Checkbox("Heat", &heat)) {
        picture.viewport.view = heat ? View::Error : View::Final;
        picture.viewport.referenceKind = ReferenceKind::Physical;
    }
    tooltip("The bake against the physical reference: red is too bright and blue too dark, fully at 3 stops.");
    ImGui::SameLine();
    ImGui::Checkbox("Marks", &showsMarks);
    if (bench.isChecking())
        paragraph(bench.isBaking() ? "The check starts when the bake is done." : "Checking...", true);
    if (!bench.findings) return;

    std::vector<Finding>& findings = *bench.findings;
    if (findings.empty()) return paragraph(bench.isChecking() ? "" : "No leaks.");
    const auto errors = size_t(std::ranges::count_if(findings, &Finding::failsRun));
    if (!bench.isChecking())
        paragraph(fmt::format("Errors: {}. Others: {}. Click one to go there.", errors, findings.size() - errors),
                  true);
    drawFindingTable(picture, triage, findings);
    if (const auto selected = std::ranges::find(findings, triage.selectedFinding, &Finding::id);
        selected != findings.end())
        drawDetails(bench, picture, triage, selection, *selected);
}

}  // namespace lt::viewer
