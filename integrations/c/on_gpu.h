#pragma once

#include <lighttight.h>
#include <stdbool.h>

/* Makes an OpenGL context, uploads the bake, and compiles a shader that includes lsao.glsl. */
bool startGpu(const LighttightBake* bake);
/* Writes the baked light under a black sky and a white sun, and then the ambient. */
void readOnGpu(const LighttightBake* bake, LighttightPlace place, const double position[3], const float normal[3],
               float result[4]);
