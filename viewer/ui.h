#pragma once

#include "viewer/layout/dialogs.h"
#include "viewer/layout/timeline.h"
#include "viewer/layout/tour.h"
#include "viewer/overlays/overlays.h"
#include "viewer/panels/panels.h"

namespace lt::viewer {

/// All that the window keeps between frames. Only the code that lays out a frame and routes input takes it whole.
struct Ui {
    Workbench& bench;
    Viewport& viewport;
    Preferences& layout;

    Picture picture{viewport};
    Inspector inspector{bench};
    Selection selection{bench, picture};
    LookTuner looks{bench, viewport};
    LampTuner lamps{bench, viewport};
    Triage triage{bench, viewport};
    ShotReview shot;
    std::array<gl::Texture, 2> shotTextures;  ///< the engine's picture, and the reference
    Outliner outliner{viewport};
    RoomOutlines rooms;
    PlanView plan;
    Timeline timeline;
    Tour tour{bench, picture};
    std::string bookmarkName;  ///< being typed
    CellOverlay cells;
    Dialogs dialogs;
    std::optional<size_t> hoveredPair;  ///< of the sweep's list
    std::string lampGroupName;          ///< being typed
    std::string lampsFinding;           ///< the ID and place of the last finding that selected its lamp

    bool showsHelp = false;
    bool showsInvitation = false;
    bool quits = false;
    float flySpeed = 3;
    bool holdsChord = false;
};

/// Alone in the window, while the first level loads.
void drawProgress(const Workbench& bench);
/// Under a preview, in place of all that drawPanels() has.
void drawPreviewBar(Ui& ui);
/// The picture, with nothing over it.
void drawPreview(const Picture& picture);
/// The menu bar, the side panels, the timeline and the status bar. It gives the picture the space that is left.
void drawPanels(Ui& ui);
/// The instances' pictures, with all that is drawn over them.
void drawPictures(Ui& ui);

}  // namespace lt::viewer
