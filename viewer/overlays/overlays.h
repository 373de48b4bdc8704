#pragma once

#include "viewer/overlays/pen.h"
#include "viewer/panels/widgets.h"

namespace lt::viewer {

/// The lanes' pictures, with all that is drawn over them.
void drawPictures(Ui& ui);

/// Areas, portals, scene boxes and the graph. A click on a label selects its volume.
void drawVolumes(Ui& ui, Pen& pen);
/// The selected volume's box, whose arrows move it and whose faces resize it.
void drawHandles(Ui& ui, Pen& pen);
void drawCells(Ui& ui, Pen& pen);
void drawExplanation(Ui& ui, Pen& pen, const Explanation& explanation);
void drawList(Ui& ui, Pen& pen, const ListReading& list);

inline ImU32 pairColor(const ListReading::Pair& pair) {
    return pair.isAccepted()                               ? kAcceptedColor
           : pair.verdict == ListReading::Verdict::NoRoute ? kRefusedColor
                                                           : kQuietColor;
}

}  // namespace lt::viewer
