#pragma once

#include <optional>

#include "base/gl/context.h"
#include "base/gl/readback.h"

namespace lt {

struct CellPlan;
struct GpuLevel;

/// What the runs of a bake share, so that the layers and the door terms set nothing up again. A driver is also slow to
/// give new megabytes, so whoever bakes again and again keeps one. It belongs to one thread and its OpenGL context.
struct BakeMemory {
    std::optional<gl::HeadlessContext> context;  ///< if the sweep was wanted, and the thread had none
    std::shared_ptr<const CellPlan> plan;        ///< of the last bake
    std::shared_ptr<GpuLevel> level;
    gl::Buffer heads, nodes, sums, states, active, passReports, lastReports;
    std::array<gl::Buffer, 3> words;
    std::unique_ptr<gl::Readback> reports;
    size_t reportCount = 0;
};

/// Replaces the buffer if it is too small. What it holds is then unknown.
inline gl::Buffer& withAtLeast(gl::Buffer& buffer, const char* label, size_t bytes) {
    if (buffer.bytes() >= std::max<size_t>(bytes, 1)) return buffer;
    buffer = {};  // or both would be held at once
    buffer = {label, bytes};
    return buffer;
}

}  // namespace lt
