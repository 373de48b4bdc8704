#include "base/memory.h"

#include "base/error.h"

namespace lt {

void throwOutOfMemory(MemoryUse use) {
    if (use == MemoryUse::Textures) throw MachineError{"out of memory for the textures; lower scene.textureMemory"};
    if (use == MemoryUse::Cells)
        throw MachineError{"out of memory for the bake; raise bake.cellSize, or lower bake.memoryBudget"};
    throw MachineError{
        "out of memory for the level's triangles; leave out small props with scene.ignore, export a lower level of "
        "detail, or split the level"};
}

}  // namespace lt
