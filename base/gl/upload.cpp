#include "base/gl/upload.h"

#include <utility>

#include "base/gl/context.h"
#include "base/parallel.h"

namespace lt::gl {
namespace {

constexpr size_t kHalf = size_t{8} << 20;
constexpr size_t kBytesACore = size_t{1} << 20;

/// All cores fill one half of it while the GPU reads the other.
struct Staging {
    GLuint buffer = 0;
    char* mapped = nullptr;
    std::array<GLsync, 2> copied{};
    size_t turn = 0;
};

thread_local Staging threadsStaging;

Staging makeStaging() {
    constexpr GLbitfield kAccess = GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
    Staging staging;
    glCreateBuffers(1, &staging.buffer);
    glNamedBufferStorage(staging.buffer, 2 * kHalf, nullptr, kAccess | GL_CLIENT_STORAGE_BIT);
    staging.mapped = static_cast<char*>(glMapNamedBufferRange(staging.buffer, 0, 2 * kHalf, kAccess));
    checkErrors("making a buffer");
    return staging;
}

}  // namespace

void upload(std::span<const char> data, GLuint buffer, size_t offset) {
    Staging& staging = threadsStaging;
    if (!staging.mapped) staging = makeStaging();
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    for (size_t done = 0; done < data.size(); done += kHalf, staging.turn ^= 1) {
        const size_t part = std::min(data.size() - done, kHalf);
        GLsync& copied = staging.copied[staging.turn];
        if (copied) glClientWaitSync(copied, GL_SYNC_FLUSH_COMMANDS_BIT, ~GLuint64{0});
        const size_t half = staging.turn * kHalf;
        parallelFor((part + kBytesACore - 1) / kBytesACore, [&](size_t block) {
            const size_t start = block * kBytesACore;
            std::copy_n(&data[done + start], std::min(kBytesACore, part - start), staging.mapped + half + start);
        });
        glCopyNamedBufferSubData(staging.buffer, buffer, GLintptr(half), GLintptr(offset + done), GLsizeiptr(part));
        glDeleteSync(std::exchange(copied, glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0)));
        glFlush();
    }
}

void forgetUploads() {
    threadsStaging = {};
}

}  // namespace lt::gl
