// The moves of the runner and the giant, and the runner's body.
#include "assets/shrine/rig.h"

namespace lt::demos::shrine {
namespace {

using glm::quat;
using glm::smoothstep;

constexpr std::array<int, kJoints> kParents{-1,    Hips, Chest, Chest,  Chest, ArmL,
                                            Chest, ArmR, Hips,  ThighL, Hips,  ThighR};
constexpr std::array<const char*, kJoints> kNames{"hips",       "chest",        "head",        "cloak",
                                                  "left arm",   "left forearm", "right arm",   "right forearm",
                                                  "left thigh", "left shin",    "right thigh", "right shin"};

Rig rigOf(float scale, float hips, float shoulder, float elbow, float stance, vec3 neck) {
    return {{vec3{0, hips, 0},
             {0, hips + 0.12f, 0},
             neck,
             {0, 1.45f, -0.08f},
             {shoulder, 1.42f, 0},
             {shoulder, elbow, 0},
             {-shoulder, 1.42f, 0},
             {-shoulder, elbow, 0},
             {stance, hips, 0},
             {stance, hips * 0.53f, 0},
             {-stance, hips, 0},
             {-stance, hips * 0.53f, 0}},
            scale};
}

const Rig kRunner = rigOf(1, 0.94f, 0.2f, 1.13f, 0.09f, {0, 1.5f, 0});
const Rig kGiant = rigOf(13, 0.72f, 0.43f, 0.98f, 0.17f, {0, 1.48f, 0.13f});
constexpr float kGiantReach = 0.62f;  ///< from its elbow to its grip

constexpr float kCaught = 23.5f;
constexpr float kDropped = 36.5f;

struct Stance {
    vec3 hips;
    std::array<quat, kJoints> turns;
};

quat pitch(float radians) {
    return angleAxis(radians, vec3{1, 0, 0});
}
quat yaw(float radians) {
    return angleAxis(radians, vec3{0, 1, 0});
}
quat roll(float radians) {
    return angleAxis(radians, vec3{0, 0, 1});
}

/// 1 from `from` to `to`, easing in and out over `ease` on either side.
float during(float time, float from, float to, float ease) {
    return smoothstep(from - ease, from, time) * (1 - smoothstep(to, to + ease, time));
}

/// Limbs that swing by `stride` radians at a phase of the gait.
void swingLimbs(Stance& stance, float phase, float stride, float elbows) {
    for (const auto& [side, arm, thigh] : {std::tuple{1.0f, ArmL, ThighL}, {-1.0f, ArmR, ThighR}}) {
        const float swing = side * std::sin(phase);
        stance.turns[thigh] = pitch(-stride * (swing + 0.25f));
        stance.turns[thigh + 1] = pitch(stride * (0.3f + 1.5f * std::max(side * std::cos(phase + 0.4f), 0.0f)));
        stance.turns[arm] = pitch(0.9f * stride * swing) * roll(0.12f * side);
        stance.turns[arm + 1] = pitch(-elbows);
    }
}

Stance giantStance(float time) {
    const float angle = 2 * kPi * (time / kLoopSeconds - 0.5f);
    const float phase = 2 * kPi * time / 6;
    const float stoop =
        during(time, kCaught - 0.3f, kCaught + 0.2f, 2.2f) + during(time, kDropped - 0.2f, kDropped + 0.3f, 2.2f);
    const float lift = during(time, kCaught + 3, kDropped - 3, 2.6f);
    const float shake = during(time, 29, 32, 0.3f) * std::sin(2 * kPi * 1.5f * time);
    Stance stance{vec3{0, 0, -126} + 24.0f * vec3{std::sin(angle), 0, std::cos(angle)}};
    stance.hips.y = kGiant.scale * (0.7f + 0.012f * std::cos(2 * phase));
    swingLimbs(stance, phase, 0.33f, 0.3f);
    stance.turns[Hips] = yaw(angle + kPi / 2) * roll(0.04f * std::cos(phase));
    stance.turns[Chest] =
        pitch(0.22f + 0.35f * stoop) * yaw(-0.1f * std::sin(phase) + 0.05f * shake) * roll(0.3f * stoop);
    stance.turns[Head] = yaw(-0.5f * lift) * pitch(-0.1f);
    stance.turns[Cloak] = pitch(0);
    stance.turns[ArmR] = slerp(stance.turns[ArmR], pitch(-0.5f) * roll(-0.35f), std::min(stoop, 1.0f)) *
                         pitch(-0.9f * lift + 0.1f * shake);
    stance.turns[ForearmR] = pitch(-0.3f * (1 - stoop) - 0.5f * lift + 0.16f * shake);
    return stance;
}

vec3 giantGrip(float time) {
    const Stance stance = giantStance(time);
    vec3 point{0, -kGiantReach, 0};
    for (int joint = ForearmR; joint != Hips; joint = kParents[joint])
        point = stance.turns[joint] * point + kGiant.rest[joint] - kGiant.rest[kParents[joint]];
    return stance.hips + stance.turns[Hips] * point * kGiant.scale;
}

/// Out of the hall and over the bridge to under the giant's hand, and home again from where it lets go.
vec3 runnerTrack(float time) {
    const bool outward = time < kLoopSeconds / 2;
    const vec3 goal = giantGrip(outward ? kCaught : kDropped);
    const float fraction = std::min(outward ? time / kCaught : (kLoopSeconds - time) / (kLoopSeconds - kDropped), 1.0f);
    const float z = glm::mix(24.0f, goal.z, (std::hypot(fraction, 0.03f) - 0.03f) / (std::hypot(1.0f, 0.03f) - 0.03f));
    return {(outward ? 0.5f : -0.5f) * smoothstep(0.0f, 0.06f, fraction) +
                goal.x * smoothstep(kBridgeEnd + 2, goal.z - 6, z) * 1.25f,
            0.92f, z};
}

Stance runnerStance(float time) {
    const float held = during(time, kCaught, kDropped, 0.7f);
    const float pace = during(time, 0.8f, kLoopSeconds - 0.8f, 0.8f) * (1 - held);
    const float phase = 2 * kPi * 1.5f * time;
    const vec3 way = runnerTrack(std::clamp(time + 0.1f, 0.2f, kLoopSeconds)) -
                     runnerTrack(std::clamp(time - 0.1f, 0.0f, kLoopSeconds - 0.2f));
    const float turning = 1 - during(time, 0.5f, kLoopSeconds - 0.5f, 0.5f);
    const quat heading = slerp(yaw(std::atan2(way.x, way.z)), yaw(kPi / 2), turning);

    Stance stance{mix(runnerTrack(time) + vec3{0, 0.05f * pace * std::cos(2 * phase - 2), 0},
                      giantGrip(time) - vec3{0, 1.3f, 0}, held)};
    swingLimbs(stance, phase, 0.8f * pace + 0.35f * held, 0.2f + 1.2f * pace);
    const vec3 flung = (giantGrip(time + 0.05f) - giantGrip(time - 0.05f)) * 10.0f;
    const quat dangling =
        roll(std::clamp(-0.05f * flung.x, -1.0f, 1.0f)) * pitch(std::clamp(0.05f * flung.y, -1.0f, 1.0f)) * yaw(kPi);
    stance.turns[Hips] = held < 1 ? slerp(heading, dangling, held) : dangling;
    stance.turns[Chest] = pitch(0.25f * pace) * yaw(-0.2f * pace * std::sin(phase));
    stance.turns[Head] = pitch(-0.2f * pace - 0.3f * held);
    stance.turns[Cloak] = pitch(0.1f + (0.55f + 0.15f * std::sin(2 * phase)) * std::max(pace, 0.6f * held));
    for (const Joint arm : {ArmL, ArmR}) stance.turns[arm] = slerp(stance.turns[arm], pitch(-2.9f), held);
    return stance;
}

Shape limb(float top, float middle, float bottom, float length, int sides) {
    return lathe({{0.6f * bottom, -length - 0.5f * bottom},
                  {bottom, -length},
                  {middle, -0.4f * length},
                  {top, 0},
                  {0.6f * top, 0.6f * top}},
                 sides);
}

Shape runnerBody() {
    const vec3 skin{0.62f, 0.4f, 0.28f};
    const vec3 tunic{0.6f, 0.55f, 0.42f};
    const vec3 leather{0.13f, 0.08f, 0.05f};
    const auto on = [](int joint, const Shape& part, vec3 color, float bend = 0) {
        return bound(kRunner, joint, part.tinted(color), bend);
    };
    Shape body = on(Hips, lathe({{0.2f, -0.2f}, {0.16f, 0.02f}, {0.135f, 0.14f}}, 12).scaled({1, 1, 0.8f}), tunic);
    body.add(on(Hips, lathe({{0.155f, 0.08f}, {0.15f, 0.14f}}, 12).scaled({1, 1, 0.8f}), leather));
    body.add(
        on(Chest, lathe({{0.13f, 0}, {0.17f, 0.25f}, {0.18f, 0.37f}, {0.05f, 0.45f}}, 12).scaled({1, 1, 0.7f}), tunic));
    body.add(
        on(Head, lathe({{0.04f, -0.02f}, {0.045f, 0.05f}, {0.085f, 0.1f}, {0.095f, 0.17f}, {0.05f, 0.24f}}, 12), skin));
    body.add(on(Head,
                lathe({{0.085f, 0.06f}, {0.11f, 0.16f}, {0.09f, 0.24f}, {0.02f, 0.275f}}, 12).moved({0, 0, -0.025f}),
                vec3{0.07f, 0.035f, 0.02f}));
    body.add(on(Cloak,
                lathe({{0.3f, -0.72f}, {0.26f, -0.35f}, {0.2f, -0.03f}, {0.08f, 0.04f}}, 12)
                    .scaled({1, 1, 0.3f})
                    .moved({0, 0, -0.03f}),
                {0.5f, 0.05f, 0.03f}, 0.3f));
    for (const int arm : {ArmL, ArmR})
        body.add(on(arm, limb(0.055f, 0.052f, 0.042f, 0.29f, 8), tunic, 0.08f))
            .add(on(arm + 1, limb(0.04f, 0.04f, 0.033f, 0.31f, 8), skin, 0.06f));
    for (const int thigh : {ThighL, ThighR}) {
        body.add(on(thigh, limb(0.08f, 0.075f, 0.055f, 0.44f, 8), {0.16f, 0.17f, 0.17f}, 0.1f))
            .add(on(thigh + 1, limb(0.056f, 0.058f, 0.04f, 0.45f, 8), leather, 0.08f));
        body.add(on(thigh + 1, block({{-0.045f, -0.5f, -0.05f}, {0.045f, -0.44f, 0.17f}}), leather));
    }
    return body;
}

int addActor(GltfWriter& out, const std::string& name, const Rig& rig, Stance (*stanceAt)(float)) {
    constexpr int kKeys = int(kLoopSeconds) * 30;
    std::vector<float> times;
    std::vector<Stance> stances;
    std::vector<vec4> track;
    for (int key = 0; key <= kKeys; ++key) {
        times.push_back(kLoopSeconds * float(key) / kKeys);
        track.emplace_back(stances.emplace_back(stanceAt(times[key % kKeys])).hips, 0);
    }
    std::vector<int> joints;
    std::vector<vec3> rest;
    for (int joint = 0; joint < kJoints; ++joint) {
        const int parent = kParents[joint];
        rest.push_back(rig.rest[joint] * rig.scale);
        joints.push_back(out.node(name + " " + kNames[joint],
                                  {parent < 0 ? stances[0].hips : rest[joint] - rest[parent]},
                                  parent < 0 ? -1 : joints[parent]));
        std::vector<vec4> turns;
        turns.reserve(stances.size());
        for (const Stance& stance : stances) turns.push_back(xyzw(normalize(stance.turns[joint])));
        out.animate(joints.back(), "rotation", times, turns);
    }
    out.animate(joints[Hips], "translation", times, track);
    const int node = out.node(name);
    out.skin(node, joints, rest);
    return node;
}

}  // namespace

Shape bound(const Rig& rig, int joint, const Shape& part, float bend) {
    Shape shape = part.moved(rig.rest[joint]).scaled(vec3{rig.scale});
    for (const Vertex& vertex : part.vertices) {
        const float parent = bend > 0 ? 0.5f * smoothstep(-bend, 0.0f, vertex.position.y) : 0;
        shape.skin.push_back({{joint, parent > 0 ? kParents[joint] : 0, 0, 0}, {1 - parent, parent, 0, 0}});
    }
    return shape;
}

vec3 runnerAt(float time) {
    return mix(runnerTrack(time), giantGrip(time), during(time, kCaught, kDropped, 0.7f));
}

vec3 giantAt(float time) {
    return giantStance(time).hips;
}

void addCast(GltfWriter& out, const Stones& stones) {
    const int runner = addActor(out, "runner", kRunner, runnerStance);
    out.draw(runner, runnerBody(), out.material({"cloth and skin", vec3{1}}));
    out.tag(runner, "LT_object", R"({"role": "character"})");
    addGiantBody(out, addActor(out, "giant", kGiant, giantStance), kGiant, stones);
}

}  // namespace lt::demos::shrine
