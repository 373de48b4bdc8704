#pragma once

#include "base/image.h"
#include "validation/shots/causes.h"
#include "validation/shots/shot_facts.h"

namespace lt {

/// One shot, at an exposure that shows a finding.
struct ShotPictures {
    Image engine, reference;
    Image marked;  ///< the geometry, in red where the engine is too bright and in blue where it is too dark
};

/// Another engine's pictures of a level, against the physical reference.
class ShotCheck {
public:
    /// The level must outlive it. Throws InputError for pictures that cannot be judged, and Cancelled.
    ShotCheck(const Level& level, const Tracer& tracer, const std::filesystem::path& folder, const Settings& settings,
              const LevelFaults& levelFaults, const Progress& progress = {});

    /// They have no IDs yet. Each trail starts at a shot's eye, and goes on to the worst place in its picture.
    const std::vector<Finding>& findings() const { return findings_; }
    const std::vector<std::string>& warnings() const { return warnings_; }
    ShotFacts facts() const;

    /// The shot that shows one of its findings.
    const Shot& shotOf(const Finding& finding) const { return list_.shots[surfelOf(finding).shot]; }
    ShotPictures picturesOf(const Finding& finding, int maxSide) const;

private:
    const Surfel& surfelOf(const Finding& finding) const;
    void addFindings(FindingKind kind, const MismatchPatches& patches, std::span<const LeakCause> causes);
    void warnOfBlindRooms();

    std::filesystem::path folder_;
    ShotList list_;
    PosedLevel posed_;
    Surfels surfels_;
    ShotComparison comparison_;
    std::vector<float> stopsOff_;  ///< by surfel; negative where it is too dark, and 0 where it is right
    std::vector<Finding> findings_;
    std::vector<std::string> warnings_;
};

}  // namespace lt
