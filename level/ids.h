#pragma once

#include <cstdint>

namespace lt {

// Indices into a level's lists. Each reads as a number, but passing one kind for another fails to compile.
enum InstanceId : uint32_t {};
enum SurfaceId : uint32_t {};
enum FacetId : uint32_t {};

}  // namespace lt
