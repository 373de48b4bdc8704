#include "level/zoning/moving_rooms.h"

#include <utility>

#include "level/trace/sampling.h"

namespace lt {
namespace {

/// How a node has moved from its rest, at each of some times.
using Motion = std::vector<dmat4>;

/// Whether they take each corner of the box to the same place.
bool areAlike(const Motion& a, const Motion& b, const Box& box) {
    constexpr double kSlack = 0.002;
    for (size_t k = 0; k < a.size(); ++k)
        for (int i = 0; i < 8; ++i)
            if (const dvec4 corner{box.corner(i), 1}; !(distance(a[k] * corner, b[k] * corner) < kSlack)) return false;
    return true;
}

bool isRigid(const Motion& motion) {
    return std::ranges::all_of(motion, [](const dmat4& placing) {
        const mat3 turn{placing};
        const mat3 error = transpose(turn) * turn - mat3{1};
        return length(error[0]) + length(error[1]) + length(error[2]) < 0.01f && determinant(turn) > 0;
    });
}

/// A quick test before the air is mapped: whether some point among the triangles has them in most directions.
bool mayEncloseAir(std::vector<Triangle> triangles) {
    constexpr float kMinSide = 0.66f;
    constexpr int kPoints = 48;
    constexpr int kRays = 32;
    constexpr int kMinEnclosing = 20;
    constexpr float kMinDistance = 0.2f;
    const Box box = boundsOf(triangles);
    if (box.empty() || minOf(box.size()) < kMinSide) return false;
    const TriangleSet walls{std::move(triangles)};
    Random random{1};
    for (int p = 0; p < kPoints; ++p) {
        const vec3 point = mix(box.min, box.max, vec3{random.unit(), random.unit(), random.unit()});
        if (walls.nearest(point, kMinDistance)) continue;
        int enclosing = 0;
        for (int i = 0; i < kRays; ++i)
            enclosing += int(walls.blocks(point, point + randomDirection(random) * length(box.size())));
        if (enclosing >= kMinEnclosing) return true;
    }
    return false;
}

class GroupFinder {
public:
    explicit GroupFinder(const Scene& scene) : scene_{scene}, rest_{restPose(scene)} {
        constexpr int kTimes = 12;
        for (int k = 0; k <= kTimes; ++k)
            poses_.push_back(poseAt(scene, animationSeconds(scene) * (k + 0.37 * (k % 2)) / kTimes));
        const std::vector<bool> moved = findMovedNodes(scene);
        for (size_t i = 0; i < scene.instances.size(); ++i) {
            const Instance& instance = scene.instances[i];
            if (instance.role != Role::Dynamic || instance.skin >= 0 || !moved[instance.node]) continue;
            const Box box = boundsOf(posedTriangles(scene, {&i, 1}, rest_));
            if (box.empty()) continue;
            Motion motion = motionOf(instance.node);
            auto group = std::ranges::find_if(groups_, [&](const Group& g) { return areAlike(g.motion, motion, box); });
            if (group == groups_.end()) group = groups_.insert(group, {std::move(motion)});
            group->instances.push_back(i);
            group->bounds.add(box);
        }
    }

    std::vector<std::pair<MovingRoom, Scene>> find() const {
        std::vector<std::pair<MovingRoom, Scene>> found;
        for (const Group& group : groups_)
            if (isRigid(group.motion) && mayEncloseAir(posedTriangles(scene_, group.instances, rest_)))
                found.push_back(split(group));
        return found;
    }

private:
    struct Group {
        Motion motion;
        std::vector<size_t> instances;
        Box bounds;
    };

    Motion motionOf(int node) const {
        Motion motion;
        for (const Pose& pose : poses_) motion.push_back(pose.worldFromNode[node] * inverse(rest_.worldFromNode[node]));
        return motion;
    }

    /// Whether a point of a node, given at rest, stays within reach of the group.
    bool staysWith(const Group& group, int node, vec3 point, float reach) const {
        const Motion own = motionOf(node);
        for (size_t k = 0; k < own.size(); ++k)
            if (!group.bounds.grown(reach).contains(vec3{inverse(group.motion[k]) * own[k] * dvec4{point, 1}}))
                return false;
        return true;
    }

