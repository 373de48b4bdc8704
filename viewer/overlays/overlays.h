#pragma once

#include "editor/lamp_tuner.h"
#include "editor/tools/room_outlines.h"
#include "viewer/overlays/debug_draw.h"
#include "viewer/preferences.h"
#include "viewer/selection.h"
#include "viewer/widgets/widgets.h"

namespace lt::viewer {

struct CellOverlay {
    enum class Kind { None, Area, Slice };
    Kind kind = Kind::None;
    std::string area;  ///< empty for the camera's
    float sliceHeight = 0;
};

/// Areas, portals, scene boxes and the graph. A click on a label selects its volume.
void drawVolumes(Selection& selection, Preferences& layout, RoomOutlines& outlines, DebugDraw& draw);
/// Those of the tool in use: the selected volume's box, its corners, or the plane that is to split it.
void drawHandles(Selection& selection, Picture& picture, DebugDraw& draw);
/// A dot for each lamp in sight, which selects it, and the selected one's handles.
void drawLamps(LampTuner& lamps, Preferences& layout, Picture& picture, DebugDraw& draw);
/// Flies to where the selected lamp is in view.
void frameLamp(const LampTuner& lamps, const Picture& picture);
void drawCells(const CellOverlay& overlay, const Workbench& bench, const Picture& picture, DebugDraw& draw);
void drawExplanation(const Explanation& explanation, const Workbench& bench, const Picture& picture, DebugDraw& draw);
void drawList(const ListReading& list, std::optional<size_t> hoveredPair, DebugDraw& draw);

inline ImU32 pairColor(const ListReading::Pair& pair) {
    return pair.isAccepted()                               ? kAcceptedColor
           : pair.verdict == ListReading::Verdict::NoRoute ? kRefusedColor
                                                           : kQuietColor;
}

}  // namespace lt::viewer
