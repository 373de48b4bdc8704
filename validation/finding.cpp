#include "validation/finding.h"

#include <fmt/format.h>

#include "base/error.h"

namespace lt {

std::vector<Finding::Occurrence> Finding::allPlaces() const {
    if (!places.empty()) return places;
    const vec3 point = storedPosition();
    return {{id, area, nodes.empty() ? "" : nodes[0], point, bounds.empty() ? Box{point, point} : bounds, isError,
             trail, gap, width, stops, timing.factor}};
}

Finding Finding::at(const Occurrence& place) const {
    Finding there = *this;
    there.places.clear();
    std::tie(there.area, there.position, there.bounds, there.trail, there.gap) =
        std::tie(place.area, place.position, place.bounds, place.trail, place.gap);
    if (std::ranges::count(nodes, place.node) == 0) there.nodes.push_back(place.node);
    return there;
}

bool accepts(const AcceptRule& rule, const Finding& finding) {
    const auto fits = [](const std::string& name, const std::string& pattern) {
        return pattern.empty() || name == pattern || matchesPattern(name, pattern);
    };
    if (!rule.kind.empty() && rule.kind != nameOf(finding.kind)) return false;
    if (finding.places.empty())
        return fits(finding.area, rule.area) &&
               (rule.node.empty() ||
                std::ranges::any_of(finding.nodes, [&](const std::string& node) { return fits(node, rule.node); }));
    return std::ranges::all_of(finding.places, [&](const Finding::Occurrence& place) {
        return place.isError != finding.isError || (fits(place.area, rule.area) && fits(place.node, rule.node));
    });
}

std::string describe(const AcceptRule& rule) {
    return fmt::format("every {}{}{}", rule.kind.empty() ? "finding" : rule.kind,
                       rule.node.empty() ? "" : " on '" + rule.node + "'",
                       rule.area.empty() ? "" : " in '" + rule.area + "'");
}

void checkKind(const AcceptRule& rule) {
    if (!rule.kind.empty() && std::ranges::count(kFindingKindNames, rule.kind) == 0)
        throw InputError{fmt::format("a rule accepts the kind '{}', and there is none; give one of {}", rule.kind,
                                     fmt::join(kFindingKindNames, ", "))};
}

std::string describe(const Finding::Fix& fix) {
    return !fix.portal ? "Add this portal" : fix.placement ? "Grow the portal" : "Remove the portal";
}

std::optional<VolumeRef> applyFix(const Finding::Fix& fix, VolumeEditor& editor) {
    if (!fix.portal) return editor.add(VolumeKind::Portal, fix.placement.value_or(Placement{}), Json::object());
    if (fix.placement) return editor.place(*fix.portal, *fix.placement);
    editor.remove(*fix.portal);
    return {};
}

std::string counted(size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string formatLength(float metres) {
    if (metres < 0.0195f) return fmt::format("{:.2g} mm", metres * 1000);
    return metres < 0.995f ? fmt::format("{:.0f} cm", metres * 100) : fmt::format("{:.1f} m", metres);
}

}  // namespace lt
