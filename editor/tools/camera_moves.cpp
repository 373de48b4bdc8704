#include "editor/tools/camera_moves.h"

#include <fmt/core.h>

#include <ranges>

#include "base/error.h"
#include "editor/tools/level_editor.h"
#include "validation/timing/box_viewpoints.h"

namespace lt::viewer {
namespace {

constexpr float kEyeHeight = 1.6f;

/// How far one can go from a point, up to `wanted`, and keep clear of the wall.
float clearRun(const Tracer& tracer, vec3 from, vec3 direction, float wanted) {
    return std::min(wanted, 0.8f * tracer.trace(from, direction).distance);
}

/// The place in the room that has the longest view across it.
std::optional<Camera> cameraInRoom(const Level& level, const Tracer& tracer, AreaId area) {
    constexpr int kTries = 200;
    constexpr float kElbowRoom = 0.4f;
    const std::vector<Polyhedron> parts = partsOf(level, area);
    if (parts.empty()) return {};
    const Box room = std::ranges::max_element(parts, {}, &Polyhedron::volume)->bounds();
    const vec3 middle{room.centre().x, room.min.y + std::min(kEyeHeight - 0.3f, room.size().y / 2), room.centre().z};
    std::optional<Camera> best;
    float bestScore = -kInfinity;
    Random random{1};
    for (int i = 0; i < kTries; ++i) {
        vec3 eye = room.min + room.size() * vec3{random.unit(), random.unit(), random.unit()};
        if (const float height = tracer.trace(eye, {0, -1, 0}).distance; height < room.size().y)
            eye.y += clearRun(tracer, eye, {0, 1, 0}, kEyeHeight - height);
        if (level.areas->placeAt(eye) != Place{area} || !tracer.isAir(eye) || eye == middle) continue;
        float clearance = kElbowRoom;
        for (const vec3 side : {vec3{1, 0, 0}, {-1, 0, 0}, {0, 0, 1}, {0, 0, -1}})
            clearance = std::min(clearance, tracer.trace(eye, side).distance);
        const float view = std::min(tracer.trace(eye, normalize(middle - eye)).distance, 2 * distance(eye, middle));
        const float score = view * clearance - 0.3f * std::abs(eye.y - middle.y);
        if (score > bestScore) std::tie(best, bestScore) = std::pair{lookAt(eye, middle), score};
    }
    return best;
}

Camera cameraBefore(const Portal& portal, const Tracer& tracer) {
    const float wanted = std::max(2.5f, 2.5f * std::max(portal.halfSize.x, portal.halfSize.y));
    const auto eyeOn = [&](float side) {
        const vec3 out = portal.axes[2] * side;
        const vec3 face = portal.toWorld({0, 0, side > 0 ? portal.throat.y : portal.throat.x}) + out * 0.02f;
        const vec3 slant = normalize(out + 0.25f * portal.axes[0]);
        return face + slant * clearRun(tracer, face, slant, wanted);
    };
    const auto rank = [&](float side) {
        return std::pair{(side > 0 ? portal.front : portal.back) != AreaId::Exterior, distance(eyeOn(side), portal.centre)};
    };
    return lookAt(eyeOn(std::ranges::max({1.0f, -1.0f}, {}, rank)), portal.centre);
}

Camera cameraInBox(const Level& level, const Tracer& tracer, const SceneBoxes& boxes, int box) {
    const std::optional<BoxViewpoint> viewpoint = findBoxViewpoint(level, tracer, boxes, box);
    if (!viewpoint)
        throw InputError{fmt::format("'{}' holds no air in which it is the scene box that counts",
                                     level.scene->sceneBoxes[box].volume.name)};
    // The timing check may look anywhere. A person looks about level, along the way that shows the most distance.
    constexpr int kTurns = 24;
    constexpr ivec2 kRays{9, 5};
    const vec3 eye = viewpoint->towardsDistance.position;
    const float farDistance = level.scene->sceneBoxes[box].look.farDistance;
    const auto towards = [&](int turn) {
        const float angle = 2 * kPi * float(turn) / kTurns;
        return lookAt(eye, eye + vec3{std::sin(angle), 0, std::cos(angle)});
    };
    const auto depthSeen = [&](int turn) {
        float sum = 0;
        for (int i = 0; i < kRays.x * kRays.y; ++i) {
            const Camera::Ray ray = towards(turn).rayThrough(vec2{i % kRays.x, i / kRays.x} + 0.5f, kRays);
            const float away = tracer.trace(ray.from, ray.direction).distance / std::max(farDistance, 0.1f);
            sum += (away > 1 ? 8 : away) * dot(ray.direction, towards(turn).forward());
        }
        return sum;
    };
    return towards(std::ranges::max(std::views::iota(0, kTurns), {}, depthSeen));
}

/// Straight walks that may lead from outside into a box: through each doorway, both ways.
std::vector<Segment> doorWalks(const Level& level, const Tracer& tracer) {
    constexpr float kRun = 3;
    constexpr float kUpright = 0.5f;
    std::vector<Segment> walks;
    for (const Portal& portal : level.areas->portals()) {
        const vec3 through = portal.axes[2];
        const float sill = portal.bounds().min.y;
        const vec3 middle{portal.centre.x, std::min(sill + kEyeHeight, portal.bounds().max.y - 0.3f), portal.centre.z};
        const bool isDoor = std::abs(through.y) < kUpright && portal.bounds().size().y > kEyeHeight &&
                            tracer.trace(middle + through * (portal.halfSize.z + 0.3f), {0, -1, 0}).distance < kEyeHeight + 0.5f;
        if (!isDoor) continue;
        const auto endOn = [&](float side) {
            const vec3 face = middle + through * (side * portal.halfSize.z);
            return face + through * (side * clearRun(tracer, face, through * side, kRun));
        };
        walks.insert(walks.end(), {{endOn(-1), endOn(1)}, {endOn(1), endOn(-1)}});
    }
    return walks;
}

/// For a box that ends in the open, or has only windows: the shortest clear ways in to a point of it.
std::vector<Segment> walksTo(vec3 inside, const Tracer& tracer, const SceneBoxes& boxes, int box) {
    constexpr int kTurns = 64;
    constexpr float kStride = 0.5f;
    constexpr int kMaxStrides = 1000;
    constexpr float kRun = 2.5f;
    std::vector<Segment> walks;
    for (int turn = 0; turn < kTurns; ++turn) {
        const vec3 out{std::sin(2 * kPi * float(turn) / kTurns), 0, std::cos(2 * kPi * float(turn) / kTurns)};
        const float free = clearRun(tracer, inside, out, kStride * kMaxStrides);
        for (int stride = 1; float(stride) * kStride < free; ++stride) {
            const float edge = float(stride) * kStride;
            if (boxes.choose(inside + out * edge, box) == box) continue;
            walks.push_back({inside + out * std::min(edge + kRun, free), inside + out * std::max(edge - kRun, 0.0f)});
            break;
        }
    }
    return walks;
}

}  // namespace

std::optional<Camera> cameraOn(const CameraMove& move, float seconds) {
    for (size_t i = 1; i < move.size(); ++i) {
        if (seconds < move[i].seconds)
            return mixCameras(move[i - 1].camera, move[i].camera, glm::smoothstep(0.0f, move[i].seconds, seconds));
        seconds -= move[i].seconds;
    }
    return {};
}

Camera cameraFor(const Level& level, const Tracer& tracer, const SceneBoxes& boxes, const VolumeRef& volume) {
    const std::optional<size_t> index = findVolume(*level.scene, volume);
    if (index && volume.kind == VolumeKind::SceneBox) return cameraInBox(level, tracer, boxes, int(*index));
    if (index && volume.kind == VolumeKind::Portal) return cameraBefore(level.areas->portals()[*index], tracer);
    const std::optional<Camera> camera = index ? cameraInRoom(level, tracer, level.volumeAreas[*index]) : std::nullopt;
    if (!camera) throw InputError{fmt::format("'{}' has no air of its own to stand in", volume.name)};
    return *camera;
}

CameraMove swingIn(const Level& level, const Tracer& tracer, const SceneBoxes& boxes, int box, const Look& look) {
    constexpr float kTurn = 120;
    const Camera bright = cameraInBox(level, tracer, boxes, box);
    Camera dark = bright;
    dark.rotation = angleAxis(glm::radians(kTurn), vec3{0, 1, 0}) * bright.rotation;
    const float glow = std::clamp(3 * look.afterglow, 0.8f, 4.0f);
    return {{0, bright}, {std::max(glow, std::min(look.transition, 4.0f)), bright}, {kTurn / 180, dark}, {glow, dark}};
}

CameraMove walkInto(const Level& level, const Tracer& tracer, const SceneBoxes& boxes, int box, vec3 near) {
    constexpr float kPace = 1.6f;  // metres a second
    constexpr float kMaxWait = 4;
    const auto leadsNowhere = [&](const Segment& walk) {
        return boxes.choose(walk.from, box) == box || boxes.choose(walk.to, SceneBoxes::kNone) != box;
    };
    std::vector<Segment> walks = doorWalks(level, tracer);
    std::erase_if(walks, leadsNowhere);
    if (walks.empty()) walks = walksTo(cameraInBox(level, tracer, boxes, box).position, tracer, boxes, box);
    std::erase_if(walks, leadsNowhere);
    const std::vector<SceneBox>& tags = level.scene->sceneBoxes;
    if (walks.empty()) throw InputError{fmt::format("no door and no clear way leads into '{}'", tags[box].volume.name)};

    const Segment walk = std::ranges::min(walks, {}, [&](const Segment& s) { return distance(s.at(0.5f), near); });
    const Camera outside = lookAt(walk.from, walk.to);
    Camera inside = outside;
    inside.position = walk.to;
    const int before = boxes.choose(walk.from, box);
    const float settling = (before == SceneBoxes::kNone ? Look{} : tags[before].look).transition;
    return {{0, outside},
            {std::min(settling + 0.3f, kMaxWait), outside},
            {walk.length() / kPace, inside},
            {std::min(tags[box].look.transition, kMaxWait), inside}};
}

}  // namespace lt::viewer
