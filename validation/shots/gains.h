#pragma once

#include "validation/shots/surfels.h"

namespace lt {

/// How an engine's pictures stand to the reference. All but the gains is in the pictures' units.
struct Gains {
    vec4 bySource{0};  ///< 0 for a source that the engine lacks, or that no picture shows
    vec4 least{0};     ///< the lowest that fit the pictures about as well
    float white = 0;   ///< the light of the level's bright places, by which faint light is measured

    float operator()(vec4 light) const { return dot(bySource, light); }
    float operator()(const SourceLight& light) const { return dot(bySource, luminanceBySource(light)); }
};

/// Throws InputError, which names the folder, if the pictures do not tell them.
Gains fitGains(const Surfels& surfels, const Daylight& day, const std::filesystem::path& folder);

}  // namespace lt
