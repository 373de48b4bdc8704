#pragma once

#include "editor/viewport.h"

namespace lt::viewer {

/// Shows a change to a scene box's look at once, and makes it an edit when the widget is let go.
class LookTuner {
public:
    LookTuner(Workbench& bench, Viewport& viewport) : bench_{bench}, viewport_{viewport} {}

    /// With the changes that the level has yet to catch up with.
    Look lookOf(const VolumeRef& box) const;
    void change(const VolumeRef& box, const Look& look);
    void update(bool settled);

    /// The box that the camera is in, or the one whose move is playing.
    std::optional<VolumeRef> boxInView() const;
    void playSwing(const VolumeRef& box) { play(box, false); }
    void playWalk(const VolumeRef& box) { play(box, true); }

    void copy(const VolumeRef& box) const;
    void paste(const VolumeRef& box);

private:
    struct Preview {
        VolumeRef box;
        Look look;
        Look committed;  ///< what the edits so far will make it
    };

    void commit();
    void play(const VolumeRef& box, bool walks);

    Workbench& bench_;
    Viewport& viewport_;
    std::optional<Preview> preview_;
    std::optional<VolumeRef> playing_;
};

}  // namespace lt::viewer
