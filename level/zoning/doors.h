#pragma once

#include <map>

#include "level/level.h"

namespace lt {

/// Makes doors of the portals that have the tag, and of those that an animated leaf fills. Gives each door's leaves.
std::vector<Leaves> makeDoors(const Scene& scene, std::vector<Portal>& portals, const Fences& fences);

/// The leaves of a stored bake's doors.
std::vector<Leaves> leavesOfDoors(const Scene& scene, const AreaMap& map);

/// The doors that a name stands for: those whose portal has it, or one of whose leaves has. Throws InputError if none.
/// The doors of the level's moving rooms are numbered after its own.
std::vector<size_t> doorsNamed(const AreaMap& map, const Level* level, const std::string& name);

/// Works out how open each door is in a pose. The level must outlive it.
class DoorDriver {
public:
    explicit DoorDriver(const Level& level);

    /// By door, as doorsNamed() numbers them, the fractions that a person has chosen. They win over the animations.
    std::map<size_t, float> chosen;

    /// Gives the fraction of each of the level's own doors, and moves the leaves of the chosen doors to match.
    const std::vector<float>& drive(Pose& pose);
    /// By moving room, the fractions of its doors after that.
    std::vector<std::vector<float>> ridingFractions() const;

private:
    /// What was last worked out for a door whose leaves are animated.
    struct Memory {
        std::vector<dmat4> placings;
        std::vector<float> weights;
        float fraction = 0;
        std::optional<float> posedFor;
        Pose pose;
    };

    float measure(size_t door, const Pose& pose) const;
    /// The nodes that place the door's leaves.
    std::vector<int> nodesOf(size_t door) const;
    float follow(size_t door, const Pose& pose);
    void poseLeaves(size_t door, float fraction, Pose& pose);
    void driveMovingRooms(Pose& pose);

    const Level& level_;
    std::vector<float> fractions_;
    std::map<size_t, Memory> memories_;
    std::vector<DoorDriver> riding_;  ///< by moving room
};

}  // namespace lt
