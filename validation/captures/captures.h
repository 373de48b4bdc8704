#pragma once

#include "base/progress.h"
#include "validation/report/report.h"

namespace lt {

/// A folder of numbered PNG, JPEG or EXR frames.
struct Capture {
    std::filesystem::path folder;
    double fps = 0;
    std::vector<std::filesystem::path> frames;
};

/// From "DIR@FPS". Throws InputError.
Capture openCapture(const std::string& argument);

/// Measures captures of one shot, a few frames in memory at a time, and adds the findings. Throws InputError.
void checkCaptures(const std::vector<Capture>& captures, SceneReport& report, const Progress& progress = {});

}  // namespace lt
