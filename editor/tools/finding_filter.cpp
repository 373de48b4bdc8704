#include "editor/tools/finding_filter.h"

#include "base/text.h"
#include "validation/report/report.h"

namespace lt::viewer {

bool FindingFilter::passes(const Finding& finding) const {
    const std::string wanted = lowerCase(search);
    const auto holds = [&](const std::string& text) { return lowerCase(text).find(wanted) != std::string::npos; };
    const auto holdsPlace = [&](const Finding::Occurrence& place) { return holds(place.node) || holds(place.area); };
    return kind.value_or(finding.kind) == finding.kind && (standing.empty() || standing == standingOf(finding)) &&
           (area.empty() || finding.area == area ||
            std::ranges::count(finding.places, area, &Finding::Occurrence::area) > 0) &&
           (holds(finding.id) || holds(finding.message) || holds(finding.area) ||
            std::ranges::any_of(finding.nodes, holds) || std::ranges::any_of(finding.places, holdsPlace));
}

std::string FindingFilter::groupOf(const Finding& finding) const {
    switch (grouping) {
        case Grouping::Kind:
            return std::string{nameOf(finding.kind)};
        case Grouping::Mesh:
            return finding.nodes.empty() ? "no node" : withoutCopySuffix(finding.nodes[0]);
        case Grouping::Room:
            return finding.area;
        case Grouping::None:
            break;
    }
    return {};
}

std::vector<const Finding*> FindingFilter::arrange(const std::vector<Finding>& findings) const {
    std::vector<const Finding*> shown;
    std::map<std::string, size_t> ranks;
    for (const Finding& finding : findings) {
        if (!passes(finding)) continue;
        shown.push_back(&finding);
        ranks.try_emplace(groupOf(finding), ranks.size());
    }
    std::ranges::stable_sort(shown, {}, [&](const Finding* finding) { return ranks[groupOf(*finding)]; });
    return shown;
}

}  // namespace lt::viewer
