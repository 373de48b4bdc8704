#pragma once

#include "editor/live_level.h"
#include "validation/shots/shot_check.h"

namespace lt::viewer {

/// The check of another engine's pictures, with the level that it borrows.
struct CheckedShots {
    CheckedShots(std::shared_ptr<const ReadyLevel> level, const std::filesystem::path& folder, const Settings& settings,
                 const std::vector<Finding>& leaks, const Progress& progress)
        : ready{std::move(level)},
          check{
              ready->level(), ready->tracer(), folder, settings, [&]() -> const std::vector<Finding>& { return leaks; },
              progress} {}

    std::shared_ptr<const ReadyLevel> ready;
    ShotCheck check;
};

/// The engine's picture and the reference's for the selected finding. They are drawn in the background.
class ShotReview {
public:
    /// Follows the selection, which may be none or of another check. Says whether `pictures` have changed.
    bool update(const std::shared_ptr<const CheckedShots>& shots, const std::optional<Finding>& fault,
                std::string& message);
    bool isBusy() const { return drawing_.isRunning(); }

    std::string name;  ///< of the shot
    Camera camera;
    std::optional<ShotPictures> pictures;

private:
    std::shared_ptr<const CheckedShots> shots_;
    std::vector<vec3> trail_;  ///< which tells the place that is on show
    Task drawing_;
};

}  // namespace lt::viewer
