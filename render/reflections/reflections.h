#pragma once

#include "render/reflections/probe_camera.h"

namespace lt {

#include "render/reflections/probe_constants.glsl"

static_assert(sizeof(ProbeConstants) == 128 * kMaxProbes + 16);  // std140

/// The probes round the camera, for reflections.glsl. Only the parts of rooms that have a glossy surface get one. It is
/// drawn when the camera comes near, and again when its light changes.
class Reflections {
public:
    /// Null for a level with no room or nothing glossy. Both must outlive it.
    static std::unique_ptr<Reflections> of(const Level& level, const GpuScene& scene);
    Reflections(const Level& level, const GpuScene& scene);

    /// After a change that choose() cannot see, such as a new bake.
    void invalidate();
    /// Picks the frame's probes, and says whether any is yet to be drawn.
    bool choose(const Frame& frame, const RenderSettings& settings);
    /// Draws at most so many of those, the nearest and longest out of date first.
    void draw(const ProbeCamera::Stage& stage, int budget);
    bool isUpToDate() const;
    /// A probe that is out of date is used as it is, and one that was never drawn is left out.
    void bind() const;

private:
    /// All that a probe's picture depends on, with what moves rounded so that it is not drawn in every frame.
    struct Light {
        RenderSettings settings;
        std::vector<float> doors, lampFactors;
        std::vector<ivec3> lamps;

        bool operator==(const Light&) const = default;
    };
    struct Row {
        const ProbePlace* place = nullptr;  ///< whose picture it holds
        int64_t drawnFor = -1;              ///< the number of its light
    };

    Light lightOf(const Frame& frame, const RenderSettings& settings) const;
    bool hasGloss(const ProbePlace& place);
    const Row* rowOf(const ProbePlace* place) const;
    void filter(const gl::Texture& faces, size_t row) const;
    void writeConstants();

    const Level& level_;
    const GpuScene& scene_;
    ProbePlaces places_;
    std::map<const ProbePlace*, bool> hasFixedGloss_;
    std::vector<ProbePlaces::Choice> chosen_;
    std::array<Row, kMaxProbes> rows_;
    Light light_;
    int64_t lightNumber_ = 0;
    vec3 eye_{0};
    int side_ = 0;  ///< of a cube's face; the sharpest map has twice that
    ProbeCamera camera_;
    gl::Texture atlas_;
    gl::Buffer block_{"the probes", sizeof(ProbeConstants)};
    gl::Buffer noProbes_{"no probes", sizeof(ProbeConstants)};
};

}  // namespace lt
