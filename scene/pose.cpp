#include "scene/pose.h"

#include <algorithm>

namespace lt {
namespace {

glm::dquat rotationOf(std::span<const float> xyzw) {
    return normalize(glm::dquat{xyzw[3], xyzw[0], xyzw[1], xyzw[2]});
}

/// glTF 2.0, appendix C.
std::vector<float> sample(const Channel& channel, float time) {
    const size_t parts = channel.interpolation == Interpolation::CubicSpline ? 3 : 1;
    const auto at = [&](size_t key, size_t part) {
        return std::span{channel.values}.subspan((key * parts + part) * channel.width, channel.width);
    };
    const size_t next = std::ranges::upper_bound(channel.times, time) - channel.times.begin();
    const size_t key = std::max<size_t>(next, 1) - 1;
    const auto from = at(key, parts / 2);
    std::vector<float> value{from.begin(), from.end()};
    if (next == 0 || next == channel.times.size() || channel.interpolation == Interpolation::Step) return value;

    const auto to = at(next, parts / 2);
    const float span = channel.times[next] - channel.times[key];
    const float t = (time - channel.times[key]) / span;
    if (parts == 1 && channel.path == Channel::Path::Rotation) {
        const glm::quat turned = slerp(rotationOf(from), rotationOf(to), double(t));
        return {turned.x, turned.y, turned.z, turned.w};
    }
    for (size_t i = 0; i < value.size(); ++i) {
        value[i] = glm::mix(from[i], to[i], parts == 1 ? t : t * t * (3 - 2 * t));
        if (parts == 3) value[i] += span * t * (t - 1) * ((t - 1) * at(key, 2)[i] + t * at(next, 0)[i]);
    }
    return value;
}

bool endsAsItBegan(const Animation& animation) {
    return std::ranges::all_of(animation.channels, [&](const Channel& channel) {
        const std::vector<float> first = sample(channel, 0);
        const std::vector<float> last = sample(channel, animation.duration);
        if (channel.path == Channel::Path::Rotation) return std::abs(dot(rotationOf(first), rotationOf(last))) > 0.9999;
        return std::ranges::equal(first, last,
                                  [](float a, float b) { return std::abs(a - b) < 0.01f + 1e-3f * std::abs(a); });
    });
}

Pose evaluate(const Scene& scene, std::span<const Animation> animations, double seconds) {
    Pose pose;
    pose.worldFromNode.resize(scene.nodes.size());
    pose.morphWeights.resize(scene.nodes.size());
    for (size_t i = 0; i < scene.nodes.size(); ++i) {
        const Node& node = scene.nodes[i];
        pose.worldFromNode[i] = node.matrix ? *node.matrix : node.transform.matrix();
        pose.morphWeights[i] = node.morphWeights;
    }
    std::map<int, Transform> animated;
    for (const Animation& animation : animations) {
        const bool wraps = seconds > animation.duration && animation.duration > 0 && endsAsItBegan(animation);
        const auto time = float(wraps ? glm::mod(seconds, double(animation.duration)) : seconds);
        for (const Channel& channel : animation.channels) {
            const std::vector<float> v = sample(channel, time);
            Transform& transform =
                animated.try_emplace(channel.node, scene.nodes[channel.node].transform).first->second;
            if (channel.path == Channel::Path::Translation) transform.translation = {v[0], v[1], v[2]};
            if (channel.path == Channel::Path::Rotation) transform.rotation = rotationOf(v);
            if (channel.path == Channel::Path::Scale) transform.scale = {v[0], v[1], v[2]};
            if (channel.path == Channel::Path::Weights) pose.morphWeights[channel.node] = v;
        }
    }
    for (const auto& [node, transform] : animated)
        if (!scene.nodes[node].matrix) pose.worldFromNode[node] = transform.matrix();
    // So far each is relative to its parent, which comes before it.
    const dmat4 worldFromFile = Transform{.translation = -scene.origin, .scale = dvec3{scene.scale}}.matrix();
    for (size_t i = 0; i < scene.nodes.size(); ++i) {
        const int parent = scene.nodes[i].parent;
        pose.worldFromNode[i] = (parent < 0 ? worldFromFile : pose.worldFromNode[parent]) * pose.worldFromNode[i];
    }
    if (scene.carrier && !animations.empty()) {
        const dmat4 restFromWorld = scene.carrier->second * inverse(pose.worldFromNode[scene.carrier->first]);
        for (dmat4& placing : pose.worldFromNode) placing = restFromWorld * placing;
    }
    return pose;
}

void place(Vertex& vertex, const dmat4& worldFromMesh) {
    vertex.position = worldFromMesh * dvec4{vertex.position, 1};
    if (vertex.normal == vec3{0}) return;
    const glm::dmat3 m{worldFromMesh};
    const dvec3 normal = glm::dmat3{cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])} * dvec3{vertex.normal};
    vertex.normal = length(normal) > 0 ? normalize(normal) * (determinant(m) < 0 ? -1.0 : 1.0) : dvec3{0};
}

void placeTangent(vec4& tangent, const glm::dmat3& worldFromMesh) {
    const dvec3 along = worldFromMesh * dvec3{tangent};
    const float handedness = (tangent.w < 0) != (determinant(worldFromMesh) < 0) ? -1 : 1;
    tangent = length(along) > 0 ? vec4{normalize(along), handedness} : vec4{0};
}

}  // namespace

