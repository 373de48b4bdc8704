#pragma once

#include "base/image.h"
#include "validation/footage/video_file.h"

namespace lt {

/// From full-range codes of 16 bits with Rec. 2020's primaries, to the light that a display shows, with Rec. 709's.
/// A light of 1 is HDR's reference white, 203 cd/m².
FloatImage lightOfHdr(const ImageOf<uint16_t>& codes, Transfer transfer);

}  // namespace lt
