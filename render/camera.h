#pragma once

#include "scene/pose.h"

namespace lt {

struct Bookmark;

/// Looks along its -z, with y up, as in glTF.
struct Camera {
    vec3 position{0};
    glm::quat rotation{1, 0, 0, 0};
    float yFov = 1;
    float halfHeight = 0;  ///< above 0 if it is orthographic
    float near = 0;        ///< a scene camera's near plane; 0 is as near as the level needs

    bool operator==(const Camera&) const = default;
    vec3 right() const { return rotation * vec3{1, 0, 0}; }
    vec3 up() const { return rotation * vec3{0, 1, 0}; }
    vec3 forward() const { return rotation * vec3{0, 0, -1}; }
    /// Half the picture's extent: at a depth of 1, or in metres if it is orthographic.
    vec2 halfExtent(ivec2 size) const;

    /// For points relative to `from`. Depth is reversed: 1 at `nearPlane`, and 0 at infinity or at kOrthographicDepth.
    mat4 clipFromRelative(vec3 from, ivec2 size, float nearPlane) const;

    /// Pixels from the top left, and in z the depth.
    vec3 project(vec3 point, ivec2 size) const;

    struct Ray {
        vec3 from;
        vec3 direction;
    };
    Ray rayThrough(vec2 pixel, ivec2 size) const;
};

constexpr float kOrthographicDepth = 20000;

Camera lookAt(vec3 eye, vec3 target, float yFov = 1);

/// Also beyond 0 and 1, where it carries the motion on.
Camera mixCameras(const Camera& a, const Camera& b, float t);

Camera cameraAt(const SceneCamera& camera, const Pose& pose);
Camera cameraAt(const Bookmark& bookmark, dvec3 origin);
Bookmark bookmarkOf(const Camera& camera, dvec3 origin);

/// Shows all of the box from above one corner.
Camera overviewOf(const Box& box);

}  // namespace lt
