#pragma once

#include "infer/infer.h"
#include "scene/load.h"

namespace lt {

struct OpenedLevel {
    Tracer tracer;
    std::optional<Inference> inference;  ///< if the scene had no areas, or anything was added to them
};

/// What opening a scene with these settings infers.
inline InferScope scopeFor(const SceneSettings& settings) {
    return settings.infer ? InferScope::NewRooms : InferScope::Nothing;
}

/// Resolves a scene with a side file's tags, and infers what they leave out. The new volumes are added to `side`.
OpenedLevel openLevel(const SceneFile& file, SideFile& side, InferScope scope, const Progress& progress = {});

/// One line for the user.
std::string describe(const Inference& inference);

}  // namespace lt
