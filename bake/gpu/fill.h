#pragma once

#include "base/gl/objects.h"

namespace lt {

/// As Buffer::fill() does, which NVIDIA's driver does at only about 20 GB a second. It may fill up to 15 more bytes,
/// and takes kOutputSlot.
void fillByShader(gl::Buffer& buffer, size_t bytes, GLuint word = 0);

}  // namespace lt
