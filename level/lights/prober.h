#pragma once

#include <deque>

#include "level/lights/light_reference.h"
#include "level/lights/moving_panes.h"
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
    /// The level itself, or that of one of its moving rooms, with its doors in one state.
    struct Part {
        const Level& level;
        Tracer tracer;
        Tracer direct;  ///< it leaves glazed doors to their leaves
        std::vector<float> doors;
        Settings settings;
        Daylight day;
        std::optional<Bake> bake;
        std::optional<Reference> reference;
        std::optional<LightReference> inColor;
    };
    struct Room {
        std::unique_ptr<const Level> level;  ///< as it is baked
        std::deque<Part> parts;              ///< one for each opening alone, and then one with them all
    };

    /// `tracer` has the lamp groups as they are.
    static void addPart(std::deque<Part>& parts, const Tracer& tracer, std::vector<float> doors,
                        const Settings& settings, const Daylight& day);
    /// All but the direct light.
    ProbeReading readIndirect(const Part& part, vec3 point, vec3 normal, uint stream) const;
    ProbeReading readInRide(size_t index, vec3 point, vec3 normal, uint stream) const;
    vec3 directFrom(const PlacedLamp& lamp, vec3 point, vec3 normal) const;

    const Settings& settings_;
    double time_;
    std::vector<PlacedLamp> lamps_;
    LampFactors lampFactors_;
    std::vector<Ride> rides_;
    std::deque<Part> outer_;  ///< the level's one part
    std::deque<Room> rooms_;  ///< by ride
    PosedPanes panes_;
    bool needsRoute_ = true;
};

}  // namespace lt