Pose restPose(const Scene& scene) {
    return evaluate(scene, {}, 0);
}

Pose poseAt(const Scene& scene, double seconds) {
    return evaluate(scene, scene.animations, seconds);
}

std::vector<bool> findMovedNodes(const Scene& scene) {
    std::vector<bool> moved(scene.nodes.size());
    for (const Animation& animation : scene.animations) {
        for (const Channel& c : animation.channels) {
            const Node& node = scene.nodes[c.node];
            const Transform& t = node.transform;
            const size_t parts = c.interpolation == Interpolation::CubicSpline ? 3 : 1;
            for (size_t key = 0; key * c.width < c.values.size(); ++key) {
                std::vector<double> rest(node.morphWeights.begin(), node.morphWeights.end());
                if (c.path == Channel::Path::Translation) rest = {t.translation.x, t.translation.y, t.translation.z};
                if (c.path == Channel::Path::Rotation) rest = {t.rotation.x, t.rotation.y, t.rotation.z, t.rotation.w};
                if (c.path == Channel::Path::Scale) rest = {t.scale.x, t.scale.y, t.scale.z};
                if (key % parts != parts / 2) rest.clear();  // a tangent
                rest.resize(c.width);
                const auto differs = [&](double sign) {
                    for (size_t i = 0; i < c.width; ++i)
                        if (std::abs(c.values[key * c.width + i] * sign - rest[i]) > 1e-4 + 1e-6 * std::abs(rest[i]))
                            return true;
                    return false;
                };
                if (differs(1) && (c.path != Channel::Path::Rotation || differs(-1))) moved[c.node] = true;
            }
        }
    }
    for (size_t i = 0; i < moved.size(); ++i)
        if (scene.nodes[i].parent >= 0 && moved[scene.nodes[i].parent]) moved[i] = true;
    return moved;
}

float animationSeconds(const Scene& scene) {
    float longest = 0;
    for (const Animation& animation : scene.animations) longest = std::max(longest, animation.duration);
    return longest;
}

std::vector<Vertex> posedVertices(const Scene& scene, const Instance& instance, const Primitive& primitive,
                                  const Pose& pose, std::vector<vec4>* tangents) {
    std::vector<Vertex> vertices = primitive.vertices;
    if (tangents) *tangents = primitive.tangents;
    const auto placeAt = [&](size_t i, const dmat4& worldFromMesh) {
        place(vertices[i], worldFromMesh);
        if (tangents && !tangents->empty()) placeTangent((*tangents)[i], worldFromMesh);
    };
    const std::vector<float>& weights = pose.morphWeights[instance.node];
    for (size_t t = 0; t < std::min(weights.size(), primitive.targets.size()); ++t) {
        const MorphTarget& target = primitive.targets[t];
        for (size_t i = 0; i < target.positions.size(); ++i) vertices[i].position += target.positions[i] * weights[t];
        for (size_t i = 0; i < target.normals.size(); ++i) vertices[i].normal += target.normals[i] * weights[t];
    }
    if (instance.skin < 0 || primitive.skins.empty()) {
        const dmat4 worldFromMesh = pose.worldFromNode[instance.node] * instance.nodeFromMesh;
        for (size_t i = 0; i < vertices.size(); ++i) placeAt(i, worldFromMesh);
        return vertices;
    }
    const Skin& skin = scene.skins[instance.skin];
    std::vector<dmat4> joints;
    joints.reserve(skin.joints.size());
    for (size_t j = 0; j < skin.joints.size(); ++j)
        joints.push_back(pose.worldFromNode[skin.joints[j]] * skin.jointFromMesh[j]);
    for (size_t i = 0; i < vertices.size(); ++i) {
        dmat4 worldFromMesh{0};
        primitive.forEachJoint(i, [&](uint joint, float weight) { worldFromMesh += joints[joint] * double(weight); });
        placeAt(i, worldFromMesh);
    }
    return vertices;
}

Joint jointOf(const Scene& scene, const Instance& instance, const Primitive& primitive, size_t firstIndex) {
    if (instance.skin < 0 || primitive.skins.empty()) return {instance.node, instance.nodeFromMesh};
    std::map<uint, float> weights;
    for (size_t i = firstIndex; i < firstIndex + 3; ++i)
        primitive.forEachJoint(primitive.indices[i], [&](uint joint, float weight) { weights[joint] += weight; });
    if (weights.empty()) return {instance.node, instance.nodeFromMesh};
    const uint joint = std::ranges::max_element(weights, {}, [](const auto& entry) { return entry.second; })->first;
    return {scene.skins[instance.skin].joints[joint], scene.skins[instance.skin].jointFromMesh[joint]};
}

vec3 forwardOf(const Scene& scene, const Pose& pose, int node) {
    const dvec3 back{pose.worldFromNode[node][2]};
    if (length(back) > 0 && std::isfinite(length(back))) return -normalize(back);
    dvec3 forward{0, 0, -1};
    for (; node >= 0; node = scene.nodes[node].parent) forward = scene.nodes[node].transform.rotation * forward;
    return forward;
}

bool isMirrored(const Instance& instance, const Pose& pose) {
    return determinant(pose.worldFromNode[instance.node] * instance.nodeFromMesh) < 0;
}

}  // namespace lt
