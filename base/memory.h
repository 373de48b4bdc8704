#pragma once

namespace lt {

enum class MemoryUse { Triangles, Textures, Cells };
/// In place of std::bad_alloc, a MachineError whose advice fits what the memory was wanted for.
[[noreturn]] void throwOutOfMemory(MemoryUse use);

}  // namespace lt
