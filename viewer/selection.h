#pragma once

#include "viewer/picture.h"

namespace lt::viewer {

/// The selected volume as its widgets and handles show it. It runs ahead of the level while an edit is on its way.
struct Draft {
    std::string name;
    Placement placement;
    bool open = true;
    float cellSize = 0;  ///< 0 is bake.cellSize
    float priority = 0;
    Look look;
};

/// The volume that is being edited.
struct Selection {
    Workbench& bench;
    const Picture& picture;
    std::optional<VolumeRef> selected;
    std::optional<Draft> draft;
    std::shared_ptr<const ReadyLevel> draftedFrom;
    std::string filter;  ///< of the list of volumes
};

void select(Selection& selection, const std::optional<VolumeRef>& volume);
/// The volume of a kind whose middle is nearest to the point.
void selectNear(Selection& selection, VolumeKind kind, vec3 point);
/// Brings the draft up to the level once that has caught up, and shows a scene box's draft in the picture.
void followSelection(Selection& selection, bool settled);

/// At the surface in the middle of the picture, and as large as the room there.
void addVolume(Selection& selection, VolumeKind kind);
void deleteSelected(Selection& selection);
/// Makes the draft's placement an edit.
void placeSelected(Selection& selection);
void setSelectedKeys(Selection& selection, const std::string& label, const Json& keys);
void renameSelected(Selection& selection);
void frameSelected(Selection& selection);

}  // namespace lt::viewer
