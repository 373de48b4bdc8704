#pragma once

#include "level/lights/light.h"
#include "level/trace/reference.h"

namespace lt {

/// Sums over paths of the light that a bake would hold.
struct LightEstimate {
    dvec3 sky{0}, sunBounce{0}, lampBounce{0}, emissive{0};
    Estimate luminance;  ///< of all four

    void add(const LightEstimate& other);
    vec3 meanOf(dvec3 sum) const { return sum / std::max(luminance.paths, 1.0); }
    Light mean() const {
        return {.sky = meanOf(sky), .sunBounce = meanOf(sunBounce), .lampLayer = meanOf(lampBounce + emissive)};
    }
};

/// Path-traces light at exact points, with no cells: all of it but the direct light of the sun and the lamps, which
/// needs no paths. Safe to use from many threads.
class LightReference {
public:
    /// The level and the tracer must outlive it. What moves is where it is at the `time` of the animations.
    LightReference(const Level& level, const Tracer& tracer, ReferenceKind kind, const Settings& settings,
                   double time = 0);

    /// For a point of a surface or of the air, and a unit normal. The same `stream` gives the same paths.
    LightEstimate estimate(vec3 point, vec3 normal, AreaId area, int paths, uint stream) const;
    /// The same on all cores.
    LightEstimate estimateInParallel(vec3 point, vec3 normal, AreaId area, int paths, uint stream) const;

    /// By the same rule.
    const DirectLight& direct() const { return direct_; }

private:
    LightEstimate tracePath(vec3 point, vec3 normal, AreaId area, Random& random) const;

    const Level& level_;
    BakeSettings settings_;
    Reference paths_;
    DirectLight direct_;
    Pose pose_;
    Daylight day_;
    std::optional<SkyRadiance> sky_;  ///< of a sky image
    std::vector<PlacedLamp> lamps_;
    EmitterTree emitters_;
};

}  // namespace lt
