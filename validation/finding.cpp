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

std::string describe(const Finding::Mend& mend) {
    return !mend.portal ? "Add this portal" : mend.placement ? "Grow the portal" : "Remove the portal";
}

std::optional<VolumeRef> applyMend(const Finding::Mend& mend, VolumeEditor& editor) {
    if (!mend.portal) return editor.add(VolumeKind::Portal, mend.placement.value_or(Placement{}), Json::object());
    mend.placement ? editor.place(*mend.portal, *mend.placement) : editor.remove(*mend.portal);
    return mend.placement ? mend.portal : std::nullopt;
}

std::string formatLength(float metres) {
    if (metres < 0.0195f) return fmt::format("{:.2g} mm", metres * 1000);
    return metres < 0.995f ? fmt::format("{:.0f} cm", metres * 100) : fmt::format("{:.1f} m", metres);
}

}  // namespace lt
