#pragma once

#include <filesystem>

#include "base/platform/child_process.h"

namespace lt {

/// How a video's codes stand for light.
enum class Transfer { Sdr, Pq, Hlg };

/// What the program ffprobe says of a video.
struct VideoFile {
    /// Throws InputError, or MachineError if FFmpeg is missing.
    explicit VideoFile(std::filesystem::path file);

    /// Starts ffmpeg or ffprobe on it, with options that come before its name and after. Throws MachineError.
    std::unique_ptr<platform::ChildProcess> start(const char* program, const std::vector<std::string>& before,
                                                  const std::vector<std::string>& after) const;
    /// Throws InputError if a program that has read it says that it is cut off or damaged.
    void check(const platform::ChildProcess::Outcome& outcome, const char* problem) const;

    std::filesystem::path path;
    std::string format;
    double fps = 30;
    double startTime = 0;
    double seconds = 0;          ///< 0 if that is not known
    double promisedSeconds = 0;  ///< by an AVI's header. FFmpeg does not mind if fewer frames follow
    Transfer transfer = Transfer::Sdr;
    std::string matrix;         ///< from YUV to RGB, by FFmpeg's name for it
    bool statesLength = false;  ///< if not, a file that is cut off between two frames looks whole
};

}  // namespace lt
