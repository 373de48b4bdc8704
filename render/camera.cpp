#include "render/camera.h"

#include "scene/tags/side_file.h"

namespace lt {

vec2 Camera::halfExtent(ivec2 size) const {
    return vec2{float(size.x) / float(size.y), 1} * (halfHeight > 0 ? halfHeight : std::tan(yFov / 2));
}

mat4 Camera::clipFromRelative(vec3 from, ivec2 size, float nearPlane) const {
    const vec2 half = halfExtent(size);
    const auto along = [&](vec3 axis) { return vec4{axis, dot(axis, from - position)}; };
    const vec4 one{0, 0, 0, 1};
    const bool flat = halfHeight > 0;
    return transpose(mat4{along(right()) / half.x, along(up()) / half.y,
                          flat ? one - along(forward()) / kOrthographicDepth : one * nearPlane,
                          flat ? one : along(forward())});
}

vec3 Camera::project(vec3 point, ivec2 size) const {
    const vec3 local = inverse(rotation) * (point - position);
    const vec2 onPicture = vec2{local.x, -local.y} / halfExtent(size) / (halfHeight > 0 ? 1 : -local.z);
    return {(onPicture + 1.0f) / 2.0f * vec2{size}, -local.z};
}

Camera::Ray Camera::rayThrough(vec2 pixel, ivec2 size) const {
    const vec2 at = (pixel / vec2{size} * 2.0f - 1.0f) * halfExtent(size);
    const vec3 across = right() * at.x - up() * at.y;
    return halfHeight > 0 ? Ray{position + across, forward()} : Ray{position, normalize(forward() + across)};
}

Camera lookAt(vec3 eye, vec3 target, float yFov) {
    const vec3 offset = target - eye;
    const float yaw = std::atan2(-offset.x, -offset.z);
    const float pitch = std::atan2(offset.y, std::hypot(offset.x, offset.z));
    return {eye, angleAxis(yaw, vec3{0, 1, 0}) * angleAxis(pitch, vec3{1, 0, 0}), yFov};
}

Camera mixCameras(const Camera& a, const Camera& b, float t) {
    return {a.position + (b.position - a.position) * t,
            normalize(slerp(glm::dquat{a.rotation}, glm::dquat{b.rotation}, double(t))),
            std::clamp(glm::mix(a.yFov, b.yFov, t), 0.001f, 3.1f), glm::mix(a.halfHeight, b.halfHeight, t), b.near};
}

Camera cameraAt(const SceneCamera& camera, const Pose& pose) {
    const dmat4& placement = pose.worldFromNode[camera.node];
    const dvec3 z = normalize(dvec3{placement[2]});
    const dvec3 x = normalize(cross(dvec3{placement[1]}, z));
    const bool hasAxes = !any(isnan(x));  // a scale of 0 leaves none
    return {placement[3], hasAxes ? glm::quat{quat_cast(glm::dmat3{x, cross(z, x), z})} : glm::quat{1, 0, 0, 0},
            camera.yFov, camera.halfHeight, camera.near};
}

Camera cameraAt(const Bookmark& bookmark, dvec3 origin) {
    const vec3 eye = bookmark.eye - origin;
    Camera camera = lookAt(vec3{0}, normalize(bookmark.target - bookmark.eye), bookmark.yFov);
    camera.position = eye;
    return camera;
}

Bookmark bookmarkOf(const Camera& camera, dvec3 origin) {
    constexpr double kAhead = 4;
    const dvec3 eye = dvec3{camera.position} + origin;
    return {eye, eye + dvec3{camera.forward()} * kAhead, camera.yFov};
}

Camera overviewOf(const Box& box) {
    constexpr float kFov = 0.8f;
    if (box.empty()) return lookAt({0, 1, 4}, {0, 1, 0}, kFov);
    const vec3 back = normalize(vec3{0.6f, 0.5f, 0.8f});
    Camera camera = lookAt(box.centre() + back, box.centre(), kFov);
    float away = 0.01f;
    for (int i = 0; i < 8; ++i) {
        const vec3 corner = inverse(camera.rotation) * (box.corner(i) - box.centre());
        away = std::max(away, corner.z + std::max(std::abs(corner.x) / 1.33f, std::abs(corner.y)) / std::tan(kFov / 2));
    }
    camera.position = box.centre() + back * away;
    return camera;
}

}  // namespace lt
