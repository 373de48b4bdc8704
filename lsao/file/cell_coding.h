#pragma once

#include <span>
#include <string>
#include <vector>

#include "lsao/color_layer.h"

namespace lt {

/// A colour as a file holds it: its brightest channel in sixteenths of a stop, and the others in twelfths under that. A
/// weak channel needs as many, as it is all that a surface of that colour shows. A bake rounds its colours so, and then
/// loses nothing by being stored.
uint roundForFile(uint color);
/// Its own colours, and those of its terms.
void roundForFile(ColorLayer& layer);

/// Cells as lists of small numbers, which compress well. Each list has one value of one face for all the cells.
using CellPlanes = std::vector<std::string>;

/// `masks` are those of the bricks that the cells fill, in order. A cell has kAmbientCellBytes or kColorCellBytes.
CellPlanes encodeCells(std::span<const uint64_t> masks, std::span<const std::byte> cells, size_t cellBytes);

size_t planeCountFor(size_t cellBytes);

/// Says whether the planes hold just that many cells.
bool decodeCells(std::span<const uint64_t> masks, std::span<const std::string_view> planes, std::span<std::byte> cells,
                 size_t cellBytes);

}  // namespace lt
