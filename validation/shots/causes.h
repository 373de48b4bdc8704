#pragma once

#include "validation/finding.h"
#include "validation/shots/mismatches.h"

namespace lt {

/// Why a patch of an engine's picture is too bright or too dark.
struct LeakCause {
    enum class Kind {
        UnshadowedLamp,
        UnshadowedSun,
        Ambient,  ///< the same light everywhere, which nothing blocks
        Door,
        Crack,
        ThinWall,
        Unknown,
        MissingDirect,
        MissingBounce,
    };

    Kind kind = Kind::Unknown;
    std::string culprit;        ///< the name of the lamp or the wall's node, or the crack's ID
    std::vector<vec3> way;      ///< from the patch to where the light comes from; the first is the place to fix
    float thickness = 0;        ///< of the wall; 0 for a single face
    AreaId beyond{};            ///< the wall
    const Finding* crack = {};  ///< which the level's own check has found
};

/// Gives the findings of the level's own leak check. It is called only if a leak needs them.
using LevelFaults = std::function<const std::vector<Finding>&()>;

/// By patch.
std::vector<LeakCause> explainTooBright(const ShotComparison& comparison, const MismatchPatches& patches,
                                        const Settings& settings, const LevelFaults& levelFaults);
LeakCause explainTooDark(const ShotComparison& comparison, std::span<const Mismatch> patch);

/// The direction of a sun that the reference lacks, if one accounts for most of the patches' light.
std::optional<vec3> findOtherSun(const ShotComparison& comparison, const MismatchPatches& patches);

/// Where most light is amiss.
inline const Mismatch& worstOf(std::span<const Mismatch> patch) {
    return *std::ranges::max_element(patch, {}, &Mismatch::excess);
}

}  // namespace lt
