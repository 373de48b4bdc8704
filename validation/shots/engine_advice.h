#pragma once

#include "validation/shots/causes.h"
#include "validation/shots/shot_list.h"

namespace lt {

/// The names that shots.json may give its `engine`.
std::vector<std::string> knownEngines();

/// Sentences on the cause, on whether the level or the baker is at fault, and on the cure in that engine's own words.
std::string adviceOn(const LeakCause& cause, const Level& level, const ShotList& list);

}  // namespace lt
