#pragma once

#include "pipeline/level_cache.h"
#include "validation/report/report.h"

namespace lt {

/// Gives the report the pictures of its leaks, if the cache has them for its findings and viewpoints. Says whether it
/// did.
bool findPictures(const LevelCache& cache, const Level& level, SceneReport& report);
void keepPictures(const LevelCache& cache, const Level& level, const SceneReport& report);

}  // namespace lt
