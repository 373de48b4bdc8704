#pragma once

#include "level/trace/tracer.h"

namespace lt::infer {

/// By instance, whether it is a prop: something small that stands in a room and is no part of its walls, such as a
/// crate, a stack of crates, a post or a flight of stairs. The air round a prop is narrow, but that makes no doorway.
std::vector<uint8_t> findProps(const Level& level, const Tracer& tracer);

}  // namespace lt::infer
