#include "editor/tools/camera_moves.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/random.h"
#include "editor/tools/level_editor.h"

namespace lt::viewer {
namespace {

constexpr float kEyeHeight = 1.6f;

/// How far one can go from a point, up to `wanted`, and keep clear of the wall.
float clearRun(const Tracer& tracer, vec3 from, vec3 direction, float wanted) {
    return std::min(wanted, 0.8f * tracer.trace(from, direction).distance);
}

/// From 0 at a wall to 1 at `wanted` metres from the nearest.
float elbowRoom(const Tracer& tracer, vec3 eye, float wanted) {
    float clearance = wanted;
    for (const vec3 side : {vec3{1, 0, 0}, {-1, 0, 0}, {0, 0, 1}, {0, 0, -1}})
        clearance = std::min(clearance, tracer.trace(eye, side).distance);
    return clearance / wanted;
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
        const float clearance = kElbowRoom * elbowRoom(tracer, eye, kElbowRoom);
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
        return std::pair{(side > 0 ? portal.front : portal.back) != AreaId::Exterior,
                         distance(eyeOn(side), portal.centre)};
    };
    return lookAt(eyeOn(std::ranges::max({1.0f, -1.0f}, {}, rank)), portal.centre);
}

/// A look shows best where the distant view takes a part of the picture's middle, and the near scene has some depth.
float showsLook(const Tracer& tracer, const Camera& camera, float farDistance) {
    constexpr ivec2 kRays{15, 9};
    constexpr float kEnoughDistant = 0.06f;
    constexpr float kTooDistant = 0.55f;
    constexpr float kRoomy = 12;  // metres
    float distant = 0;
    float depth = 0;
    for (int i = 0; i < kRays.x * kRays.y; ++i) {
        const Camera::Ray ray = camera.rayThrough(vec2{i % kRays.x, i / kRays.x} + 0.5f, kRays);
        const float away = tracer.trace(ray.from, ray.direction).distance;
        const float centred = 2 - 4 * std::abs((float(i % kRays.x) + 0.5f) / float(kRays.x) - 0.5f);  // 1 on average
        if (away > farDistance)
            distant += centred;
        else
            depth += std::min(away / kRoomy, 1.0f);
    }
    const auto rays = float(kRays.x * kRays.y);
    return (distant > 0 ? 0.5f : 0) + 0.5f * std::min(distant / rays / kEnoughDistant, 1.0f) -
           2 * std::max(distant / rays - kTooDistant, 0.0f) + 2 * depth / rays;
}

/// It stands on a floor if it can, and looks level.
Camera cameraInBox(const Level& level, const Tracer& tracer, const SceneBoxes& boxes, int box) {
    constexpr int kPlaces = 24;
    constexpr int kTries = 2000;
    constexpr int kTurns = 12;
    constexpr float kRoomToTurn = 1.5f;  // metres, or a swing would end facing a blank wall
    const SceneBox& tag = level.scene->sceneBoxes[box];
    const Box around = boundsOf(tag.volume.triangles);
    const auto isIn = [&](vec3 point) { return boxes.choose(point, SceneBoxes::kNone) == box && tracer.isAir(point); };
    std::optional<Camera> best;
    std::pair bestRank{0, -kInfinity};
    Random random{1};
    for (int tries = 0, places = 0; tries < kTries && places < kPlaces; ++tries) {
        vec3 eye = around.min + around.size() * vec3{random.unit(), random.unit(), random.unit()};
        if (!isIn(eye)) continue;
        ++places;
        const float height = tracer.trace(eye, {0, -1, 0}).distance;
        const bool stands = height < kInfinity && isIn(eye + vec3{0, kEyeHeight - height, 0});
        if (stands) eye.y += kEyeHeight - height;
        // A room's box reaches a little out of its walls, and outside them its look would be wrong.
        const bool isInRoom = level.areas->placeAt(eye).area == level.areas->placeAt(around.centre()).area;
        const float roomToTurn = elbowRoom(tracer, eye, kRoomToTurn);
        for (int turn = 0; turn < kTurns; ++turn) {
            const float angle = 2 * kPi * float(turn) / kTurns;
            const Camera camera = lookAt(eye, eye + vec3{std::sin(angle), 0, std::cos(angle)});
            const std::pair rank{int(stands) + 2 * int(isInRoom),
                                 showsLook(tracer, camera, tag.look.farDistance) + 0.5f * roomToTurn};
            if (rank > bestRank) std::tie(best, bestRank) = std::pair{camera, rank};
        }
    }
    if (!best)
        throw InputError{fmt::format("'{}' holds no air in which it is the scene box that counts", tag.volume.name)};
    return *best;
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
        const bool isDoor =
            std::abs(through.y) < kUpright && portal.bounds().size().y > kEyeHeight &&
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

/// For a box that has no open door: straight ways in to a point of it, from the air outside.
std::vector<Segment> walksTo(vec3 inside, const Tracer& tracer, const SceneBoxes& boxes, int box, bool throughWalls) {
    constexpr int kTurns = 64;
    constexpr float kStride = 0.5f;
    constexpr int kMaxStrides = 1000;
    constexpr float kRun = 2.5f;
    std::vector<Segment> walks;
    for (int turn = 0; turn < kTurns; ++turn) {
        const vec3 out{std::sin(2 * kPi * float(turn) / kTurns), 0, std::cos(2 * kPi * float(turn) / kTurns)};
        const float free = throughWalls ? kStride * kMaxStrides : clearRun(tracer, inside, out, kStride * kMaxStrides);
        float edge = 0;
        for (int stride = 1; float(stride) * kStride < free; ++stride) {
            const vec3 point = inside + out * (float(stride) * kStride);
            if (boxes.choose(point, box) == box) {
                edge = float(stride) * kStride;
                continue;
            }
            if (throughWalls && (!tracer.isAir(point) || tracer.trace(point, {0, -1, 0}).distance == kInfinity)) break;
            walks.push_back(
                {point + out * clearRun(tracer, point, out, kRun), inside + out * std::max(edge - kRun, 0.0f)});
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
    return {{0, bright},
            {std::max(glow, std::min(look.transition, 4.0f)), bright},
            {kTurn / 180, dark},
            {glow, dark},
            {1, bright}};
}

CameraMove walkInto(const Level& level, const Tracer& tracer, const SceneBoxes& boxes, int box, vec3 near) {
    constexpr float kPace = 1.6f;  // metres a second
    constexpr float kMaxWait = 4;
    const auto leadsNowhere = [&](const Segment& walk) {
        return boxes.choose(walk.from, box) == box || boxes.choose(walk.to, SceneBoxes::kNone) != box;
    };
    std::vector<Segment> walks = doorWalks(level, tracer);
    std::erase_if(walks, leadsNowhere);
    if (walks.empty()) {
        const vec3 eye = cameraInBox(level, tracer, boxes, box).position;
        for (const bool throughWalls : {false, true}) {  // a sealed room has a transition too, for when its door opens
            walks = walksTo(eye, tracer, boxes, box, throughWalls);
            std::erase_if(walks, leadsNowhere);
            if (!walks.empty()) break;
        }
    }
    const std::vector<SceneBox>& tags = level.scene->sceneBoxes;
    if (walks.empty())
        throw InputError{fmt::format("there is no place to stand beside '{}', to walk in from", tags[box].volume.name)};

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
