#pragma once

#include <cstdint>
#include <span>
#include <string_view>

// What KHR_meshopt_compression adds to EXT_meshopt_compression, and Debian's meshoptimizer lacks. It follows appendices
// A and B of the extension's specification.
namespace lt {

/// Decodes version 1 of the attribute stream. `stride` is a multiple of 4 up to 256, and divides the size of
/// `elements`. Says whether the stream is valid.
bool decodeMeshoptAttributes(std::string_view stream, size_t stride, std::span<uint8_t> elements);

/// Turns YCoCg and alpha into RGBA. `stride` is 4 or 8.
void undoMeshoptColorFilter(std::span<uint8_t> elements, size_t stride);

}  // namespace lt
