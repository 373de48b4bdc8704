#pragma once

#include "render/playback/player.h"
#include "render/renderer.h"

namespace lt {

/// Draws a frame in any view, tracing the reference if the view needs it.
void drawView(Renderer& renderer, const Level& level, const Tracer& tracer, const Frame& frame,
              const Settings& settings, View view, ivec2 size, const Progress& progress = {});

/// Plays from 0 at 60 fps and gives the frame at `time`, for the caller to draw. Of the frames before it, only those
/// that the afterglow still shows are drawn, and those small.
Frame playUpTo(double time, Player& player, Renderer& renderer, const RenderSettings& settings, View view, ivec2 size,
               const Progress& progress = {});

}  // namespace lt
