#pragma once

#include "base/gl/objects.h"

namespace lt::gl {

/// Host memory that the GPU copies into directly. For a large result it is many times faster than Buffer::read().
class Readback : public Object {
public:
    Readback(const char* label, size_t bytes);

    /// Waits for the shaders that write the buffer. The items last until the next call.
    template <class T>
    std::span<const T> read(const Buffer& buffer, size_t count) {
        return {static_cast<const T*>(copy(buffer, count * sizeof(T))), count};
    }

private:
    const void* copy(const Buffer& buffer, size_t bytes);

    const void* mapped_ = nullptr;
};

}  // namespace lt::gl
