#pragma once

#include "base/gl/program.h"
#include "render/geometry/gpu_scene.h"

namespace lt {

/// The sun's cascades, as squares round the camera. What is fixed and what moves have separate maps, and a cascade
/// moves in large steps, so most frames redraw only what moves.
class SunShadows {
public:
    /// The maps' memory stays, and the next update draws them all again.
    void setScene(const Scene& scene);

    void update(const GpuScene& scene, vec3 eye, vec3 toSun, int side, bool poseChanged);
    /// For sun_shadows.glsl.
    void bind() const;

private:
    void resize(int side, bool hasMovingParts);
    ShadowConstants place(vec3 eye, vec3 toSun, int side) const;

    Box bounds_;
    gl::Program program_;
    gl::Buffer block_{"the cascades", sizeof(ShadowConstants)};
    gl::Texture depths_, areas_, movingDepths_;
    std::array<gl::Framebuffer, kCascades> fixedTargets_, movingTargets_;
    std::array<mat4, kCascades> drawn_{};
};

}  // namespace lt
