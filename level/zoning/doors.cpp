#include "level/zoning/doors.h"

#include <fmt/format.h>

#include <utility>
#include "base/error.h"
#include "base/text.h"
#include "level/zoning/moving_rooms.h"

namespace lt {

std::vector<Leaves> makeDoors(const Scene& scene, std::vector<Portal>& portals, const Fences& fences) {
    const std::vector<Leaves> all = findLeaves(scene, portals, fences);
    std::vector<Portal> doors;
    for (size_t p = 0; p < portals.size(); ++p) {
        Portal& portal = portals[p];
        const Leaves& leaves = all[p];
        if (!portal.joinsAreas() || !(scene.portals[p].door || leaves.makeDoor())) continue;
        portal.firstOpening = float(std::exchange(portal.open, true));
        // The two areas meet in the leaf, so that each of its sides is in its own.
        const float end = portal.halfSize.z - kLift;
        if (!leaves.instances.empty()) portal.throat = clamp(leaves.depth, -end, end);
        doors.push_back(portal);
    }

    // The openings are measured in the middle of the throats, which have moved.
    std::vector<Leaves> ofDoors = findLeaves(scene, doors, fences);
    if (std::ranges::none_of(ofDoors, &Leaves::isAnimated)) return ofDoors;
    const Pose first = poseAt(scene, 0);
    auto leaves = ofDoors.begin();
    for (Portal& portal : portals) {
        if (!portal.firstOpening) continue;
        if (leaves->isAnimated) portal.firstOpening = openingOf(*leaves, portal, fences, scene, first);
        ++leaves;
    }
    return ofDoors;
}

std::vector<Leaves> leavesOfDoors(const Scene& scene, const AreaMap& map) {
    std::vector<Portal> portals;
    portals.reserve(map.doors().size());
    for (const PortalId portal : map.doors()) portals.push_back(map.portals()[portal]);
    return findLeaves(scene, portals, map.fences());
}

std::vector<size_t> doorsNamed(const AreaMap& map, const Level* level, const std::string& name) {
    std::vector<size_t> doors;
    std::vector<std::string> names;
    size_t number = 0;
    const auto search = [&](const AreaMap& own, const Level* holder, bool rides) {
        for (size_t door = 0; door < own.doors().size(); ++door, ++number) {
            std::vector<std::string> known;
            // A moving room's inferred portals have the same names as the level's.
            if (!rides || !own.portalOf(door).isInferred) known.push_back(own.portalOf(door).name);
            for (const size_t leaf : holder ? holder->leaves[door].instances : std::span<const size_t>{})
                known.push_back(holder->scene->nodeName(holder->scene->instances[leaf].node));
            if (std::ranges::count(known, name) > 0) doors.push_back(number);
            if (!known.empty()) names.push_back(known[0]);
        }
    };
    search(map, level, false);
    for (const MovingRoom& room : level ? level->movingRooms : std::span<const MovingRoom>{})
        search(*room.level->areas, room.level.get(), true);
    if (!doors.empty()) return doors;
    if (std::ranges::count(map.portals(), name, &Portal::name) > 0)
        throw InputError{fmt::format("the portal '{}' is no door; give it the key 'door', and bake again", name)};
    throw InputError{fmt::format("there is no door '{}'; {}", name,
                                 names.empty()
                                     ? "the level has none"
                                     : fmt::format("use one of {:.300}", fmt::format("{}", fmt::join(names, ", "))))};
}

DoorDriver::DoorDriver(const Level& level) : level_{level} {
    riding_.reserve(level.movingRooms.size());
    for (const MovingRoom& room : level.movingRooms) riding_.emplace_back(*room.level);
}

float DoorDriver::measure(size_t door, const Pose& pose) const {
    const AreaMap& map = *level_.areas;
    return openingOf(level_.leaves[door], map.portalOf(door), map.fences(), *level_.scene, pose);
}

std::vector<int> DoorDriver::nodesOf(size_t door) const {
    std::vector<int> nodes;
    for (const size_t leaf : level_.leaves[door].instances) {
        const Instance& instance = level_.scene->instances[leaf];
        nodes.push_back(instance.node);
        if (instance.skin >= 0) std::ranges::copy(level_.scene->skins[instance.skin].joints, std::back_inserter(nodes));
    }
    return nodes;
}

float DoorDriver::follow(size_t door, const Pose& pose) {
    std::vector<dmat4> placings;
    std::vector<float> weights;
    for (const int node : nodesOf(door)) {
        placings.push_back(pose.worldFromNode[node]);
        std::ranges::copy(pose.morphWeights[node], std::back_inserter(weights));
    }
    Memory& memory = memories_[door];
    if (placings != memory.placings || weights != memory.weights) memory.fraction = measure(door, pose);
    memory.placings = std::move(placings);
    memory.weights = std::move(weights);
    return memory.fraction;
}

// It searches the animation, from where the leaves are shut to where they are most open.
void DoorDriver::poseLeaves(size_t door, float fraction, Pose& pose) {
    constexpr int kHalvings = 10;
    const Leaves& leaves = level_.leaves[door];
    Memory& memory = memories_[door];
    if (std::exchange(memory.posedFor, fraction) != fraction) {
        double less = leaves.shutTime;
        double more = leaves.openTime;
        for (int i = 0; i < kHalvings && fraction > 0 && fraction < 1; ++i) {
            const double middle = (less + more) / 2;
            if (measure(door, poseAt(*level_.scene, middle)) < fraction)
                less = middle;
            else
                more = middle;
        }
        memory.pose = poseAt(*level_.scene, fraction > 0 ? more : less);
    }
    for (const int node : nodesOf(door)) {
        pose.worldFromNode[node] = memory.pose.worldFromNode[node];
        pose.morphWeights[node] = memory.pose.morphWeights[node];
    }
}

const std::vector<float>& DoorDriver::drive(Pose& pose) {
    fractions_ = level_.areas->firstOpenings();
    for (size_t door = 0; door < fractions_.size(); ++door) {
        const auto choice = chosen.find(door);
        if (choice != chosen.end()) fractions_[door] = choice->second;
        if (!level_.leaves[door].isAnimated) continue;
        if (choice != chosen.end())
            poseLeaves(door, choice->second, pose);
        else
            fractions_[door] = follow(door, pose);
    }
    driveMovingRooms(pose);
    return fractions_;
}

// Each room's own driver sees the pose as it would be with the room at rest.
void DoorDriver::driveMovingRooms(Pose& pose) {
    size_t number = fractions_.size();
    for (size_t i = 0; i < riding_.size(); ++i) {
        const MovingRoom& room = level_.movingRooms[i];
        DoorDriver& own = riding_[i];
        if (room.level->leaves.empty()) continue;
        own.chosen.clear();
        for (size_t door = 0; door < room.level->leaves.size(); ++door, ++number)
            if (const auto choice = chosen.find(number); choice != chosen.end()) own.chosen[door] = choice->second;

        const dmat4 worldFromRest = worldFromRestOf(room, pose);
        const dmat4 restFromWorld = inverse(worldFromRest);
        Pose atRest = pose;
        for (dmat4& placing : atRest.worldFromNode) placing = restFromWorld * placing;
        own.drive(atRest);
        for (const auto& [door, fraction] : own.chosen) {
            for (const int node : own.nodesOf(door)) {
                pose.worldFromNode[node] = worldFromRest * atRest.worldFromNode[node];
                pose.morphWeights[node] = atRest.morphWeights[node];
            }
        }
    }
}

std::vector<std::vector<float>> DoorDriver::ridingFractions() const {
    std::vector<std::vector<float>> fractions;
    fractions.reserve(riding_.size());
    for (const DoorDriver& own : riding_) fractions.push_back(own.fractions_);
    return fractions;
}

}  // namespace lt
