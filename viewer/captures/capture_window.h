#pragma once

#include "validation/captures/captures.h"

namespace lt::viewer {

/// Opens a window on two captures in lockstep, and returns when it is closed. Throws InputError or MachineError.
void showCaptures(const CaptureRequest& request, const Settings& settings, std::optional<ivec2> size);

}  // namespace lt::viewer
