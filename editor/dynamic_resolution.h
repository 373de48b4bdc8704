#pragma once

#include <vector>

#include "geometry/geometry.h"

namespace lt::viewer {

/// Chooses the size of a moving picture: the largest that keeps up, or whose pixels are the lesser part of a frame.
class DynamicResolution {
public:
    static constexpr double kFrameSeconds = 1.0 / 15;

    explicit DynamicResolution(bool startsSmall);

    /// Of each side of the full picture, from a quarter to 1.
    float scale() const;
    /// How long a frame took at that scale.
    void add(double seconds);

private:
    static constexpr int kSteps = 8;  ///< of which two halve the pixels

    int step_;
    std::vector<double> frames_;  ///< since the last choice
    double fixedSeconds_ = 0;     ///< of a frame: triangles and shadows do not shrink with the picture
    int lastStep_;
    double lastSeconds_ = 0;
};

}  // namespace lt::viewer
