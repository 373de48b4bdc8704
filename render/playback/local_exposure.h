#pragma once

#include <map>

#include "level/lights/lamplight.h"

namespace lt {

/// How bright a place is to an eye that has adapted to the daylight outside, where open ground is 1.
struct Brightness {
    float value;
    float lampShare = 0;

    /// For the luminance of a place's daylight and lamplight, when open ground has that of `sky`.
    static Brightness of(float daylight, float lamplight, float sky);
    /// The stops that leave it dim but readable. A place that lives on daylight gets at most `maxStops`.
    float exposure(float maxStops) const;
};

/// The exposure for the light round a point, whichever way the camera looks. It is traced from the bake at the points
/// of a lattice, and interpolated, so it changes smoothly on a walk and no picture is ever metered.
class LocalExposure {
public:
    /// The level and the bake must outlive it. The bake and the tracer have their doors alike.
    LocalExposure(const Level& level, Tracer tracer, const Bake& bake, const RenderSettings& settings);
    LocalExposure(const LocalExposure&) = delete;
    LocalExposure& operator=(const LocalExposure&) = delete;

    /// In stops. `ofArea` stands in where the area has no air near the point.
    float at(AreaId area, vec3 point, float ofArea);

private:
    using Node = std::tuple<AreaId, int, int, int>;
    /// What one ray sees, as luminance.
    struct Sample {
        float daylight, lamplight;  ///< as if its surface were not darker than usual
        float radiance;             ///< with the sun
    };

    std::optional<vec3> airNear(const Node& node) const;
    Sample sample(const Hit& hit, Random& random) const;
    std::optional<float> exposureAt(const Node& node) const;

    const Level& level_;
    Tracer tracer_;
    CellSampler cells_;
    Daylight day_;
    Daylight::Factors factors_;
    Lamplight lamplight_;
    std::map<Node, std::optional<float>> known_;
};

}  // namespace lt
