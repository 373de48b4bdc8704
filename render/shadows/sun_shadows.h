#pragma once

#include "base/gl/program.h"
#include "render/geometry/gpu_scene.h"

namespace lt {

/// The cascades of the sun and of the directional lamps, as squares round the camera. What is fixed and what moves have
/// separate maps, and a cascade moves in large steps, so most frames redraw only what moves.
class SunShadows {
public:
    /// The maps' memory stays, and the next update draws them all again. The level must outlive that.
    void setLevel(const Level& level);
    /// For the shaders that include sun_shadows.glsl.
    std::string defines() const { return hasFilters_ ? "#define SUN_FILTERS\n" : ""; }
    /// By door, how open it is.
    void setDoors(std::span<const float> fractions);

    /// For at most kMaxSuns directions. One that is zero is not drawn.
    void update(const GpuScene& scene, vec3 eye, std::span<const vec3> toSuns, int side, bool poseChanged);
    /// For sun_shadows.glsl.
    void bind() const;

private:
    /// A door with no leaf to cast a shadow.
    struct BareDoor {
        size_t door;
        mat4 worldFromDoor;
        float open;
    };

    void drawFilter(const GpuScene& scene, size_t layer, const mat4& clipFromWorld) const;
    void resize(int side, size_t suns, bool hasMovingParts);
    ShadowConstants place(vec3 eye, vec3 toSun, int side) const;
    void draw(const GpuScene& scene, const ShadowConstants& sun, size_t firstLayer, bool poseChanged);

    Box bounds_;
    std::vector<BareDoor> bareDoors_;
    bool hasFilters_ = false;
    bool doorsMoved_ = false;
    gl::Program program_, paneProgram_, doorProgram_;
    gl::Buffer block_{"the cascades", kMaxSuns * sizeof(ShadowConstants)};
    gl::Texture depths_, areas_, movingDepths_, filters_;
    std::vector<gl::Framebuffer> fixedTargets_, movingTargets_, filterTargets_;  ///< by layer
    std::array<mat4, size_t{kMaxSuns} * kCascades> drawn_{};
};

}  // namespace lt
