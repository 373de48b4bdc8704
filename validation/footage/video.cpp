// The program ffmpeg decodes, turns the picture as the file says, and makes its pixels square. It writes the frames to
// one pipe and, just before each, its time to another.
#include <fmt/core.h>

#include <bit>
#include <charconv>

#include "base/error.h"
#include "validation/footage/frame_reader.h"
#include "validation/footage/hdr.h"

namespace lt {
namespace {

class Video : public FrameReader {
public:
    Video(const std::filesystem::path& path, std::optional<double> fps)
        : file_{path}, slowing_{fps ? file_.fps / *fps : 1} {}

    std::optional<double> next() override {
        if (!time_ && !decoder_) decodeFrom(0);
        if (!decoder_) return {};
        const std::optional<double> stamp = readStamp();
        if (!stamp || !readPixels()) {
            const platform::ChildProcess::Outcome outcome = std::exchange(decoder_, nullptr)->finish();
            // One that has begun in the middle misses what came before, and may well say so.
            if (!hasSought_) checkWhole(outcome);
            return {};
        }
        firstStamp_ = firstStamp_.value_or(*stamp);
        timeBefore_ = time_.value_or(-kInfinity);
        return time_ = (*stamp - firstStamp_.value_or(0)) * slowing_;
    }

    Picture picture() override {
        return file_.transfer == Transfer::Sdr ? Picture{codes_} : Picture{lightOfHdr(deepCodes_, file_.transfer)};
    }

    Picture pictureAt(double time) override {
        constexpr double kWorthSeeking = 1e8;   // pixels; so many pass the pipe while another ffmpeg finds its place
        constexpr double kKeyFrameSeconds = 4;  // they may be that far apart
        if (!time_ && !next()) throw InputError{file_.path, "it has no frames"};
        const double step = slowing_ / file_.fps;
        const double wanted = time - 0.4 * step;  // the first frame from then on is the nearest
        const double pixelsAhead = (wanted - time_.value_or(0)) / step * size_.x * size_.y;
        if (wanted <= timeBefore_ || (decoder_ && pixelsAhead > kWorthSeeking)) {
            // Some formats land after the place that is asked for.
            for (const double from : {wanted - step, wanted - kKeyFrameSeconds, 0.0}) {
                decodeFrom(from);
                const std::optional<double> first = next();
                if (first) timeBefore_ = from > 0 ? *first - step : -kInfinity;
                if (from <= 0 || first.value_or(kInfinity) < wanted + step) break;
            }
        }
        while (time_.value_or(0) < wanted && next()) continue;
        return picture();
    }

    double seconds() const override { return file_.seconds * slowing_; }
    bool mayBeCutOff() const override { return !file_.statesLength; }

private:
    void checkWhole(const platform::ChildProcess::Outcome& outcome) const {
        constexpr double kLastFrames = 3;
        file_.check(outcome, "is cut off or damaged");
        if (const double end = time_.value_or(0) / slowing_; end + kLastFrames / file_.fps < file_.promisedSeconds)
            throw InputError{file_.path, fmt::format("it is cut off at {:.1f} of {:.1f} s; record or copy it again",
                                                     end, file_.promisedSeconds)};
    }

    void decodeFrom(double time) {
        std::vector<std::string> before{"-nostdin", "-copyts"};
        hasSought_ = time > 0;
        if (hasSought_) {
            const double seconds = time / slowing_ + firstStamp_.value_or(0) - file_.startTime;
            before.insert(before.end(), {"-ss", fmt::format("{:.6f}", seconds)});
        } else {
            before.emplace_back("-xerror");
        }
        // Only a frame that has metadata is printed. Both kinds of pixel have RGBA's order, and PAM's are big-endian.
        const std::string filters = fmt::format(
            "settb=1/1000000,metadata=add:key=lt:value=1,metadata=print:key=lt:direct=1:file='pipe\\:3',"
            "scale=round(iw*sar):ih:in_color_matrix={},format={}",
            file_.matrix, file_.transfer == Transfer::Sdr ? "rgba" : "rgba64be");
        decoder_ = file_.start(
            "ffmpeg", before,
            {"-map", "0:V:0", "-vf", filters, "-fps_mode", "passthrough", "-c:v", "pam", "-f", "image2pipe", "-"});
    }

    /// In seconds, from a line such as "frame:1 pts:17000 pts_time:0.017".
    std::optional<double> readStamp() {
        for (std::string line; platform::readLine(decoder_->sideOutput(), line);) {
            const size_t at = line.find(" pts:");
            if (!line.starts_with("frame:") || at == std::string::npos) continue;
            int64_t microseconds = 0;
            if (std::from_chars(&line[at + 5], line.data() + line.size(), microseconds).ec == std::errc{})
                return double(microseconds) * 1e-6;
            return firstStamp_.value_or(0) + time_.value_or(0) / slowing_ + 1 / file_.fps;
        }
        return {};
    }

    bool readPixels() {
        std::string line;
        while (platform::readLine(decoder_->output(), line) && line != "ENDHDR") {
            if (line.starts_with("WIDTH ")) size_.x = std::stoi(line.substr(6));
            if (line.starts_with("HEIGHT ")) size_.y = std::stoi(line.substr(7));
        }
        if (line != "ENDHDR") return false;
        if (std::max(size_.x, size_.y) > kMaxImageSide)
            throw InputError{file_.path, "its frames are too large; record it at 8K or less"};
        const auto read = [&]<class Code>(ImageOf<Code>& image) {
            if (size_ != ivec2{image.width, image.height}) image = {size_.x, size_.y};
            return std::fread(image.channels.data(), sizeof(Code), image.channels.size(), decoder_->output()) ==
                   image.channels.size();
        };
        if (file_.transfer == Transfer::Sdr) return read(codes_);
        static_assert(std::endian::native == std::endian::little);
        const bool isWhole = read(deepCodes_);
        for (uint16_t& code : deepCodes_.channels) code = uint16_t(code << 8 | code >> 8);
        return isWhole;
    }

    VideoFile file_;
    double slowing_;  ///< our seconds in one of the file's
    std::unique_ptr<platform::ChildProcess> decoder_;
    bool hasSought_ = false;
    std::optional<double> firstStamp_;
    std::optional<double> time_;
    double timeBefore_ = 0;  ///< of the frame before
    ivec2 size_{0};
    Image codes_;
    ImageOf<uint16_t> deepCodes_;
};

}  // namespace

std::unique_ptr<FrameReader> openVideo(const std::filesystem::path& file, std::optional<double> fps) {
    return std::make_unique<Video>(file, fps);
}

}  // namespace lt
