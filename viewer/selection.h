#pragma once

#include "viewer/picture.h"

namespace lt::viewer {

/// The selected volume as its widgets and handles show it. It runs ahead of the level while an edit is on its way.
struct Draft {
    std::string name;
    Placement placement;
    std::vector<FootprintCorner> corners;
    bool open = true;
    bool door = false;
    float cellSize = 0;  ///< 0 is bake.cellSize
    float priority = 0;
};

enum class EditTool { Box, Corners, Split };

/// The plane along which the selected room is to be split, in the frame of its placement.
struct SplitPlane {
    int axis = 0;
    float offset = 0;  ///< metres from the centre
    float turn = 0;    ///< degrees about the vertical

    vec4 planeIn(const Placement& placement) const;
};

/// The volumes that are being edited. An area's volume stands for the whole room.
struct Selection {
    Workbench& bench;
    const Picture& picture;
    std::optional<VolumeRef> selected;
    std::vector<VolumeRef> others;  ///< those that were selected before it, with Ctrl held
    std::optional<Draft> draft;
    std::shared_ptr<const ReadyLevel> draftedFrom;
    EditTool tool = EditTool::Box;
    SplitPlane split;
    std::string filter;  ///< of the list of volumes

    /// In the order in which they were selected.
    std::vector<VolumeRef> all(std::optional<VolumeKind> kind = {}) const;
    /// Whether that volume, or another of its room, is among them.
    bool holds(const Level& level, const VolumeRef& volume) const;
};

/// If it `adds`, the others stay selected, and one that was selected is no longer.
void select(Selection& selection, const std::optional<VolumeRef>& volume, bool adds = false);
/// By its largest volume; the exterior is nothing.
void selectRoom(Selection& selection, AreaId area, bool adds);
/// Brings the draft up to the level once that has caught up.
void followSelection(Selection& selection, bool settled);

/// At the surface in the middle of the picture, and as large as the room there.
void addVolume(Selection& selection, VolumeKind kind);
void deleteSelected(Selection& selection);
/// Makes the draft's placement an edit.
void placeSelected(Selection& selection);
void moveSelectedCorner(Selection& selection, const FootprintCorner& corner, vec3 to);
/// On all selected volumes of the last one's kind.
void setSelectedKeys(Selection& selection, const std::string& label, const Json& keys);
void renameSelected(Selection& selection);
void mergeSelected(Selection& selection);
void splitSelected(Selection& selection);
/// The selected rooms; with none, all that were inferred and have been neither changed nor renamed.
void inferAgain(Selection& selection);

void frameSelected(Selection& selection);
/// Flies to where a person would stand to see the volume.
void goTo(Workbench& bench, Viewport& viewport, const VolumeRef& volume);

}  // namespace lt::viewer
