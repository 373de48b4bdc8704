#pragma once

#include "base/gl/program.h"
#include "level/zoning/moving_rooms.h"
#include "render/constants.h"

namespace lt {

#include "render/haze/haze_constants.glsl"

static_assert(sizeof(HazeConstants) == 160 + kMaxHazePortals * sizeof(LsaoPortal));  // std140

/// The haze of a frame's look, for haze.glsl.
class Haze {
public:
    /// Says whether the haze differs from the last frame's.
    bool set(const Level& level, const Frame& frame, const RenderSettings& settings, bool hasSun,
             const std::vector<Ride>& rides);
    bool isClear() const { return constants_.thickness == vec2{0}; }

    /// Lights the air. Both programs are of haze.comp, and the frame's G-buffer and its light must be bound.
    void light(const gl::Program& march, const gl::Program& blur, ivec2 size);
    void bind() const;
    /// For a picture that is to have none.
    void bindClearAir() const { clearAir_.bindUniform(kHazeBlock); }

private:
    HazeConstants constants_{.stride = 1};
    gl::Buffer block_{"the haze", sizeof(HazeConstants), &constants_};
    gl::Buffer clearAir_{"clear air", sizeof(HazeConstants), &constants_};
    gl::Texture rays_, blurred_;
};

}  // namespace lt
