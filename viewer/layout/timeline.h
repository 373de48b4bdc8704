#pragma once

#include "editor/viewport.h"

namespace lt::viewer {

/// What the timeline has worked out for one level and camera.
struct Timeline {
    std::shared_ptr<const ReadyLevel> ready;
    std::string camera;
    std::vector<int> boxes;  ///< the scene box that the camera is in, at even steps through the animations
};

/// A play button, and a ruler to scrub that shows the scene boxes on the camera's way.
void drawTimeline(Timeline& timeline, Viewport& viewport);

}  // namespace lt::viewer
