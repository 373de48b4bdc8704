#pragma once

#include "bake/doors/term_plan.h"

namespace lt {

/// Splits the finished light in the proportions of the `baked` term cells, which have had fewer lines. Those are words
/// of the same kind as the light's.
DoorTerms splitByDoors(const DoorLight& light, const TermPlan& plan, const std::vector<uint>& baked);

}  // namespace lt
