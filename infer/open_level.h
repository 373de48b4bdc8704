#pragma once

#include "infer/infer.h"
#include "scene/load.h"

namespace lt {

struct OpenedLevel {
    Level level;
    std::optional<Inference> inference;
};

/// Resolves a scene with a side file's tags. If that leaves it with no areas and `infers`, they are inferred, and
/// added to `side`.
OpenedLevel openLevel(const SceneFile& file, SideFile& side, bool infers, const Progress& progress = {});

/// One line for the user.
std::string describe(const Inference& inference);

}  // namespace lt
