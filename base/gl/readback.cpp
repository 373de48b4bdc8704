#include "base/gl/readback.h"

#include <algorithm>

#include "base/gl/context.h"

namespace lt::gl {

Readback::Readback(const char* label, size_t bytes) {
    constexpr GLbitfield kAccess = GL_MAP_READ_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
    const auto size = GLsizeiptr(std::max<size_t>(bytes, 256));  // OpenGL has no empty buffers
    GLuint name = 0;
    glCreateBuffers(1, &name);
    glNamedBufferStorage(name, size, nullptr, kAccess | GL_CLIENT_STORAGE_BIT);
    adopt(GL_BUFFER, name, label);
    mapped_ = glMapNamedBufferRange(name, 0, size, kAccess);
    checkErrors("making a buffer");
}

const void* Readback::copy(const Buffer& buffer, size_t bytes) {
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    glCopyNamedBufferSubData(buffer.id(), id(), 0, 0, GLsizeiptr(bytes));
    glFinish();
    checkErrors("reading a buffer");
    return mapped_;
}

}  // namespace lt::gl
