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

Failure failureOf(const std::exception& error) {
    using enum Failure::Cause;
    const std::string what = error.what();
    if (dynamic_cast<const InputError*>(&error) || dynamic_cast<const std::filesystem::filesystem_error*>(&error))
        return {Input, what};
    if (dynamic_cast<const std::bad_alloc*>(&error))
        return {Machine, "out of memory; close other programs, or use a machine with more"};
    // TBB has no type of its own for a thread that cannot start.
    if (dynamic_cast<const MachineError*>(&error) || dynamic_cast<const std::system_error*>(&error) ||
        what.starts_with("pthread_"))
        return {Machine, what};
    return {Own, "this is a fault in Lighttight, and not in your files: " + what};
}

}  // namespace lt
