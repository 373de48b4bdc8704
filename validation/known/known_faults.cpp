#include "validation/known/known_faults.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

namespace lt {
namespace {

/// An ID changes when a fault moves over the face of a metre cube, and a check may put a fault a little aside.
constexpr float kSamePlace = 0.5f;
/// Only the same fault is this near. Such pairs are made first, so that close neighbours are not mixed up.
constexpr float kSameSpot = 0.05f;

/// A fault is much worse at this many times its measure, if it has also grown by more than the checks are unsure of.
constexpr float kMuchWorse = 2;
constexpr float kWidthSlack = 0.003f;
constexpr float kLengthSlack = 0.5f;
constexpr float kStopsSlack = 0.25f;  ///< of the stops that it had: in a dark room they are noisy

dvec3 pointIn(const Json& owner, const char* key) {
    const auto xyz = owner.value(key, std::array<double, 3>{});
    return {xyz[0], xyz[1], xyz[2]};
}

}  // namespace

Json pointJson(dvec3 point) {
    return {rounded(point.x), rounded(point.y), rounded(point.z)};
}

Json placeJson(FindingKind kind, const Finding::Occurrence& place, const Landmarks& landmarks) {
    const auto inFile = [&](vec3 point) { return dvec3{point} + landmarks.origin; };
    Json entry{{"id", place.id},
               {"severity", place.isError ? "error" : "warning"},
               {"area", place.area},
               {"node", place.node},
               {"position", pointJson(inFile(place.position))}};
    if (place.factor > 0) entry["factor"] = rounded(place.factor);
    if (!isLeak(kind)) return entry;
    entry["stops"] = rounded(place.stops);
    if (place.width) entry["width"] = rounded(*place.width);
    entry["length"] = rounded(maxOf(place.bounds.size()));
    if (const auto centre = landmarks.find(place.node, inFile(place.position)))
        entry["anchor"] = {{"node", place.node}, {"position", pointJson(*centre)}};
    return entry;
}

KnownFault::KnownFault(std::string kindName, const Json& place)
    : id{place.at("id").get<std::string>()},
      kind{std::move(kindName)},
      area{place.value("area", "")},
      isError{place.value("severity", "error") == "error"},
      position{pointIn(place, "position")},
      length{place.value("length", 0.0f)},
      stops{place.value("stops", 0.0f)},
      factor{place.value("factor", 0.0f)} {
    if (place.contains("width")) width = place["width"].get<float>();
    for (const auto& [x, y, z] : place.value("trail", std::vector<std::array<double, 3>>{}))
        trail.emplace_back(x, y, z);
    if (!place.contains("anchor")) return;
    anchorNode = place["anchor"].value("node", "");
    anchor = pointIn(place["anchor"], "position");
}

dvec3 KnownFault::shiftIn(const Landmarks& landmarks) const {
    return anchor ? landmarks.find(anchorNode, *anchor).value_or(*anchor) - *anchor : dvec3{0};
}

std::string describe(const Finding::Occurrence& place, dvec3 origin) {
    const dvec3 at = dvec3{place.position} + origin;
    return fmt::format("'{}' at {:.2f}, {:.2f}, {:.2f}", place.node, at.x, at.y, at.z);
}

std::vector<FollowedPlace> followFaults(std::vector<Finding>& findings, std::span<KnownFault> known,
                                        const Landmarks& landmarks) {
    std::vector<FollowedPlace> places;
    for (Finding& finding : findings)
        for (Finding::Occurrence& place : finding.allPlaces()) places.push_back({&finding, std::move(place)});

    // Each known fault is looked for where it was, and where its node would have taken it.
    std::vector<std::array<vec3, 2>> expected;
    expected.reserve(known.size());
    for (const KnownFault& fault : known)
        expected.push_back(
            {fault.position + fault.shiftIn(landmarks) - landmarks.origin, fault.position - landmarks.origin});
    enum class By { Spot, Id, Position, Bounds };
    for (const By by : {By::Spot, By::Id, By::Position, By::Bounds}) {
        for (FollowedPlace& current : places) {
            // A flipped face may have been several findings, each at any point of it.
            const bool takesAll = by == By::Bounds && current.finding->kind == FindingKind::FlippedFace;
            const auto isThere = [&](vec3 at) {
                if (by == By::Bounds) return current.place.bounds.grown(takesAll ? kSamePlace : 0.1f).contains(at);
                return distance(at, current.place.position) < (by == By::Spot ? kSameSpot : kSamePlace);
            };
            for (size_t i = 0; i < known.size() && (!current.twin || takesAll); ++i) {
                KnownFault& fault = known[i];
                if (fault.isFound || fault.kind != nameOf(current.finding->kind)) continue;
                fault.isFound = by == By::Id
                                    ? fault.id == current.place.id
                                    : isLeak(current.finding->kind) &&
                                          (isThere(expected[i][0]) || (by != By::Spot && isThere(expected[i][1])));
                if (fault.isFound && (!current.twin || std::pair{fault.isError, fault.length} >
                                                           std::pair{current.twin->isError, current.twin->length}))
                    current.twin = &fault;
            }
        }
    }
    return places;
}

std::optional<std::string> growthOf(FindingKind kind, const Finding::Occurrence& place, const KnownFault& known) {
    const auto hasGrown = [](float now, float then, float slack) {
        return now > std::max(kMuchWorse * then, then + slack);
    };
    if (place.width && known.width && hasGrown(*place.width, *known.width, kWidthSlack))
        return fmt::format("from {} to {} wide", formatLength(*known.width), formatLength(*place.width));
    if (known.factor > 1 && hasGrown(place.factor - 1, known.factor - 1, 0))
        return fmt::format("from {:.2g} to {:.2g} times off", known.factor, place.factor);
    if (known.length <= 0) return {};  // version 0.1.0 measured a fault's extent and its light in other ways
    // How far a thin wall's light spreads depends on where the cells fall.
    if (const float length = maxOf(place.bounds.size());
        kind != FindingKind::ThinWall && hasGrown(length, known.length, kLengthSlack))
        return fmt::format("from {} to {} long", formatLength(known.length), formatLength(length));
    if (place.stops > known.stops * (1 + kStopsSlack) + std::log2(kMuchWorse))
        return fmt::format("from {:.1f} to {:.1f} stops", known.stops, place.stops);
    return {};
}

}  // namespace lt
