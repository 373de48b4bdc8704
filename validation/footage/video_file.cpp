#include "validation/footage/video_file.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/image.h"
#include "base/json.h"

namespace lt {
namespace {

/// ffprobe writes most numbers as text, and rates as fractions. 0 if there is none.
double probedNumber(const Json& owner, const char* key) {
    const std::string text = owner.value(key, "");
    char* end = nullptr;
    const double value = std::strtod(text.c_str(), &end);
    const double divisor = *end == '/' ? std::strtod(end + 1, nullptr) : 1;
    return divisor > 0 && std::isfinite(value) ? value / divisor : 0;
}

/// A transport stream is a row of packets of one size, and nothing in it says how many.
bool endsWithinPacket(const std::filesystem::path& file) {
    const uintmax_t size = file_size(file);
    return std::ranges::none_of(std::array{188U, 192U, 204U}, [&](unsigned packet) { return size % packet == 0; });
}

}  // namespace

VideoFile::VideoFile(std::filesystem::path file) : path{std::move(file)} {
    const auto probe = start("ffprobe", {"-select_streams", "V:0", "-show_streams", "-show_format", "-of", "json"}, {});
    std::string text;
    for (std::string line; platform::readLine(probe->output(), line);) text += line;
    check(probe->finish(), "is not a whole video file");
    const Json root = Json::parse(text, nullptr, false);
    if (!root.is_object() || root.value("streams", Json::array()).empty())
        throw InputError{path, "it has no video; give a recording of the game"};
    const Json& stream = root["streams"][0];
    const Json container = root.value("format", Json::object());
    const int height = stream.value("height", 0);
    if (int64_t{stream.value("width", 0)} * height > int64_t{kMaxImageSide} * kMaxImageSide / 4)
        throw InputError{path, "its frames are too large; record it at 8K or less"};

    format = container.value("format_name", "");
    if (format == "mpegts" && endsWithinPacket(path))
        throw InputError{path, "it is cut off within a packet; record or copy it again"};
    startTime = probedNumber(container, "start_time");
    seconds = probedNumber(container, "duration");
    // Other formats' lengths are only worked out from the frames that are there.
    statesLength = probedNumber(stream, "nb_frames") > 0 || (format.starts_with("matroska") && seconds > 0);
    if (format == "avi") promisedSeconds = probedNumber(stream, "nb_frames") * probedNumber(stream, "time_base");

    // At a variable rate, the base rate is that of the clock's ticks.
    const double base = probedNumber(stream, "r_frame_rate");
    const double mean = probedNumber(stream, "avg_frame_rate");
    if (const double rate = base > 0 && (mean <= 0 || base < 1.5 * mean) ? base : mean; rate > 0) fps = rate;

    const std::string curve = stream.value("color_transfer", "");
    transfer = curve == "smpte2084" ? Transfer::Pq : curve == "arib-std-b67" ? Transfer::Hlg : Transfer::Sdr;
    // Players guess so for video that does not say.
    constexpr int kTallestStandardDefinition = 576;
    matrix = stream.value("color_space", "unknown") != "unknown" ? "auto"
             : transfer != Transfer::Sdr                         ? "bt2020"
             : height > kTallestStandardDefinition               ? "bt709"
                                                                 : "bt601";
}

std::unique_ptr<platform::ChildProcess> VideoFile::start(const char* program, const std::vector<std::string>& before,
                                                         const std::vector<std::string>& after) const {
    // Only formats that hold their own frames: a playlist could name any file or address.
    constexpr const char* kFormats = "mov,matroska,avi,mpegts,mpeg,flv,ogg,asf,mxf,nut,ivf,gif,apng,yuv4mpegpipe";
    std::vector<std::string> words{program, "-v", "error", "-protocol_whitelist", "file", "-format_whitelist",
                                   kFormats};
    words.insert(words.end(), before.begin(), before.end());
    words.insert(words.end(), {"-i", "file:" + path.string()});
    words.insert(words.end(), after.begin(), after.end());
    try {
        return std::make_unique<platform::ChildProcess>(std::move(words));
    } catch (const std::system_error& error) {
        if (error.code() != std::errc::no_such_file_or_directory) throw MachineError{error.what()};
        throw MachineError{
            fmt::format("video needs the program {}; install FFmpeg 5.1 or later, or give folders of frames", program)};
    }
}

void VideoFile::check(const platform::ChildProcess::Outcome& outcome, const char* problem) const {
    if (outcome.wasKilled) throw MachineError{"FFmpeg was stopped while it read " + path.string()};
    if (std::ranges::any_of(outcome.log, [](const auto& line) { return line.starts_with("Unrecognized option"); }))
        throw MachineError{"this FFmpeg is too old; install 5.1 or later, or give folders of frames"};
    // A decoder also remarks on what it can do without. The container's reader speaks only of what is lost, and may
    // then go on as if the file had ended there.
    const auto complaint = std::ranges::find_if(outcome.log, [&](const std::string& line) {
        return !outcome.succeeded || (!format.empty() && line.starts_with("[" + format + " @"));
    });
    if (outcome.succeeded && complaint == outcome.log.end()) return;
    std::string reason = complaint == outcome.log.end() ? "FFmpeg has failed" : *complaint;
    if (const size_t end = reason.rfind("] "); end != std::string::npos) reason.erase(0, end + 2);
    if (const std::string name = "file:" + path.string() + ": "; reason.starts_with(name)) reason.erase(0, name.size());
    throw InputError{path, fmt::format("it {} ({}); record or copy it again", problem, reason)};
}

}  // namespace lt
