#include "validation/finding.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <set>
#include <tuple>

namespace lt {

std::string_view nameOf(FindingKind kind) {
    constexpr std::array<std::string_view, 12> kNames{
        "bad-volume", "flipped-face",   "wrong-area",      "bad-portal", "missing-portal",  "crack",
        "thin-wall",  "afterglow-rate", "transition-rate", "blur-rate",  "afterglow-stuck", "afterglow-smear"};
    return kNames[size_t(kind)];
}

void rankAndName(std::vector<Finding>& findings, dvec3 origin) {
    std::ranges::stable_sort(findings, {},
                             [](const Finding& f) { return std::tuple{f.position.x, f.position.y, f.position.z}; });
    std::set<std::string> taken;
    for (Finding& finding : findings) {
        // The metre cube that it is in. The offset keeps the round numbers that people build at off the cubes' faces.
        const glm::i64vec3 cube{
            floor(dvec3{finding.bounds.empty() ? finding.position : finding.bounds.centre()} + origin + 0.337)};
        const std::string key =
            finding.area + "\n" +
            (finding.subject.empty() ? fmt::format("{} {} {}", cube.x, cube.y, cube.z) : finding.subject);
        for (uint64_t repeat = 0; repeat == 0 || !taken.insert(finding.id).second; ++repeat)
            finding.id =
                fmt::format("{}-{:08x}", nameOf(finding.kind), uint32_t(XXH64(key.data(), key.size(), repeat)));
    }
    std::ranges::stable_sort(
        findings, {}, [](const Finding& f) { return std::tuple{!f.isError, !isLeak(f.kind), -f.stops, f.kind}; });
}

void markAccepted(std::vector<Finding>& findings, const SideFile& side) {
    for (Finding& finding : findings) {
        const auto reason = side.accepted.find(finding.id);
        finding.accepted = reason == side.accepted.end() ? std::nullopt : std::optional{reason->get<std::string>()};
    }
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