    std::pair<MovingRoom, Scene> split(const Group& group) const {
        constexpr float kLeafReach = 1.5f;
        int node = scene_.instances[group.instances[0]].node;
        for (int up = scene_.nodes[node].parent; up >= 0 && areAlike(motionOf(up), group.motion, group.bounds);
             up = scene_.nodes[up].parent)
            node = up;
        MovingRoom room{scene_.nodeName(node), node};
        Scene own = scene_;
        own.carrier = {node, rest_.worldFromNode[node]};
        own.bounds = group.bounds;
        own.instances.clear();
        for (const size_t i : group.instances) {
            room.walls[i] = InstanceId(own.instances.size());
            own.instances.emplace_back(scene_.instances[i]).role = Role::Static;
        }
        for (const Group& other : groups_)
            if (&other != &group &&
                staysWith(group, scene_.instances[other.instances[0]].node, other.bounds.centre(), kLeafReach))
                for (const size_t i : other.instances) own.instances.push_back(scene_.instances[i]);
        for (Instance& instance : own.instances) instance.forcedArea.clear();
        std::erase_if(own.lamps, [&](const Lamp& lamp) {
            return lamp.kind == Lamp::Kind::Directional ||
                   !staysWith(group, lamp.node, rest_.worldFromNode[lamp.node][3], 0);
        });
        const auto isOthers = [&](const auto& tag) {
            return !areAlike(motionOf(tag.volume.nodeIndex), group.motion, group.bounds);
        };
        own.areas = std::exchange(own.ridingAreas, {});
        own.portals = std::exchange(own.ridingPortals, {});
        std::erase_if(own.areas, isOthers);
        std::erase_if(own.portals, isOthers);
        own.sun.reset();
        own.sceneBoxes.clear();
        own.warnings.clear();
        return {std::move(room), std::move(own)};
    }

    const Scene& scene_;
    Pose rest_;
    std::vector<Pose> poses_;
    std::vector<Group> groups_;
};

}  // namespace

std::vector<std::pair<MovingRoom, Scene>> findMovingGroups(const Scene& scene) {
    if (scene.animations.empty() || scene.carrier) return {};
    return GroupFinder{scene}.find();
}

size_t countAllAreas(const Level& level) {
    size_t count = level.areas->names().size();
    for (const MovingRoom& room : level.movingRooms) count += room.level->areas->names().size() - 1;
    return count;
}

bool Ride::isSealed() const {
    const AreaMap& map = *room->level->areas;
    for (size_t p = 0; p < map.portals().size(); ++p) {
        const Portal& portal = map.portals()[p];
        const std::optional<uint16_t> door = map.doorOf(PortalId(p));
        const bool isShut = door && *door < doors.size() && doors[*door] == 0;
        if (portal.passesLight() && !isShut && std::min(portal.back, portal.front) == AreaId::Exterior) return false;
    }
    return true;
}

dmat4 worldFromRestOf(const MovingRoom& room, const Pose& pose) {
    const dmat4 rest = room.level->scene->carrier.value_or(std::pair{0, dmat4{1}}).second;
    return pose.worldFromNode[room.node] * inverse(rest);
}

std::vector<Ride> ridesIn(const Level& level, const Pose& pose, std::span<const std::vector<float>> doors) {
    std::vector<Ride> rides;
    for (const MovingRoom& room : level.movingRooms) {
        const dmat4 worldFromRest = worldFromRestOf(room, pose);
        const vec3 middle = worldFromRest * dvec4{room.level->bounds.centre(), 1};
        rides.push_back({&room, worldFromRest, inverse(worldFromRest), level.areas->placeAt(middle).area});
        if (rides.size() <= doors.size()) rides.back().doors = doors[rides.size() - 1];
    }
    return rides;
}

std::optional<std::pair<size_t, Place>> findRide(std::span<const Ride> rides, vec3 point) {
    for (size_t i = 0; i < rides.size(); ++i) {
        const Level& own = *rides[i].room->level;
        const vec3 atRest = rides[i].toRest(point);
        if (!own.bounds.contains(atRest)) continue;
        if (const Place place = own.areas->placeAt(atRest); place.area != AreaId::Exterior) return std::pair{i, place};
    }
    return {};
}

}  // namespace lt
