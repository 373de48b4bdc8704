#include "editor/capture_session.h"

#include "base/error.h"

namespace lt::viewer {

CaptureSession::CaptureSession(const CaptureRequest& request, const Settings& settings)
    : readers_{openCapture(request.captures.at(0)), openCapture(request.captures.at(1))},
      seconds_{readers_[0]->seconds(), readers_[1]->seconds()} {
    checking_.start([this, request, settings](const Progress& progress, const Task::Post& post) {
        SceneReport found{.scene = request.captures[0] + " " + request.captures[1], .settings = settings};
        std::vector<std::string> said;
        try {
            said = checkCaptures(request, found, progress);
        } catch (const std::exception& error) {
            found.failure = failureOf(error).message;  // the pictures may show why
        }
        post([this, found, said] {
            report = found;
            warnings = said;
            shownTime_.reset();
            seek(found.differences.empty() ? 0 : found.differences[0].worstTime);
        });
    });
}

std::array<size_t, 2> CaptureSession::order() const {
    if (!report || report->differences.empty()) return {0, 1};
    return {report->differences[0].slow, report->differences[0].fast};
}

glm::dvec2 CaptureSession::range() const {
    if (!report || report->differences.empty())
        return {0, std::max(std::min(seconds_[0], seconds_[1]), frameSeconds())};
    const std::vector<vec2>& curve = report->differences[0].curve;
    return {curve.front().x, std::max<double>(curve.back().x, curve.front().x + frameSeconds())};
}

double CaptureSession::frameSeconds() const {
    return 1 / (report && !report->captures.empty() ? report->captures[order()[0]].fps : 30);
}

void CaptureSession::seek(double time) {
    const glm::dvec2 shared = range();
    time_ = shared.x + frameSeconds() * std::round((std::clamp(time, shared.x, shared.y) - shared.x) / frameSeconds());
}

void CaptureSession::readPictures() {
    constexpr int kMaxWidth = 960;
    shownTime_ = time_;
    std::array<double, 2> times{time_, time_};
    for (size_t i = 0; report && i < report->captures.size(); ++i) times[i] += report->captures[i].offset;
    reading_.start([this, times, sides = order()](const Progress&, const Task::Post& post) {
        const Picture slow = readers_[sides[0]]->pictureAt(times[sides[0]]);
        const ivec2 size = glm::max(slow.size() * std::min(int{kMaxWidth}, slow.size().x) / slow.size().x, 1);
        std::array<Image, 3> read{slow.shown(size), readers_[sides[1]]->pictureAt(times[sides[1]]).shown(size)};
        read[2] = differenceImage(read[0], read[1]);
        post([this, read] {
            pictures = read;
            hasNewPictures_ = true;
        });
    });
}

bool CaptureSession::update(double seconds) {
    for (Task* task : {&checking_, &reading_})
        if (const std::string error = task->deliver(); !error.empty() && std::ranges::count(warnings, error) == 0)
            warnings.push_back(error);
    if (isPlaying) time_ = time_ + seconds > range().y ? range().x : time_ + seconds;
    if (!reading_.isRunning() && (!shownTime_ || std::abs(*shownTime_ - time_) > 0.9 * frameSeconds())) {
        const double played = time_;
        seek(time_);
        readPictures();
        if (isPlaying) time_ = played;
    }
    return std::exchange(hasNewPictures_, false);
}

}  // namespace lt::viewer
