#pragma once

#include "bake/generator.h"

namespace lt {

/// It has light_surfaces.comp follow the lamps' photons.
constexpr const char* kPhotonsDefine = "#define PHOTONS\n";

class EmitterTree;

/// lightSurfaces() on this thread's OpenGL context. No generator may be using the memory. Throws MachineError.
CellColors lightSurfacesOnGpu(const GeneratorInput& input, std::span<const PlacedLamp> lamps,
                              const std::vector<bool>& areas, BakeMemory& memory, const Progress& progress);

/// makeEmitterGenerator() likewise.
std::unique_ptr<Generator> makeGpuEmitterGenerator(const GeneratorInput& input, const EmitterTree& emitters,
                                                   BakeMemory& memory);

}  // namespace lt
