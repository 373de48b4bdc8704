#include <fmt/format.h>

#include "base/text.h"
#include "viewer/panels/panels.h"

namespace lt::viewer {
namespace {

void drawViewSwitches(Viewport& viewport, bool& showsMarks) {
    if (bool isOn = showsGeometry(viewport.view); checkbox("Work light", isOn, "A lamp at the camera. K does it too."))
        viewport.view = isOn ? View::WorkLight : View::Final;
    ImGui::SameLine();
    if (bool heat = viewport.view == View::Error;
        checkbox("Heat", heat,
                 "The bake against the physical reference: red is too bright and blue too dark, fully at 3 stops.")) {
        viewport.view = heat ? View::Error : View::Final;
        viewport.referenceKind = ReferenceKind::Physical;
    }
    ImGui::SameLine();
    checkbox("Marks", showsMarks, "A ring at each finding, and the selected one's gap and nodes.");
}

/// `chosen` is empty for all of them.
void pickByCount(const char* label, const char* any, std::string& chosen, const std::map<std::string, int>& counts,
                 float width) {
    std::vector<std::string> names{any};
    for (const auto& [name, count] : counts) names.push_back(fmt::format("{} ({})", name, count));
    ImGui::SetNextItemWidth(width);
    if (const int picked = pickName(label, chosen.empty() ? any : chosen, names, {}); picked >= 0)
        chosen = picked == 0 ? "" : std::next(counts.begin(), picked - 1)->first;
}

void drawFilter(FindingFilter& filter, const std::vector<Finding>& findings) {
    std::map<FindingKind, int> kinds;
    std::map<std::string, int> standings;
    std::map<std::string, int> areas;
    if (filter.kind) kinds[*filter.kind] = 0;
    for (const Finding& finding : findings) {
        ++kinds[finding.kind];
        ++standings[standingOf(finding)];
        std::set<std::string> own{finding.area};
        for (const Finding::Occurrence& place : finding.places) own.insert(place.area);
        for (const std::string& area : own) ++areas[area];
    }
    for (const auto& [kind, count] : kinds) {
        const std::string label = fmt::format("{} {}", nameOf(kind), count);
        if (kind != kinds.begin()->first) sameLineIfFits(label);
        if (toggleButton(label, filter.kind == kind, "Shows only this kind."))
            filter.kind = filter.kind == kind ? std::nullopt : std::optional{kind};
    }
    const float half = (ImGui::GetContentRegionAvail().x - ImGui::GetStyle().ItemSpacing.x) / 2;
    pickByCount("##Severity", "any severity", filter.standing, standings, half);
    ImGui::SameLine();
    pickByCount("##Room", "any room", filter.area, areas, half);
    textField("find a node or a word", filter.search, "In the nodes, the rooms, the message and the ID.",
              (half + ImGui::GetStyle().ItemSpacing.x) / ImGui::GetFontSize());
    ImGui::SameLine();
    ImGui::SetNextItemWidth(-1);
    const std::vector<std::string> groupings{kGroupingNames.begin(), kGroupingNames.end()};
    if (const int picked =
            pickName("##Grouping", groupings[size_t(filter.grouping)], groupings, "The order of the list.");
        picked >= 0)
        filter.grouping = Grouping(picked);
}

void drawFindingRow(Triage& triage, const Finding& finding, bool scrollsToSelected) {
    ImGui::PushID(finding.id.c_str());
    ImGui::TableNextRow();
    ImGui::TableNextColumn();
    if (bool isTicked = triage.ticked.contains(finding.id); ImGui::Checkbox("##tick", &isTicked)) {
        if (isTicked)
            triage.ticked.insert(finding.id);
        else
            triage.ticked.erase(finding.id);
    }
    noteWidget("tick " + finding.id);
    tooltip("Tick several, to accept them together.");
    ImGui::SameLine();
    ImGui::PushStyleColor(ImGuiCol_Text, findingColor(finding));
    if (ImGui::Selectable(std::string{nameOf(finding.kind)}.c_str(), &finding == triage.selected(),
                          ImGuiSelectableFlags_SpanAllColumns))
        triage.goTo(finding);
    ImGui::PopStyleColor();
    noteWidget(fmt::format("finding {} in {}", nameOf(finding.kind), finding.area), 6 * ImGui::GetFontSize());
    if (scrollsToSelected && &finding == triage.selected() && !ImGui::IsItemVisible()) ImGui::SetScrollHereY();
    ImGui::TableNextColumn();
    ImGui::TextUnformatted(printable(finding.area).c_str());
    ImGui::TableNextColumn();
    ImGui::Text("%.0f%%", std::ceil(100 * double(finding.onScreen)));
    ImGui::PopID();
}

void drawFindingTable(Triage& triage, const std::vector<const Finding*>& shown, bool scrollsToSelected) {
    const float em = ImGui::GetFontSize();
    std::map<std::string, int> groups;
    for (const Finding* finding : shown) ++groups[triage.filter.groupOf(*finding)];
    const float rowHeight = ImGui::GetTextLineHeight() + 2 * ImGui::GetStyle().CellPadding.y;
    const float wanted = rowHeight * (float(shown.size() + groups.size() - groups.count("")) + 1.2f);
    if (!ImGui::BeginTable(
            "findings", 3, ImGuiTableFlags_RowBg | ImGuiTableFlags_ScrollY | ImGuiTableFlags_SizingStretchProp,
            {0, std::min(wanted, std::max(ImGui::GetContentRegionAvail().y - 19 * em, 5.5f * rowHeight))}))
        return;
    ImGui::TableSetupScrollFreeze(0, 1);
    ImGui::TableSetupColumn("Kind", 0, 1.3f);
    ImGui::TableSetupColumn("Room", 0, 1);
    ImGui::TableSetupColumn("On screen", ImGuiTableColumnFlags_WidthFixed);
    ImGui::TableHeadersRow();
    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {0, 0});
    std::string group;
    for (const Finding* finding : shown) {
        if (const std::string own = triage.filter.groupOf(*finding); std::exchange(group, own) != own) {
            ImGui::TableNextRow();
            ImGui::TableNextColumn();
            ImGui::TextDisabled("%s", printable(fmt::format("{} ({})", own, groups[own])).c_str());
            tooltip(printable(own));
        }
        drawFindingRow(triage, *finding, scrollsToSelected);
    }
    ImGui::PopStyleVar();
    ImGui::EndTable();
}

void drawSteps(Triage& triage, const std::vector<const Finding*>& shown, size_t total) {
    if (button("Previous", "P does it too.", !shown.empty())) triage.step(-1);
    ImGui::SameLine();
    if (button("Next", "N does it too.", !shown.empty())) triage.step(1);
    ImGui::SameLine();
    const auto number = size_t(std::ranges::find(shown, triage.selected()) - shown.begin()) + 1;
    ImGui::TextDisabled("%s", (number <= shown.size() ? fmt::format("{} of {}", number, shown.size())
                                                      : fmt::format("{} of {} shown", shown.size(), total))
                                  .c_str());
}

void drawPlaces(Triage& triage, const Finding& finding) {
    if (finding.places.empty()) return;
    std::vector<std::string> names;
    names.reserve(finding.places.size());
    for (const Finding::Occurrence& place : finding.places)
        names.push_back(fmt::format("{}: {}, in {}", names.size() + 1, place.node, place.area));
    const std::string label = fmt::format("of {} places", names.size());
    if (const int picked = pickName(label.c_str(), names[std::min(triage.place(), names.size() - 1)], names,
                                    "The same fault is in each. Pick one to go there.");
        picked >= 0)
        triage.goTo(finding, size_t(picked));
}

void drawDetails(Workbench& bench, Triage& triage, Selection& selection, Dialogs& dialogs, const Finding& finding) {
    heading(fmt::format("{}: {}", standingOf(finding), finding.id).c_str());
    if (finding.fix &&
        button(describe(*finding.fix), "Then the level is baked and checked again.", !bench.isBusy(), -1)) {
        bench.live.edit(lowerCase(describe(*finding.fix)), [&selection, fix = *finding.fix](VolumeEditor& editor) {
            select(selection, applyFix(fix, editor));
        });
        triage.leave();
    }
    if (finding.kind == FindingKind::Crack && finding.isError && !finding.known.accepted &&
        button("Plug it...", "Writes a copy of the level with a small mesh in this crack.", !bench.isBusy(), -1))
        askToPlug(dialogs, bench.shown.ready->scene().path, finding.id);
    if (isOfShots(finding.kind) &&
        button("Show the shot", "Wipes between the engine's picture and the reference. Moving the camera ends it.",
               true, -1))
        triage.goTo(finding, triage.place());
    if (triage.daylight() && button("Show the daylight",
                                    "Flies to where it shows in the gap. The sun's settings change so that it shines "
                                    "in, until you leave the finding.",
                                    true, -1))
        triage.showDaylight();
    paragraph(finding.fullMessage());
    const dvec3 at = dvec3{finding.position} + bench.shown.ready->scene().origin;
    paragraph(fmt::format("At {:.2f}, {:.2f}, {:.2f} m. Nodes: {}", at.x, at.y, at.z, fmt::join(finding.nodes, ", ")),
              true);
    drawPlaces(triage, finding);
}

}  // namespace

