#pragma once

#include <string_view>

#include "geometry/geometry.h"

/// Lets a script find widgets by name. While the variable LIGHTTIGHT_WIDGETS names a file, each frame writes to it as
/// JSON the frame's number and where in the window each widget is that can be clicked.
namespace lt::viewer {

/// A name that is taken gets a number, as in "portal arch #2".
void noteWidget(std::string_view name, vec2 min, vec2 max);
/// ImGui's last item, if it is in view; only the first `width` of it, if that is given.
void noteWidget(std::string_view name, float width = 0);

/// Ends the frame's map.
void writeWidgetMap();

}  // namespace lt::viewer
