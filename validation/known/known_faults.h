#pragma once

#include "validation/finding.h"
#include "validation/known/landmarks.h"

// Follows a fault from one run to the next, for baselines and accepted findings alike.
namespace lt {

Json pointJson(dvec3 point);

/// One place of a finding, with all that is needed to know it again. Reports and side files hold these.
Json placeJson(FindingKind kind, const Finding::Occurrence& place, const Landmarks& landmarks);

/// A place as an earlier run saw it.
struct KnownFault {
    /// Throws Json::exception.
    KnownFault(std::string kindName, const Json& place);

    /// How far its node has moved since.
    dvec3 shiftIn(const Landmarks& landmarks) const;

    std::string id, kind, area;
    bool isError;
    dvec3 position;
    std::optional<float> width;
    float length = 0, stops = 0, factor = 0;
    std::string anchorNode;
    std::optional<dvec3> anchor;  ///< that node's centre; version 0.1.0 kept none
    std::vector<dvec3> trail;
    bool isFound = false;
};

struct FollowedPlace {
    Finding* finding;
    Finding::Occurrence place;
    const KnownFault* twin = nullptr;
};
/// Pairs each place of the findings with the known fault that it is, if any, and marks those as found.
std::vector<FollowedPlace> followFaults(std::vector<Finding>& findings, std::span<KnownFault> known,
                                        const Landmarks& landmarks);

/// Such as "'wall' at 1.00, 2.00, 0.50".
std::string describe(const Finding::Occurrence& place, dvec3 origin);

/// If it is much worse than it was, such as "from 2 cm to 14 cm wide".
std::optional<std::string> growthOf(FindingKind kind, const Finding::Occurrence& place, const KnownFault& known);

}  // namespace lt
