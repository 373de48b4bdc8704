#pragma once

#include "viewer/layout/dialogs.h"
#include "viewer/look_tuner.h"
#include "viewer/outliner.h"
#include "viewer/overlays/overlays.h"
#include "viewer/preferences.h"
#include "viewer/selection.h"
#include "viewer/triage.h"
#include "viewer/widgets/widgets.h"

namespace lt::viewer {

/// The floor plan, and the part of it that is on show.
struct PlanView {
    std::shared_ptr<const ReadyLevel> ready;
    std::vector<Storey> storeys;
    size_t storey = 0;
    std::optional<size_t> camerasStorey;  ///< the plan follows the camera when this changes
    float zoom = 1;
    vec2 pan{0};  ///< in metres
};

void drawLightPanel(Workbench& bench, const Picture& picture);
void drawLampsPanel(LampTuner& lamps, const Picture& picture, std::string& groupName);
void drawViewPanel(const Picture& picture, Preferences& layout, CellOverlay& overlay);
void drawInspectPanel(const Inspector& inspector, const Level& level, const ValidateSettings& settings);
void drawListsPanel(Inspector& inspector, const Picture& picture, std::optional<size_t>& hoveredPair);
void drawEditPanel(Selection& selection, LookTuner& looks);
void drawLeaksPanel(Workbench& bench, const Picture& picture, Triage& triage, Selection& selection, Dialogs& dialogs,
                    bool& showsMarks);
void drawMotionPanel(Workbench& bench, Viewport& viewport);
void drawSettingsPanel(Settings& settings);
void drawLookPanel(Workbench& bench, const Picture& picture, LookTuner& looks);
void drawOutlinerPanel(Outliner& outliner, LampTuner& lamps, const Picture& picture);
void drawPlanPanel(PlanView& plan, Triage& triage, Selection& selection);
void drawCamerasPanel(LiveLevel& live, Viewport& viewport, std::string& newName);

/// The sliders and the colour of a scene box's look, which two panels have.
void drawLookValues(LookTuner& looks, const VolumeRef& box);
/// A lamp's line in a list, which two panels have.
void drawLampRow(LampTuner& lamps, const Lamp& lamp, const Picture& picture);
/// The part of the Light panel that opens doors.
void drawDoorSliders(const Picture& picture);
/// The part of the Leaks panel that lets findings stay.
void drawAccepting(LiveLevel& live, Triage& triage, const std::vector<Finding>& findings);

}  // namespace lt::viewer
