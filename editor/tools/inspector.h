#pragma once

#include "bake/explanation.h"
#include "bake/sweep/list_reading.h"
#include "editor/tools/visibility.h"
#include "editor/workbench.h"
#include "render/camera.h"

namespace lt::viewer {

/// A point of a surface.
struct Pick {
    vec3 point;
    vec3 normal;
    int instance;
};

/// What a ray from the camera shows: clear surfaces and backs are looked through, as is all that is cut away.
/// With a pose, it meets moving things too.
std::optional<Pick> pickSurface(const Level& level, const Tracer& tracer, Camera::Ray ray, const Cutaway& cutaway,
                                const Pose* pose = nullptr, float reach = kInfinity);

/// Explains the light at a chosen point, and reads the sweep's list through it. Both follow the level as it changes.
class Inspector {
public:
    explicit Inspector(Workbench& bench) : bench_{bench} {}

    void choose(const std::optional<Pick>& pick);
    /// The list is read only while it is wanted.
    void update(bool wantsList);

    bool isBusy() const { return tracing_.isRunning() || reading_.isRunning(); }
    bool hasReferences() const { return explanation && explanation->portalReference.paths > 0; }

    std::optional<Explanation> explanation;
    std::vector<float> doors;        ///< how open each is
    std::vector<float> lampFactors;  ///< by lamp group
    vec3 direction{1, 0, 0};         ///< of the list's line
    std::optional<ListReading> list;

private:
    void explain(const Pick& pick);
    /// An edit may have taken instances away, and so have renumbered the one that was picked.
    void followLevel();

    Workbench& bench_;
    std::optional<Pick> pick_;
    LitLevel explained_;
    std::pair<BakeSettings, RenderSettings> explainedWith_;
    std::vector<float> explainedDoors_, explainedFactors_;
    std::optional<vec3> listed_;
    Task tracing_, reading_;
};

}  // namespace lt::viewer
