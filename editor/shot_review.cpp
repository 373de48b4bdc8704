#include "editor/shot_review.h"

namespace lt::viewer {

bool ShotReview::update(const std::shared_ptr<const CheckedShots>& shots, const std::optional<Finding>& fault,
                        std::string& message) {
    constexpr int kMaxSide = 960;
    const std::vector<vec3> trail = shots && fault && isOfShots(fault->kind) ? fault->trail : std::vector<vec3>{};
    if (shots_ != shots || trail_ != trail) {
        shots_ = shots;
        trail_ = trail;
        pictures.reset();
        drawing_.cancel();
        if (!fault || trail.empty()) return true;
        name = shots->check.shotOf(*fault).name;
        camera = shots->check.shotOf(*fault).cameraIn(shots->ready->scene());
        drawing_.start([this, shots, finding = *fault](const Progress&, const Task::Post& post) {
            post([this, drawn = shots->check.picturesOf(finding, kMaxSide)] { pictures = drawn; });
        });
        return true;
    }
    const bool hadPictures = pictures.has_value();
    if (const std::string error = drawing_.deliver(); !error.empty()) message = error;
    return hadPictures != pictures.has_value();
}

}  // namespace lt::viewer
