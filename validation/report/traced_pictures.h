#pragma once

#include "validation/changes/changes.h"
#include "validation/report/report.h"
#include "validation/shots/shot_check.h"

// Pictures that are traced on the CPU: those that a baseline keeps, and those of gaps too fine for a shadow map.
namespace lt {

/// Gives each room the picture that later runs show as "before".
void addPanoramas(LevelRecord& record, const RoomLight& light, const Progress& progress);

/// Sets `before` and `after`, if the record has a panorama near the finding.
void traceChange(const LevelComparison& comparison, const Finding& finding, LeakPictures& pictures);

/// The room in a dim light, with what the sky and the sun add through its gaps.
Image traceDaylight(const Level& level, const Tracer& tracer, const DaylightView& view);

/// Gives the first findings of the check their pictures.
void addShotPictures(const ShotCheck& check, const Level& level, SceneReport& report, const Progress& progress);

}  // namespace lt
