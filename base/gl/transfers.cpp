#include "base/gl/transfers.h"

#include <optional>
#include <utility>

#include "base/gl/context.h"
#include "base/parallel.h"

namespace lt::gl {
namespace {

constexpr size_t kHalf = size_t{8} << 20;
constexpr size_t kBytesACore = size_t{512} << 10;

/// All cores work on one half of it while the GPU works on the other.
class Staging {
public:
    /// `access` is GL_MAP_READ_BIT or GL_MAP_WRITE_BIT.
    explicit Staging(GLbitfield access) {
        access |= GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
        glCreateBuffers(1, &buffer);
        glNamedBufferStorage(buffer, 2 * kHalf, nullptr, access | GL_CLIENT_STORAGE_BIT);
        mapped_ = static_cast<char*>(glMapNamedBufferRange(buffer, 0, 2 * kHalf, access));
        checkErrors("making a buffer");
    }

    /// The half is the GPU's until it has done all that it has been told.
    void handOver(size_t half) {
        glDeleteSync(std::exchange(fences_[half], glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0)));
        glFlush();
    }
    char* waitFor(size_t half) {
        if (fences_[half]) glClientWaitSync(fences_[half], GL_SYNC_FLUSH_COMMANDS_BIT, ~GLuint64{0});
        return mapped_ + half * kHalf;
    }

    GLuint buffer = 0;

private:
    char* mapped_ = nullptr;
    std::array<GLsync, 2> fences_{};
};

thread_local std::optional<Staging> uploads, downloads;

void copyOnAllCores(const char* from, size_t bytes, char* to) {
    parallelFor((bytes + kBytesACore - 1) / kBytesACore, [&](size_t block) {
        const size_t start = block * kBytesACore;
        std::copy_n(from + start, std::min(kBytesACore, bytes - start), to + start);
    });
}

}  // namespace

void upload(std::span<const char> data, GLuint buffer, size_t offset) {
    Staging& staging = uploads ? *uploads : uploads.emplace(GL_MAP_WRITE_BIT);
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    for (size_t done = 0, half = 0; done < data.size(); done += kHalf, half ^= 1) {
        const size_t part = std::min(data.size() - done, kHalf);
        copyOnAllCores(&data[done], part, staging.waitFor(half));
        glCopyNamedBufferSubData(staging.buffer, buffer, GLintptr(half * kHalf), GLintptr(offset + done),
                                 GLsizeiptr(part));
        staging.handOver(half);
    }
}

void download(GLuint buffer, std::span<char> data) {
    Staging& staging = downloads ? *downloads : downloads.emplace(GL_MAP_READ_BIT);
    const auto request = [&](size_t start, size_t half) {
        if (start >= data.size()) return;
        glCopyNamedBufferSubData(buffer, staging.buffer, GLintptr(start), GLintptr(half * kHalf),
                                 GLsizeiptr(std::min(data.size() - start, kHalf)));
        staging.handOver(half);
    };
    request(0, 0);
    for (size_t done = 0, half = 0; done < data.size(); done += kHalf, half ^= 1) {
        request(done + kHalf, half ^ 1);
        copyOnAllCores(staging.waitFor(half), std::min(data.size() - done, kHalf), &data[done]);
    }
}

void forgetTransfers() {
    uploads.reset();
    downloads.reset();
}

}  // namespace lt::gl
