#pragma once

#include <map>

#include "level/trace/tracer.h"

namespace lt {

/// Where a room, or one part of a large room, is seen from for its reflections.
struct ProbePlace {
    AreaId area;
    mat3 axes;  ///< along the room's dominant walls
    vec3 position;
    /// Both boxes are along the axes, and relative to the position.
    Box walls;   ///< it stands for what the probe sees
    Box part;    ///< of the room, which reads this probe; endless where no other part follows
    Box bounds;  ///< of that part, in the world
};

/// Finds the places of a room when the camera first comes near it.
class ProbePlaces {
public:
    /// No probe is used from further away than this, in metres.
    static constexpr float kReach = 40;

    /// The level must outlive it.
    explicit ProbePlaces(const Level& level);

    struct Choice {
        const ProbePlace* place;  ///< it lasts as long as this object
        float weight;             ///< it falls to 0 as the place comes to be dropped
    };
    /// The nearest places whose bounds are wanted, nearest first.
    std::vector<Choice> choose(vec3 eye, size_t count, const std::function<bool(const ProbePlace&)>& isWanted);

private:
    const std::vector<ProbePlace>& placesOf(AreaId area);
    std::optional<vec3> findOpenAir(AreaId area, const mat3& axes, const Box& part) const;
    Box wallsRound(vec3 position, const mat3& axes, const Box& room) const;

    const Level& level_;
    Tracer tracer_;
    std::vector<Box> areaBounds_;
    std::map<AreaId, std::vector<ProbePlace>> places_;
};

}  // namespace lt
