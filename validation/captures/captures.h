#pragma once

#include "base/progress.h"
#include "validation/report/report.h"

namespace lt {

/// What to compare, as the flags give it.
struct CaptureRequest {
    std::vector<std::string> captures;  ///< each a video file, or DIR@FPS
    /// Each "X,Y,W,H" in pixels of the first capture, or a picture that is bright and opaque where the HUD is.
    std::vector<std::string> masks;
    glm::dvec2 range{0, 1e9};  ///< seconds of the first capture
    bool afterglow = true, transition = true, blur = true;
};

/// Aligns captures of one shot, compares their like moments, and explains what differs. It adds the measurements and
/// the findings to the report, and gives warnings. Throws InputError if no verdict can be trusted.
std::vector<std::string> checkCaptures(const CaptureRequest& request, SceneReport& report,
                                       const Progress& progress = {});

}  // namespace lt