void drawLeaksPanel(Workbench& bench, const Picture& picture, Triage& triage, Selection& selection, Dialogs& dialogs,
                    bool& showsMarks) {
    if (button(bench.findings ? "Check again" : "Check for leaks",
               "The findings then follow every edit. L does it too.", !bench.isChecking()))
        bench.checkLeaks();
    ImGui::SameLine();
    if (bench.isChecking()) {
        paragraph(bench.isBaking() ? "Waiting for the bake..." : "Checking...", true);
    } else if (bench.findings) {
        const auto errors = size_t(std::ranges::count_if(*bench.findings, &Finding::failsRun));
        paragraph(bench.findings->empty()
                      ? "No leaks."
                      : fmt::format("Errors: {}. Others: {}.", errors, bench.findings->size() - errors));
    } else {
        ImGui::NewLine();
    }
    drawViewSwitches(picture.viewport, showsMarks);
    if (!bench.findings) return;

    if (!bench.findings->empty()) {
        drawFilter(triage.filter, *bench.findings);
        const std::vector<const Finding*> shown = triage.shown();
        drawFindingTable(triage, shown, picture.viewport.isPlayingMove());
        drawSteps(triage, shown, bench.findings->size());
    }
    if (const Finding* finding = triage.selected()) drawDetails(bench, triage, selection, dialogs, *finding);
    drawAccepting(bench.live, triage, *bench.findings);
}

}  // namespace lt::viewer
