#pragma once

#include "base/random.h"
#include "level/lights/emitter_tree.h"
#include "level/trace/tracer.h"

namespace lt {

/// Traces light straight from where it is made. Safe to use from many threads.
class DirectLight {
public:
    /// With `needsRoute`, light changes area only in portals. The tracer must outlive it.
    DirectLight(const Tracer& tracer, bool needsRoute) : tracer_{tracer}, needsRoute_{needsRoute} {}

    /// The light that a lamp gives a white surface. The point is in the air, and `random` decides at masked surfaces.
    vec3 fromLamp(const PlacedLamp& lamp, vec3 point, vec3 normal, AreaId area, uint random) const;
    /// The mean of several such tries, for a point of a surface.
    vec3 fromLamps(std::span<const PlacedLamp> lamps, vec3 point, vec3 normal, AreaId area) const;
    /// An estimate of the same for a point in the air, with one shadow ray for all the lamps.
    vec3 fromAnyLamp(std::span<const PlacedLamp> lamps, vec3 point, vec3 normal, AreaId area, Random& random) const;

    /// One sample of the emitters' light, for a point in the air. `spread`, from 0 to 1, picks the emitter.
    vec3 fromEmitters(const EmitterTree& emitters, vec3 point, vec3 normal, AreaId area, float spread,
                      Random& random) const;
    /// The fraction of the sample's light that gets to the point.
    vec3 passing(const EmitterTree::Sample& sample, vec3 point, AreaId area, uint random) const;

    /// The first thing that shades a ray from a lamp that is not directional. Its distance is from the lamp.
    Hit traceFrom(const PlacedLamp& lamp, vec3 direction, uint random, float reach = kInfinity) const;

    /// Where one of a lamp's rays lands, and the light that it brings there, times square metres.
    struct Photon {
        Hit hit;
        vec3 flux;
    };
    /// Calls `visit` for those of `count` evenly spread rays that land on a front. The lamp is not directional.
    void shootPhotons(const PlacedLamp& lamp, int count, const std::function<void(const Photon&)>& visit) const;

private:
    /// Whether the surface casts no shadow from the lamp.
    bool ignores(const PlacedLamp& lamp, const Surface& surface) const;
    /// The first thing along a ray that casts the lamp's shadow. `passedWall` is set if the ray passes one that does
    /// not.
    Hit firstShade(const PlacedLamp& lamp, vec3 from, vec3 direction, float reach, uint random, bool& passedWall) const;
    /// Where a shadow ray to the lamp ends: with a radius, anywhere on the disc of it that faces the point.
    vec3 shadowTarget(const PlacedLamp& lamp, vec3 point, uint random) const;
    vec3 throughPanes(const PlacedLamp& lamp, vec3 from, vec3 direction, float reach) const;

    const Tracer& tracer_;
    bool needsRoute_;
};

/// Those that light the level itself in a pose, with their light scaled by render.lampIntensity.
std::vector<PlacedLamp> bakedLamps(const Level& level, const Pose& pose, float intensity);

}  // namespace lt
