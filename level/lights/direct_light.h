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

    /// Whether the sample's light gets to the point. A door that is ajar stops it by chance.
    bool arrives(const EmitterTree::Sample& sample, vec3 point, AreaId area, uint random) const {
        return passing(point, sample.direction, sample.distance, area, sample.area, random) >
               unitFloat(hashBits(random));
    }

    /// Where one of a lamp's rays lands, and the light that it brings there, times square metres.
    struct Photon {
        Hit hit;
        vec3 flux;
    };
    /// Calls `visit` for those of `count` evenly spread rays that land on a front. The lamp is not directional.
    void shootPhotons(const PlacedLamp& lamp, int count, const std::function<void(const Photon&)>& visit) const;

private:
    /// The fraction of a ray's light that gets through.
    float passing(vec3 from, vec3 direction, float reach, AreaId start, AreaId end, uint random) const;

    const Tracer& tracer_;
    bool needsRoute_;
};

/// Those that are baked, as they do not move, with their light scaled by render.lampIntensity.
std::vector<PlacedLamp> fixedLamps(const Level& level, float intensity);

}  // namespace lt
