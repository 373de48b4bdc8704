#include <fmt/core.h>

#include "viewer/panels/panels.h"

namespace lt::viewer {
namespace {

constexpr const char* kNeedsReason = " It needs a reason.";

/// Such as "door_*" for "door_12.001": a guess at the names of a node's copies.
std::string patternFor(const std::string& node) {
    const std::string stem = node.substr(0, node.find_last_not_of("0123456789.") + 1);
    std::string pattern;
    for (const char c : stem.empty() ? node : stem)
        pattern += std::string_view{"*?[\\"}.find(c) == std::string::npos ? std::string{c} : std::string{'\\', c};
    return pattern + (stem.empty() ? "" : "*");
}

void drawRuleForm(Triage& triage, const std::vector<Finding>& findings) {
    AcceptRule& rule = triage.rule;
    std::vector<std::string> kinds{"any"};
    for (size_t kind = 0; kind < kFindingKindNames.size() && isLeak(FindingKind(kind)); ++kind)
        kinds.emplace_back(kFindingKindNames[kind]);
    if (const int picked = pickName("Kind", rule.kind.empty() ? kinds[0] : rule.kind, kinds, {}); picked >= 0)
        rule.kind = picked == 0 ? "" : kinds[picked];
    ImGui::InputTextWithHint("Node", "any", &rule.node);
    explainField("Node", "A pattern with * ? and [], in any letter case.");
    ImGui::InputTextWithHint("Area", "any", &rule.area);
    explainField("Area", "A pattern with * ? and [], in any letter case.");
    ImGui::InputTextWithHint("Reason", "why they may stay", &rule.reason);
    explainField("Reason", {});
    const auto fitting =
        std::ranges::count_if(findings, [&](const Finding& finding) { return accepts(rule, finding); });
    paragraph(rule.isEmpty()
                  ? "Give a kind, a node or an area."
                  : fmt::format("It fits {} of the {} findings, and any that come later.", fitting, findings.size()),
              true);
    if (!button("Add the rule", fmt::format("It is saved with the level.{}", kNeedsReason),
                !rule.isEmpty() && !rule.reason.empty()))
        return;
    triage.acceptByRule();
    ImGui::CloseCurrentPopup();
}

void drawRules(LiveLevel& live) {
    const std::vector<AcceptRule> rules = acceptRulesOf(live.document().side());
    if (!rules.empty()) heading("Accepted by rule");
    for (size_t i = 0; i < rules.size(); ++i) {
        ImGui::PushID(int(i));
        if (button("Remove", "The rule; its findings count again."))
            live.annotate("remove a rule", [i](SideFile& side) { side.acceptRules.erase(i); });
        ImGui::SameLine();
        paragraph(describe(rules[i]) + ": " + rules[i].reason);
        ImGui::PopID();
    }
}

}  // namespace

void drawAccepting(LiveLevel& live, Triage& triage, const std::vector<Finding>& findings) {
    const Finding* selected = triage.selected();
    if (selected && selected->known.accepted) {
        paragraph("Accepted: " + selected->known.accepted.value_or(""));
        const auto fits = [&](const AcceptRule& rule) { return accepts(rule, *selected); };
        if (std::ranges::none_of(acceptRulesOf(live.document().side()), fits) &&
            button("Take it back", "It counts again."))
            triage.takeBack(*selected);
    }
    std::vector<const Finding*> open = triage.shown();
    std::erase_if(open, [](const Finding* finding) { return finding->known.accepted.has_value(); });
    if (!open.empty()) {
        std::vector<const Finding*> chosen = open;
        std::erase_if(chosen, [&](const Finding* finding) { return !triage.ticked.contains(finding->id); });
        const std::string label = chosen.empty() ? "Accept" : fmt::format("Accept {} ticked", chosen.size());
        if (chosen.empty() && selected && !selected->known.accepted) chosen = {selected};

        ImGui::Spacing();
        textField("why it may stay", triage.rule.reason,
                  "An accepted finding fails no run. Its reason is saved with the level.");
        const bool hasReason = !triage.rule.reason.empty();
        if (button(label, fmt::format("The ticked findings, or else the selected one.{}", kNeedsReason),
                   hasReason && !chosen.empty()))
            triage.accept(chosen);
        const std::string all = fmt::format("Accept all {}", open.size());
        sameLineIfFits(all);
        if (button(all, fmt::format("All that the filters show.{}", kNeedsReason), hasReason)) triage.accept(open);
        sameLineIfFits("By a rule...");
        if (button("By a rule...", "Accepts all findings of a kind, on some nodes or in some rooms, now and later.")) {
            const Finding& model = selected ? *selected : *open[0];
            triage.rule = {std::string{nameOf(model.kind)}, model.nodes.empty() ? "" : patternFor(model.nodes[0]), "",
                           triage.rule.reason};
            ImGui::OpenPopup("rule");
        }
    }
    ImGui::SetNextWindowSize({21 * ImGui::GetFontSize(), 0});
    if (ImGui::BeginPopup("rule")) {
        drawRuleForm(triage, findings);
        ImGui::EndPopup();
    }
    drawRules(live);
}

}  // namespace lt::viewer
