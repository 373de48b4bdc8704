#include "validation/finding.h"

#include <fmt/core.h>

namespace lt {

std::string_view nameOf(FindingKind kind) {
    constexpr std::array<std::string_view, 13> kNames{
        "bad-volume", "intrusion",      "flipped-face",    "wrong-area", "bad-portal",      "missing-portal", "crack",
        "thin-wall",  "afterglow-rate", "transition-rate", "blur-rate",  "afterglow-stuck", "afterglow-smear"};
    return kNames[size_t(kind)];
}

std::vector<Finding::Place> Finding::allPlaces() const {
    if (!places.empty()) return places;
    return {{id, area, nodes.empty() ? "" : nodes[0], position, bounds.empty() ? Box{position, position} : bounds,
             isError, trail}};
}

std::string describe(const Finding::Fix& fix) {
    return !fix.portal ? "Add this portal" : fix.placement ? "Grow the portal" : "Remove the portal";
}

std::optional<VolumeRef> applyFix(const Finding::Fix& fix, VolumeEditor& editor) {
    if (!fix.portal) return editor.add(VolumeKind::Portal, fix.placement.value_or(Placement{}), Json::object());
    fix.placement ? editor.place(*fix.portal, *fix.placement) : editor.remove(*fix.portal);
    return fix.placement ? fix.portal : std::nullopt;
}

std::string formatLength(float metres) {
    if (metres < 0.0195f) return fmt::format("{:.2g} mm", metres * 1000);
    return metres < 0.995f ? fmt::format("{:.0f} cm", metres * 100) : fmt::format("{:.1f} m", metres);
}

}  // namespace lt
