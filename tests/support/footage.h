#pragma once

#include <cstdio>
#include <set>

#include "tests/support/support.h"
#include "validation/captures/captures.h"

namespace lt::test {

/// Encodes frames as H.264 with the program ffmpeg. The file is whole once this has gone.
class VideoWriter {
public:
    /// `filters` are FFmpeg's.
    VideoWriter(const std::filesystem::path& file, ivec2 size, int fps, const std::string& filters = "null",
                int quality = 23);
    ~VideoWriter();
    VideoWriter(const VideoWriter&) = delete;
    VideoWriter& operator=(const VideoWriter&) = delete;

    void add(const Image& frame);

private:
    std::FILE* pipe_;
};

/// A bar, a map and a cross-hair over 7% of the picture, as filters.
extern const std::string kHud;

using Kinds = std::set<FindingKind>;
Kinds errorsOf(const SceneReport& report);
/// Each within 10%.
void checkValues(const SceneReport& report, const std::string& effect, const std::vector<double>& expected);

inline SceneReport judged(const CaptureRequest& request, const Settings& settings = {}) {
    SceneReport report{.settings = settings};
    checkCaptures(request, report);
    return report;
}

}  // namespace lt::test
