#include "render/geometry/bones.h"

namespace lt {
namespace {

Bone fitCapsule(int node, const std::vector<vec3>& points) {
    Box box;
    for (const vec3 point : points) box.add(point);
    const vec3 size = box.size();
    const int axis = largestAxis(size);
    Bone bone{node, {box.centre(), box.centre()}};
    bone.ends[0][axis] = box.min[axis];
    bone.ends[1][axis] = box.max[axis];
    for (const vec3 point : points)
        bone.radius = std::max(bone.radius, distance(point, clamp(point, bone.ends[0], bone.ends[1])));
    return bone;
}

}  // namespace

float Bone::radiusAt(const Pose& pose) const {
    const mat3 axes{pose.worldFromNode[node]};
    return radius * maxOf({length(axes[0]), length(axes[1]), length(axes[2])});
}

Skeleton::Skeleton(const Scene& scene) : scene_{scene}, numbers_(scene.nodes.size()) {
    std::vector<std::pair<int, std::vector<vec3>>> pointsByBone;
    for (const Instance& instance : scene.instances) {
        if (instance.role != Role::Character) continue;
        for (const Primitive& primitive : scene.meshes[instance.mesh].primitives) {
            for (size_t first = 0; first < primitive.indices.size(); first += 3) {
                const Joint joint = jointOf(scene, instance, primitive, first);
                uint& number = numbers_[joint.node];
                if (number == 0) number = std::min(uint(pointsByBone.size() + 1), kSpareBone);
                if (number == kSpareBone) continue;
                if (number > pointsByBone.size()) pointsByBone.push_back({joint.node, {}});
                for (size_t i = first; i < first + 3; ++i)
                    pointsByBone[number - 1].second.emplace_back(
                        joint.nodeFromMesh * dvec4{primitive.vertices[primitive.indices[i]].position, 1});
            }
        }
        if (leadBones_ == 0) leadBones_ = pointsByBone.size();
    }
    for (const auto& [node, points] : pointsByBone) bones_.push_back(fitCapsule(node, points));
}

uint Skeleton::numberOf(const Instance& instance, const Primitive& primitive, size_t firstIndex) const {
    return instance.role == Role::Character ? numbers_[jointOf(scene_, instance, primitive, firstIndex).node] : 0;
}

vec3 Skeleton::leadCentre(const Pose& pose) const {
    vec3 sum{0};
    for (size_t i = 0; i < leadBones_; ++i) sum += bones_[i].endAt(0, pose) + bones_[i].endAt(1, pose);
    return sum / float(std::max<size_t>(2 * leadBones_, 1));
}

float Skeleton::leadSize(const Pose& pose) const {
    Box box;
    for (size_t i = 0; i < leadBones_; ++i)
        for (int end = 0; end < 2; ++end)
            box.add(Box{bones_[i].endAt(end, pose), bones_[i].endAt(end, pose)}.grown(bones_[i].radiusAt(pose) / 2));
    return box.empty() ? 1 : length(box.size());
}

}  // namespace lt
