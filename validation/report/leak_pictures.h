#pragma once

#include "level/trace/tracer.h"
#include "lsao/bake.h"
#include "validation/report/report.h"

namespace lt {

/// Draws the first validate.pictures leaks of the report, on this thread's OpenGL context.
void drawLeakPictures(const Level& level, const Tracer& tracer, const Bake& bake, SceneReport& report,
                      const Progress& progress);

}  // namespace lt
