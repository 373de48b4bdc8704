#pragma once

#include "editor/tools/inspector.h"
#include "editor/viewport.h"
#include "scene/tags/side_lamps.h"

namespace lt::viewer {

/// The selected lamp, and the lamp groups. A change shows at once, and becomes an edit when the widget is let go.
class LampTuner {
public:
    LampTuner(Workbench& bench, Viewport& viewport) : bench_{bench}, viewport_{viewport} {}

    /// A lamp's name; empty for none.
    const std::string& selected() const { return selected_; }
    void select(const std::string& name);
    /// The lamp that a finding is about, if any.
    std::optional<std::string> lampOf(const Finding& finding) const;

    /// Of the selected lamp, with the changes that the level has yet to catch up with.
    std::optional<LampValues> values() const;
    void change(const LampValues& values);
    /// Both take a point of the picture as it is now posed, relative to the level's origin.
    void moveTo(vec3 point);
    void aimAt(vec3 point);

    /// In front of the surface, or with none, of the camera. It is selected once it is there.
    void add(Lamp::Kind kind, const std::optional<Pick>& surface);
    void duplicate();
    void remove();

    float factorOf(const std::string& group) const;
    void dim(const std::string& group, float factor);

    /// A lamp where the picture shows it.
    struct Shown {
        std::string name;
        LampValues values;
        vec3 position, direction;
    };
    /// In the order of the shown scene's lamps.
    std::vector<Shown> shown() const;
    std::optional<Shown> shownSelected() const;

    void update(bool settled);

private:
    struct Draft {
        LampValues values;
        LampValues committed;  ///< what the edits so far will make it
    };

    const Scene& scene() const { return ready_->scene(); }
    /// By the animations.
    dmat4 posedFromRest(const Lamp& lamp) const;
    Shown show(const Lamp& lamp) const;
    void addNew(const std::string& stem, const LampValues& values);
    void commit();
    void preview();

    Workbench& bench_;
    Viewport& viewport_;
    std::shared_ptr<const ReadyLevel> ready_ = viewport_.instance().ready;  ///< the one in the picture
    Pose rest_ = restPose(scene());
    std::string selected_;
    std::optional<Draft> draft_;
    std::optional<Shown> previewed_;
    LampFactors factors_, committedFactors_;
};

}  // namespace lt::viewer
