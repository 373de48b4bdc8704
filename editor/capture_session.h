#pragma once

#include "editor/task.h"
#include "validation/captures/captures.h"
#include "validation/footage/frame_reader.h"

namespace lt::viewer {

/// Two captures in lockstep. They are checked, and their frames are read, in the background.
class CaptureSession {
public:
    /// Throws InputError or MachineError if one cannot be opened.
    CaptureSession(const CaptureRequest& request, const Settings& settings);

    /// Takes in what the background has done, and plays on. Says whether `pictures` have changed.
    bool update(double seconds);
    /// To the nearest frame of the slower capture, on the first one's clock.
    void seek(double time);
    double time() const { return time_; }
    /// The seconds that the two share.
    glm::dvec2 range() const;
    double frameSeconds() const;

    const Task& checking() const { return checking_; }
    bool isBusy() const { return checking_.isRunning() || reading_.isRunning(); }

    std::optional<SceneReport> report;  ///< once the check has ended; it has a failure if there is no verdict
    std::vector<std::string> warnings;
    std::array<Image, 3> pictures;  ///< the slower capture, the faster, and their difference
    bool isPlaying = false;

private:
    /// The slower capture's index and the faster one's.
    std::array<size_t, 2> order() const;
    void readPictures();

    std::array<std::unique_ptr<FrameReader>, 2> readers_;
    std::array<double, 2> seconds_{};
    double time_ = 0;
    std::optional<double> shownTime_;
    bool hasNewPictures_ = false;
    Task checking_, reading_;
};

}  // namespace lt::viewer
