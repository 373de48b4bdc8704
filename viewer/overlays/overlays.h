#pragma once

#include "viewer/overlays/debug_draw.h"
#include "viewer/panels/widgets.h"
#include "viewer/preferences.h"
#include "viewer/selection.h"

namespace lt::viewer {

struct CellOverlay {
    enum class Kind { None, Area, Slice };
    Kind kind = Kind::None;
    std::string area;  ///< empty for the camera's
    float sliceHeight = 0;
};

/// Areas, portals, scene boxes and the graph. A click on a label selects its volume.
void drawVolumes(Selection& selection, Preferences& layout, DebugDraw& draw);
/// The selected volume's box, whose arrows move it and whose faces resize it.
void drawHandles(Selection& selection, Picture& picture, DebugDraw& draw);
void drawCells(const CellOverlay& overlay, const Workbench& bench, const Picture& picture, DebugDraw& draw);
void drawExplanation(const Explanation& explanation, const Workbench& bench, const Picture& picture, DebugDraw& draw);
void drawList(const ListReading& list, std::optional<size_t> hoveredPair, DebugDraw& draw);

inline ImU32 pairColor(const ListReading::Pair& pair) {
    return pair.isAccepted()                               ? kAcceptedColor
           : pair.verdict == ListReading::Verdict::NoRoute ? kRefusedColor
                                                           : kQuietColor;
}

}  // namespace lt::viewer
