#pragma once

#include "level/trace/tracer.h"
#include "pipeline/level_cache.h"
#include "pipeline/resolve_level.h"

namespace lt {

/// A level with its tracer.
struct OpenedLevel {
    explicit OpenedLevel(Level resolved) : level{std::make_unique<const Level>(std::move(resolved))}, tracer{*level} {}

    std::unique_ptr<const Level> level;  ///< it stays where it is when this moves, as the tracer needs
    Tracer tracer;
    std::optional<Inference> inference;  ///< if the scene had no areas, or anything was added to them
    LevelCache cache;                    ///< where its bakes are kept
};

/// What opening a scene with these settings infers.
inline InferScope scopeFor(const SceneSettings& settings) {
    return settings.infer ? InferScope::NewRooms : InferScope::Nothing;
}

/// Resolves a scene with a side file's tags, and infers what they leave out.
OpenedLevel openLevel(const SceneFile& file, const SideFile& side, InferScope scope, const Progress& progress = {},
                      const Cache& cache = {});
/// The same for a scene that has the side file's tags already. It shares the `geometry` if that fits.
OpenedLevel openLevel(const Scene& tagged, const SideFile& side, InferScope scope, const Progress& progress = {},
                      LevelCache cache = {}, std::shared_ptr<const Geometry> geometry = {});

/// One line for the user.
std::string describe(const Inference& inference);

}  // namespace lt
