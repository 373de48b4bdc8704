#include "validation/known/accepted.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

namespace lt {
namespace {

/// The recorded places of the accepted findings.
struct Records {
    explicit Records(const SideFile& side) {
        for (const auto& [id, places] : side.acceptedFaults.items()) {
            const std::optional<FindingKind> kind = kindOfId(id);
            if (!kind || !side.accepted.contains(id)) continue;
            for (const Json& place : places) add(id, *kind, place);
        }
    }
    void add(const std::string& id, FindingKind kind, const Json& place) try {
        faults.emplace_back(std::string{nameOf(kind)}, place);
        entries.push_back(id);
    } catch (const Json::exception&) {
        return;  // a record that has been spoilt leaves its entry to go by the ID
    }
    bool has(const std::string& id) const { return std::ranges::count(entries, id) > 0; }

    std::vector<KnownFault> faults;
    std::vector<std::string> entries;  ///< by fault, the ID under which it is accepted
};

}  // namespace

void accept(SideFile& side, const Finding& finding, const std::string& reason, const Landmarks& landmarks) {
    side.accepted[finding.id] = reason;
    Json& places = side.acceptedFaults[finding.id] = Json::array();
    for (const Finding::Occurrence& place : finding.allPlaces())
        places.push_back(placeJson(finding.kind, place, landmarks));
}

bool accept(SideFile& side, const std::string& id, const std::string& reason, const Json& findings) {
    side.accepted[id] = reason;
    Json places = Json::array();
    for (const Json& finding : findings) {
        for (const Json& place : finding.value("places", Json::array({finding}))) {
            if (finding.at("id") != id && place.at("id") != id) continue;
            Json& record = places.emplace_back();
            for (const char* key : {"id", "position", "factor", "stops", "width", "length", "anchor"})
                if (place.contains(key)) record[key] = place[key];
        }
    }
    if (!places.empty()) side.acceptedFaults[id] = places;
    return !places.empty();
}

std::vector<std::string> markAccepted(std::vector<Finding>& findings, const SideFile& side,
                                      const Landmarks& landmarks) {
    Records records{side};
    const std::vector<FollowedPlace> places = followFaults(findings, records.faults, landmarks);

    // An entry with no record has only its ID to go by.
    std::set<std::string> unrecorded;
    for (const auto& [id, reason] : side.accepted.items())
        if (!records.has(id)) unrecorded.insert(id);
    std::set<std::string> spare = unrecorded;
    for (const FollowedPlace& followed : places) spare.erase(followed.place.id);
    for (const Finding& finding : findings) spare.erase(finding.id);
    const auto entryFor = [&](const FollowedPlace& followed) -> std::optional<std::string> {
        if (followed.twin) return records.entries[size_t(followed.twin - records.faults.data())];
        const Finding& finding = *followed.finding;
        if (unrecorded.contains(followed.place.id)) return followed.place.id;
        if (!finding.places.empty() && unrecorded.contains(finding.id)) return finding.id;
        return takeEarlierId(spare, finding.kind, followed.place, landmarks.origin);
    };

    std::set<std::string> used;
    const std::vector<AcceptRule> rules = acceptRulesOf(side);
    auto followed = places.begin();
    for (Finding& finding : findings) {
        finding.known.accepted.reset();
        finding.known.growth.clear();
        bool isWhole = true;  // each of its places that is as bad as the finding is accepted
        const Finding::Occurrence* stranger = nullptr;
        for (; followed != places.end() && followed->finding == &finding; ++followed) {
            const std::optional<std::string> entry = entryFor(*followed);
            const auto growth =
                followed->twin ? growthOf(finding.kind, followed->place, *followed->twin) : std::nullopt;
            if (entry) used.insert(*entry);
            if (entry && !finding.known.accepted) finding.known.accepted = side.accepted.at(*entry).get<std::string>();
            if (followed->place.isError != finding.isError) continue;
            isWhole &= entry && !growth;
            if (growth) finding.known.growth = fmt::format("Since it was accepted it has grown {}.", *growth);
            if (!entry && !stranger) stranger = &followed->place;
        }
        if (stranger && finding.known.accepted && finding.known.growth.empty())
            finding.known.growth =
                fmt::format("Since it was accepted it has spread to {}.", describe(*stranger, landmarks.origin));
        if (!isWhole) finding.known.accepted.reset();
        for (const AcceptRule& rule : rules)
            if (!finding.known.accepted && accepts(rule, finding)) finding.known.accepted = rule.reason;
        if (finding.known.accepted) finding.known.growth.clear();
    }
    std::vector<std::string> unused;
    for (const auto& [id, reason] : side.accepted.items())
        if (!used.contains(id) && (!unrecorded.contains(id) || spare.contains(id))) unused.push_back(id);
    return unused;
}

}  // namespace lt
