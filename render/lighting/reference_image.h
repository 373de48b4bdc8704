#pragma once

#include "base/image.h"
#include "level/trace/reference.h"
#include "render/lighting/surface_image.h"

namespace lt {

/// The reference's ambient at each pixel of a picture, refined a few paths at a time.
class ReferenceImage {
public:
    /// The reference must outlive it.
    ReferenceImage(const Reference& reference, SurfaceImage surfaces);

    /// Adds paths to each pixel. Throws Cancelled if `progress` says so.
    void addPaths(int paths, const Progress& progress = {});

    /// Pixels of one flat surface and area share their paths, over as few as bring the noise down to 5%.
    FloatImage ambient() const;

    /// The stops by which the bake is brighter than `ambient`. Values under `floor` count as that.
    FloatImage error(const FloatImage& ambient, float floor) const;

private:
    float filtered(ivec2 pixel) const;

    const Reference& reference_;
    SurfaceImage surfaces_;
    std::vector<Estimate> estimates_;
    uint rounds_ = 0;
};

}  // namespace lt
