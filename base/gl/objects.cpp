#include "base/gl/objects.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "base/assert.h"
#include "base/error.h"
#include "base/gl/context.h"
#include "base/gl/transfers.h"

namespace lt::gl {

namespace {

/// NVIDIA's driver keeps a copy in the host's memory of a buffer that the host may write, or that the GPU has not yet
/// used when it is filled. So a buffer of this size is written only by copies from a smaller one.
constexpr size_t kLargeBytes = size_t{16} << 20;

std::atomic<size_t> heldBytes = 0;
std::atomic<size_t> peakBytes = 0;

size_t bytesOf(GLenum format, const TextureShape& shape) {
    const size_t texel = format == GL_RGBA32F || format == GL_RGBA32UI                       ? 16
                         : format == GL_RGBA16F || format == GL_RGBA16 || format == GL_RG32F ? 8
                         : format == GL_R16UI                                                ? 2
                                                                                             : 4;
    return texel * shape.width * shape.height * std::max({shape.samples, shape.layers, 1}) *
           (shape.levels > 1 ? 4 : 3) / 3;
}

}  // namespace

size_t takePeakBytes() {
    return peakBytes.exchange(heldBytes);
}

Object::~Object() {
    heldBytes -= heldBytes_;
    if (kind_ == GL_BUFFER) glDeleteBuffers(1, &id_);
    if (kind_ == GL_TEXTURE) glDeleteTextures(1, &id_);
    if (kind_ == GL_FRAMEBUFFER) glDeleteFramebuffers(1, &id_);
    if (kind_ == GL_VERTEX_ARRAY) glDeleteVertexArrays(1, &id_);
}

void Object::adopt(GLenum kind, GLuint id, const char* label, size_t bytes) {
    heldBytes_ = bytes;
    peakBytes = std::max<size_t>(peakBytes, heldBytes += bytes);
    kind_ = kind;
    id_ = id;
    glObjectLabel(kind, id, -1, label);
}

Buffer::Buffer(const char* label, size_t bytes, const void* data) {
    checkContext("making a buffer");
    if (bytes > maxStorageBytes())
        throw MachineError{fmt::format("{} would take {} MB, and {} allows a buffer {} MB", label, bytes >> 20,
                                       rendererName(), maxStorageBytes() >> 20)};
    bytes_ = std::max<size_t>((bytes + 15) / 16 * 16, 256);  // OpenGL has no empty buffers
    GLuint name = 0;
    glCreateBuffers(1, &name);
    glNamedBufferStorage(name, GLsizeiptr(bytes_), nullptr, bytes_ < kLargeBytes ? GL_DYNAMIC_STORAGE_BIT : 0);
    adopt(GL_BUFFER, name, label, bytes_);
    checkErrors("making a buffer");
    if (bytes_ >= kLargeBytes) {
        const GLuint zero = 0;
        write(&zero, sizeof zero);  // its first use
    }
    if (data)
        write(data, bytes);
    else
        fill(0);
}

void Buffer::fit(const char* label, size_t bytes) {
    constexpr size_t kSmall = 4096;
    if (id() != 0 && bytes <= bytes_ && bytes_ <= 8 * bytes + kSmall) return;
    *this = {};  // or both would be held at once
    *this = {label, std::max(bytes, std::min(bytes + bytes / 32, maxStorageBytes() / 16 * 16))};
}

void Buffer::write(const void* data, size_t bytes, size_t offset) {
    LT_ASSERT(offset + bytes <= bytes_);
    if (std::exchange(isFilling_, false)) glFinish();  // NVIDIA's driver lets a large write overtake a fill
    if (bytes_ < kLargeBytes) return glNamedBufferSubData(id(), GLintptr(offset), GLsizeiptr(bytes), data);
    upload({static_cast<const char*>(data), bytes}, id(), offset);
}

void Buffer::fill(GLuint word, size_t words) {
    isFilling_ = true;
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    glClearNamedBufferSubData(id(), GL_R32UI, 0, GLsizeiptr(words * sizeof word), GL_RED_INTEGER, GL_UNSIGNED_INT,
                              &word);
}

void Buffer::read(void* data, size_t bytes) const {
    LT_ASSERT(bytes <= bytes_);
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    if (bytes < kLargeBytes)
        glGetNamedBufferSubData(id(), 0, GLsizeiptr(bytes), data);
    else
        download(id(), {static_cast<char*>(data), bytes});
    checkContext("reading a buffer");
}

size_t maxStorageBytes() {
    return limitOf(GL_MAX_SHADER_STORAGE_BLOCK_SIZE);
}

BufferTexture::BufferTexture(const char* label) {
    GLuint name = 0;
    glCreateTextures(GL_TEXTURE_BUFFER, 1, &name);
    adopt(GL_TEXTURE, name, label);
}

Texture::Texture(const char* label, GLenum format, TextureShape shape) : format_{format}, shape_{shape} {
    requireLimit(GL_MAX_TEXTURE_SIZE, size_t(std::max(shape.width, shape.height)), "texels along a texture");
    GLuint name = 0;
    glCreateTextures(shape.samples  ? GL_TEXTURE_2D_MULTISAMPLE
                     : shape.layers ? GL_TEXTURE_2D_ARRAY
                                    : GL_TEXTURE_2D,
                     1, &name);
    adopt(GL_TEXTURE, name, label, bytesOf(format, shape));
    if (shape.samples)
        glTextureStorage2DMultisample(name, shape.samples, format, shape.width, shape.height, GL_TRUE);
    else if (shape.layers)
        glTextureStorage3D(name, shape.levels, format, shape.width, shape.height, shape.layers);
    else
        glTextureStorage2D(name, shape.levels, format, shape.width, shape.height);
    if (!shape.samples) {
        setFilter(GL_NEAREST);
        glTextureParameteri(id(), GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
        glTextureParameteri(id(), GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    }
    checkErrors("making a texture");
}

void Texture::setFilter(GLint filter) {
    glTextureParameteri(id(), GL_TEXTURE_MIN_FILTER, filter);
    glTextureParameteri(id(), GL_TEXTURE_MAG_FILTER, filter);
}

void Texture::write(GLenum type, const void* pixels) {
    glTextureSubImage2D(id(), 0, 0, 0, width(), height(), GL_RGBA, type, pixels);
}

void Texture::read(GLenum type, void* pixels, size_t bytes) const {
    glMemoryBarrier(GL_TEXTURE_UPDATE_BARRIER_BIT);
    glGetTextureImage(id(), 0, GL_RGBA, type, GLsizei(bytes), pixels);
}

Framebuffer::Framebuffer(const char* label, std::initializer_list<const Texture*> colours, const Texture* depth,
                         int layer) {
    GLuint name = 0;
    glCreateFramebuffers(1, &name);
    adopt(GL_FRAMEBUFFER, name, label);
    const auto attach = [&](GLenum point, const Texture& texture) {
        if (layer < 0)
            glNamedFramebufferTexture(name, point, texture.id(), 0);
        else
            glNamedFramebufferTextureLayer(name, point, texture.id(), 0, layer);
        width_ = texture.width();
        height_ = texture.height();
    };
    std::vector<GLenum> points;
    for (const Texture* colour : colours) attach(points.emplace_back(GL_COLOR_ATTACHMENT0 + points.size()), *colour);
    if (depth) attach(GL_DEPTH_ATTACHMENT, *depth);
    glNamedFramebufferDrawBuffers(name, GLsizei(points.size()), points.data());
    if (glCheckNamedFramebufferStatus(name, GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE)
        throw MachineError{fmt::format("{} cannot draw to {}", rendererName(), label)};
}

void Framebuffer::bind() const {
    glBindFramebuffer(GL_FRAMEBUFFER, id());
    glViewport(0, 0, width_, height_);
}

VertexArray::VertexArray(const char* label) {
    GLuint name = 0;
    glCreateVertexArrays(1, &name);
    adopt(GL_VERTEX_ARRAY, name, label);
}

}  // namespace lt::gl
