#pragma once

#include "base/gl/program.h"
#include "render/geometry/gpu_scene.h"

namespace lt {

/// The cascades of the sun and of the directional lamps, as squares round the camera. What is fixed and what moves have
/// separate maps, and a cascade moves in large steps, so most frames redraw only what moves.
class SunShadows {
public:
    /// The maps' memory stays, and the next update draws them all again.
    void setScene(const Scene& scene);

    /// For at most kMaxSuns directions. One that is zero is not drawn.
    void update(const GpuScene& scene, vec3 eye, std::span<const vec3> toSuns, int side, bool poseChanged);
    /// For sun_shadows.glsl.
    void bind() const;

private:
    void resize(int side, size_t suns, bool hasMovingParts);
    ShadowConstants place(vec3 eye, vec3 toSun, int side) const;
    void draw(const GpuScene& scene, const ShadowConstants& sun, size_t firstLayer, bool poseChanged);

    Box bounds_;
    gl::Program program_;
    gl::Buffer block_{"the cascades", kMaxSuns * sizeof(ShadowConstants)};
    gl::Texture depths_, areas_, movingDepths_;
    std::vector<gl::Framebuffer> fixedTargets_, movingTargets_;  ///< by layer
    std::array<mat4, size_t{kMaxSuns} * kCascades> drawn_{};
};

}  // namespace lt
