#include <fmt/core.h>

#include <charconv>
#include <deque>
#include <map>

#include "base/error.h"
#include "base/parallel.h"
#include "base/text.h"
#include "validation/footage/frame_reader.h"

namespace lt {
namespace {

Picture readPicture(const std::filesystem::path& file) {
    return lowerCase(file.extension().string()) == ".exr" ? Picture{readExr(file)} : Picture{readImageFile(file)};
}

class FrameFolder : public FrameReader {
public:
    FrameFolder(const std::filesystem::path& folder, double fps) : fps_{fps} {
        std::error_code error;
        for (const auto& entry : std::filesystem::directory_iterator{folder, error}) add(entry.path());
        if (error)
            throw InputError{folder, fmt::format("{}; give a video, or a folder of numbered frames", error.message())};
        if (files_.empty()) throw InputError{folder, "it has no numbered PNG, JPEG, WebP or EXR frames"};
        next_ = files_.begin();
    }

    std::optional<double> next() override {
        if (!ahead_.empty()) ahead_.pop_front();
        if (next_ == files_.end()) return {};
        current_ = next_++;
        return timeOf(current_->first);
    }

    // A few are decoded together, as that takes most of the time.
    Picture picture() override {
        constexpr int kMaxAhead = 4;
        if (ahead_.empty()) {
            std::vector<std::filesystem::path> batch;
            for (auto file = current_; file != files_.end() && int(batch.size()) < std::min(2 * coreCount(), kMaxAhead);
                 ++file)
                batch.push_back(file->second);
            ahead_.resize(batch.size(), Picture{Image{}});
            parallelFor(batch.size(), [&](size_t i) { ahead_[i] = readPicture(batch[i]); });
        }
        return std::move(ahead_.front());
    }

    Picture pictureAt(double time) override {
        const auto after =
            files_.upper_bound(files_.begin()->first + uint64_t(std::llround(std::max(time, 0.0) * fps_)));
        return readPicture(std::prev(after)->second);
    }

    double seconds() const override { return timeOf(files_.rbegin()->first); }

private:
    using Files = std::map<uint64_t, std::filesystem::path>;

    double timeOf(uint64_t number) const { return double(number - files_.begin()->first) / fps_; }

    void add(const std::filesystem::path& file) {
        const std::string stem = file.stem().string();
        const size_t end = stem.find_last_of("0123456789");
        if (std::ranges::count(std::array{".png", ".jpg", ".jpeg", ".webp", ".exr"},
                               lowerCase(file.extension().string())) == 0 ||
            stem.starts_with('.') || end == std::string::npos)
            return;
        uint64_t number = 0;
        std::from_chars(&stem[stem.find_last_not_of("0123456789", end) + 1], &stem[end] + 1, number);
        if (const auto [other, isNew] = files_.try_emplace(number, file); !isNew)
            throw InputError{file.parent_path(),
                             fmt::format("both {} and {} are frame {}; keep one sequence in a folder",
                                         other->second.filename().string(), file.filename().string(), number)};
    }

    double fps_;
    Files files_;  ///< by number
    Files::const_iterator current_, next_;
    std::deque<Picture> ahead_;  ///< from the current frame on
};

}  // namespace

std::unique_ptr<FrameReader> openCapture(const std::string& argument) {
    std::error_code missing;
    if (std::filesystem::is_regular_file(argument, missing)) return openVideo(argument, {});
    const size_t at = argument.rfind('@');
    if (at == std::string::npos && !std::filesystem::exists(argument, missing))
        throw InputError{argument,
                         "there is no such file; give a video, or a folder and its frame rate, such as frames@30"};
    double fps = 0;
    const char* last = argument.data() + argument.size();
    if (at == std::string::npos || std::from_chars(&argument[at] + 1, last, fps).ptr != last ||
        !(fps >= 1 && fps <= 10000))
        throw InputError{fmt::format(
            "--capture is '{}'; give a video, or a folder and its frame rate, such as frames@30", argument)};
    const std::filesystem::path path = argument.substr(0, at);
    return is_regular_file(path, missing) ? openVideo(path, fps) : std::make_unique<FrameFolder>(path, fps);
}

}  // namespace lt
