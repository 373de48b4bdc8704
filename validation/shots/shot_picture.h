#pragma once

#include "validation/shots/shot_list.h"

namespace lt {

/// What a pixel says of the luminance that the engine had there, in the engine's own units.
struct Reading {
    float low = 0;
    float high = 0;  ///< infinite where the picture is clipped

    /// Whether it is known to within a stop.
    bool isMeasured() const { return low > 0 && high < 2 * low; }
};

/// An engine's picture in linear light.
struct ShotPicture {
    std::filesystem::path file;
    ivec2 size{0};
    std::vector<vec3> colors;  ///< row by row
    std::vector<Reading> readings;
};

/// Reads NAME.exr, or else NAME.png, and averages it down to at most `maxSide`. Throws InputError.
ShotPicture readShotPicture(const std::filesystem::path& folder, const Shot& shot, int maxSide);

}  // namespace lt
