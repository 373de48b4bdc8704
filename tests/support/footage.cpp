#include "tests/support/footage.h"

#include <fmt/core.h>

#include "tests/support/system.h"

namespace lt::test {

const std::string kHud =
    "drawbox=iw*0.02:ih*0.89:iw*0.3:ih*0.07:red:fill,drawbox=iw*0.82:ih*0.04:iw*0.16:ih*0.28:black:fill,"
    "drawbox=iw*0.82:ih*0.04:iw*0.16:ih*0.28:white:2,drawbox=iw/2-2:ih/2-2:4:4:white:fill";

VideoWriter::VideoWriter(const std::filesystem::path& file, ivec2 size, int fps, const std::string& filters,
                         int quality) {
    needShell();
    pipe_ = popen(fmt::format("ffmpeg -v error -y -f rawvideo -pix_fmt rgba -s {}x{} -r {} -i - -vf \"{}\" -fps_mode "
                              "passthrough -c:v libx264 -preset veryfast -threads 1 -crf {} -pix_fmt yuv420p '{}'",
                              size.x, size.y, fps, filters, quality, file.string())
                      .c_str(),
                  "w");
    REQUIRE(pipe_ != nullptr);
}

VideoWriter::~VideoWriter() {
    pclose(pipe_);
}

void VideoWriter::add(const Image& frame) {
    if (std::fwrite(frame.channels.data(), 1, frame.channels.size(), pipe_) != frame.channels.size())
        FAIL("ffmpeg has ended");
}

Kinds errorsOf(const SceneReport& report) {
    Kinds kinds;
    for (const Finding& finding : report.findings) {
        UNSCOPED_INFO(finding.message);
        if (finding.isError) kinds.insert(finding.kind);
    }
    return kinds;
}

void checkValues(const SceneReport& report, const std::string& effect, const std::vector<double>& expected) {
    std::vector<double> values;
    for (const Measurement& m : report.timing)
        if (m.effect == effect && m.value) values.push_back(*m.value);
    REQUIRE(values.size() == expected.size());
    for (size_t i = 0; i < values.size(); ++i) CHECK_THAT(values[i], withinFraction(expected[i], 0.1));
}

}  // namespace lt::test
