#pragma once

#include "viewer/picture.h"

namespace lt::viewer {

/// Shows the captions of the scene's camera that is playing, and runs their wipes.
class Tour {
public:
    Tour(Workbench& bench, Picture& picture) : bench_{bench}, picture_{picture} {}

    void update();
    void drawCaption() const;

    bool isPlaying() const { return isPlaying_; }
    bool isWiping() const { return isWiping_; }

private:
    /// The user's own wipe, or a second frame rate, has the first call on the picture.
    void wipe(const std::shared_ptr<const Bake>& plain);

    Workbench& bench_;
    Picture& picture_;
    std::optional<Caption> caption_;
    float time_ = 0;
    bool isPlaying_ = false;
    bool isWiping_ = false;
};

}  // namespace lt::viewer
