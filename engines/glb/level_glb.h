#pragma once

#include "level/trace/tracer.h"
#include "scene/load.h"

namespace lt {

/// The meshes whose names tell Godot to collide with them, or the like, and not to draw them.
enum class Colliders { LeftOut, Kept };

/// The level as a .glb for an engine: with no volumes and no compression, and with each static mesh in one place, which
/// its node's extras hold. docs/library.md describes it. Throws InputError.
std::string encodeLevelGlb(const SceneFile& file, const Level& level, const Tracer& tracer,
                           Colliders colliders = Colliders::LeftOut, const Progress& progress = {});

}  // namespace lt
