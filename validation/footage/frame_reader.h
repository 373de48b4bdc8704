#pragma once

#include <memory>

#include "validation/footage/picture.h"

namespace lt {

/// Gives the frames of a recording in turn. Each of its functions throws InputError for a file that is damaged.
class FrameReader {
public:
    virtual ~FrameReader() = default;

    /// Goes on to the next frame, and gives its seconds since the first; nothing at the end.
    virtual std::optional<double> next() = 0;
    /// Of the frame that next() has gone to.
    virtual Picture picture() = 0;
    /// Of the frame that is nearest to the time. It is quickest with times that go up.
    virtual Picture pictureAt(double time) = 0;
    /// Roughly, for showing progress; 0 if that is not known.
    virtual double seconds() const = 0;
    /// Whether its end could be lost with no sign of it.
    virtual bool mayBeCutOff() const { return false; }
};

/// A video file, or DIR@FPS for a folder of numbered frames. FILE@FPS plays a video at another rate than its own.
/// Throws InputError, or MachineError if FFmpeg is missing.
std::unique_ptr<FrameReader> openCapture(const std::string& argument);

std::unique_ptr<FrameReader> openVideo(const std::filesystem::path& file, std::optional<double> fps);

}  // namespace lt
