#pragma once

#include "level/lights/direct_light.h"
#include "lsao/bake.h"
#include "scene/pose.h"

namespace lt {

/// The luminance that lamps and emissive surfaces give a level's rooms, direct and baked, for the exposure and the
/// checks.
class Lamplight {
public:
    /// The first three must outlive it. `intensity` is render.lampIntensity. If `areas` are marked, the others have no
    /// samples.
    Lamplight(const Level& level, const Tracer& tracer, const Bake& bake, float intensity,
              const std::vector<bool>& areas = {});

    /// Whether the level has none. Its rooms then have no samples.
    bool isDark() const { return isDark_; }
    /// At rest, and scaled.
    const std::vector<PlacedLamp>& lamps() const { return lamps_; }

    struct Sample {
        Hit hit;
        float light;
    };
    /// Points of the room's surfaces, as its air sees them. The exterior has none.
    const std::vector<Sample>& samplesOf(AreaId area) const { return rooms_[size_t(area)]; }
    float meanIn(AreaId area) const;

    /// An estimate of what a front reflects and emits.
    float leaving(const Hit& hit, Random& random) const;

private:
    float arriving(const Hit& hit, int shadowRays, Random& random) const;
    std::vector<Sample> sample(std::span<const Polyhedron* const> shapes, AreaId area, size_t count) const;

    const Level& level_;
    const Tracer& tracer_;
    CellSampler cells_;
    std::vector<PlacedLamp> lamps_;
    bool isDark_;
    Pose rest_;
    std::vector<std::vector<Sample>> rooms_;
};

}  // namespace lt
