#pragma once

#include "viewer/ui.h"

namespace lt::viewer {

void select(Ui& ui, const std::optional<VolumeRef>& volume);
/// The volume of a kind whose middle is nearest to the point.
void selectNear(Ui& ui, VolumeKind kind, vec3 point);
/// Brings the draft up to the level once that has caught up, and shows a scene box's draft in the picture.
void followSelection(Ui& ui, bool settled);

/// At the surface in the middle of the picture, and as large as the room there.
void addVolume(Ui& ui, VolumeKind kind);
void deleteSelected(Ui& ui);
/// Makes the draft's placement an edit.
void placeSelected(Ui& ui);
void setSelectedKeys(Ui& ui, const std::string& label, const Json& keys);
void renameSelected(Ui& ui);
/// Flies to the selected volume or finding, or to the inspected point, whichever the tab is about; else to the level.
void frameSelection(Ui& ui);

}  // namespace lt::viewer
