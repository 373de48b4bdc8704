#pragma once

#include "base/gl/program.h"
#include "render/culling/portal_culling.h"
#include "render/geometry/gpu_scene.h"
#include "render/reflections/probe_places.h"

namespace lt {

/// Draws and lights the six faces of a probe's cube, with the programs that draw a frame.
class ProbeCamera {
public:
    struct Stage {
        GpuScene& scene;
        const PortalCulling& portals;
        const gl::Program& gBufferProgram;
        const gl::Program& lightingProgram;  ///< layers.comp, for one sample; its light must be bound
        FrameConstants light;                ///< the frame's, for the sun and the sky
    };

    /// The faces lie side by side: +x, -x, +y and so on, of the place's axes. It leaves its own G-buffer and constants
    /// bound.
    const gl::Texture& draw(const Stage& stage, const ProbePlace& place, int side);

private:
    void resize(int side);
    void drawFace(const Stage& stage, const Camera& camera, int side);

    gl::Buffer block_{"a probe's constants", sizeof(FrameConstants)};
    gl::Texture words_, emissive_, depth_;
    gl::Framebuffer gBuffer_;
    gl::Texture face_, nearScene_, depthAndBone_, faces_;
};

}  // namespace lt
