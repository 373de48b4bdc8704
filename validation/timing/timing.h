#pragma once

#include "level/trace/tracer.h"
#include "render/playback/frame_rate.h"
#include "validation/report/report.h"

namespace lt {

/// 15, 30, 60, 120 and 240 fps, and a rate that swings and hitches.
std::vector<FrameRate> standardRates();

/// Measures every effect of the level from rendered pixels, on this thread's OpenGL context, with the report's
/// settings. Adds the measurements and the findings to it.
void checkTiming(const Level& level, const Tracer& tracer, SceneReport& report, const Progress& progress = {},
                 const std::vector<FrameRate>& rates = standardRates());

/// Why no effect at all could be measured, if that is so.
std::optional<std::string> whyNothingWasTimed(const std::vector<Measurement>& timing);

}  // namespace lt
