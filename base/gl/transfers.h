#pragma once

#include <glad/gl.h>

#include <span>

namespace lt::gl {

/// Writes to a buffer through host memory that the GPU copies from directly. For much data that is several times faster
/// than glNamedBufferSubData().
void upload(std::span<const char> data, GLuint buffer, size_t offset);
/// Reads a buffer in the same way.
void download(GLuint buffer, std::span<char> data);

/// That memory goes with the thread's context.
void forgetTransfers();

}  // namespace lt::gl
