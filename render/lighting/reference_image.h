#pragma once

#include "base/image.h"
#include "level/lights/light_reference.h"
#include "render/lighting/surface_image.h"
#include "render/views.h"

namespace lt {

/// The reference at each pixel of a picture, refined a few paths at a time: its ambient, or for a view of all the light
/// the luminance of what a bake would hold.
class ReferenceImage {
public:
    /// The level and the tracer must outlive it. The surfaces are those that the view has drawn.
    ReferenceImage(const Level& level, const Tracer& tracer, ReferenceKind kind, const Settings& settings, View view,
                   SurfaceImage surfaces);

    /// Adds paths to each pixel. Throws Cancelled if `progress` says so.
    void addPaths(int paths, const Progress& progress = {});

    /// Pixels of one flat surface and area share their paths, over as few as bring the noise down to 5%.
    FloatImage values() const;

    /// The stops by which the bake is brighter than `reference`. Values under `floor` count as that.
    FloatImage error(const FloatImage& reference, float floor) const;

private:
    float filtered(ivec2 pixel) const;

    Reference ambient_;
    std::optional<LightReference> light_;
    SurfaceImage surfaces_;
    std::vector<Estimate> estimates_;
    uint rounds_ = 0;
};

}  // namespace lt
