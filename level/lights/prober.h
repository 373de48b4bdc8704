#pragma once

#include <deque>

#include "level/lights/light_reference.h"
#include "lsao/door_state.h"

namespace lt {

/// What there is at a point of a surface.
struct ProbeReading {
    float ambient = 0;
    Light light;
    std::string area;
    std::optional<double> standardError;  ///< of a reference's ambient
};

/// Reads the light at points of a level as it is at one time: with its doors, its lamps and its moving rooms posed.
/// Positions are relative to its origin. The level and the settings must outlive it.
class Prober {
public:
    /// `chosenDoors` are as DoorDriver takes them. With no `lampFactors`, the groups are as they are at first.
    Prober(const Level& level, const Tracer& tracer, const Settings& settings, double time,
           const std::map<size_t, float>& chosenDoors, std::vector<float> lampFactors = {});

    /// One of these two comes before read(). The bake must be up to date for that time.
    void use(const Bake& bake);
    void use(ReferenceKind kind);

    /// The same `stream` gives a reference the same paths.
    ProbeReading read(vec3 point, vec3 normal, uint stream) const;

private:
    /// The level itself, or that of one of its moving rooms.
    struct Part {
        const Level& level;
        Tracer tracer;
        std::vector<float> doors;
        std::optional<Bake> bake;
        std::optional<Reference> reference;
        std::optional<LightReference> inColor;
    };

    /// All but the direct light. A moving room's is under an even sky of 1, and has only its ambient and its lamps.
    ProbeReading readIndirect(const Part& part, vec3 point, vec3 normal, uint stream) const;
    vec3 directFrom(const PlacedLamp& lamp, vec3 point, vec3 normal) const;

    const Settings& settings_;
    double time_;
    Daylight day_;
    std::vector<PlacedLamp> lamps_;
    LampFactors lampFactors_;
    std::vector<Ride> rides_;
    std::deque<Part> parts_;  ///< the level, and then each ride's
    bool needsRoute_ = true;
};

}  // namespace lt
