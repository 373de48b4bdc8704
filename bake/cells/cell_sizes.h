#pragma once

#include "level/trace/tracer.h"

namespace lt {

/// By area. Finer cells follow the light more closely. A small level can afford them, and its rooms are where it shows.
/// A large one may still afford them in the rooms with lit ledges, where a usual cell is too coarse to tell the air
/// over a cove from that under it. Where an emissive surface lights the ledge, the cells also hold its direct light,
/// whose edge needs finer ones still.
std::vector<float> automaticCellSizes(std::span<const double> surfaceAreas,
                                      const std::vector<std::vector<vec3>>& sources, const Tracer& tracer);

/// The size at which an area has about `count` cells: a layer on each side of its surfaces, and some throughout.
float cellSizeForCount(int count, double surfaceArea, const std::vector<const Polyhedron*>& shapes);

}  // namespace lt
