#pragma once

#include "bake/doors/term_tracer.h"

namespace lt {

/// Splits finished light by the doors that it has come through. It runs on all cores, whichever generator baked the
/// light, and takes no time in a level with no doors. Throws Cancelled if `progress` returns false.
DoorTerms bakeDoorTerms(const GeneratorInput& input, const DoorLight& light, const Progress& progress);

}  // namespace lt
