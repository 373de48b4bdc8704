#pragma once

#include <glad/gl.h>

#include <initializer_list>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include "base/parallel.h"

namespace lt::gl {

/// The move-only owner of one OpenGL name.
class Object {
public:
    Object(Object&& other) noexcept { *this = std::move(other); }
    Object& operator=(Object&& other) noexcept {
        std::swap(id_, other.id_);
        std::swap(kind_, other.kind_);
        std::swap(heldBytes_, other.heldBytes_);
        return *this;
    }
    ~Object();

    GLuint id() const { return id_; }

protected:
    Object() = default;
    /// `kind` is an identifier of glObjectLabel, such as GL_BUFFER.
    void adopt(GLenum kind, GLuint id, const char* label, size_t bytes = 0);

private:
    GLuint id_ = 0;
    GLenum kind_ = GL_NONE;
    size_t heldBytes_ = 0;
};

/// The most bytes that buffers and textures have held at once since the last call.
size_t takePeakBytes();

class Buffer : public Object {
public:
    Buffer() = default;
    /// Zeroed, if there is no `data`.
    Buffer(const char* label, size_t bytes, const void* data = nullptr);
    template <std::ranges::contiguous_range List>
    Buffer(const char* label, const List& items) : Buffer{label, std::span{items}.size_bytes(), items.data()} {}

    /// Replaces it if it is too small, or far too large. What it holds is then unknown. A driver is slow to give new
    /// megabytes, so it gets a few more than it needs.
    void fit(const char* label, size_t bytes);
    void assign(const char* label, const std::ranges::contiguous_range auto& items) {
        fit(label, std::span{items}.size_bytes());
        write(items);
    }

    size_t bytes() const { return bytes_; }
    void bindStorage(GLuint slot) const { glBindBufferBase(GL_SHADER_STORAGE_BUFFER, slot, id()); }
    void bindUniform(GLuint slot) const { glBindBufferBase(GL_UNIFORM_BUFFER, slot, id()); }
    void fill(GLuint word) { fill(word, bytes_ / sizeof word); }
    void fill(GLuint word, size_t words);
    void write(const void* data, size_t bytes, size_t offset = 0);
    void write(const std::ranges::contiguous_range auto& items) { write(items.data(), std::span{items}.size_bytes()); }
    /// Waits for the shaders that write it.
    void read(void* data, size_t bytes) const;
    template <class T>
    std::vector<T> read(size_t count) const {
        std::vector<T> items;
        resizeInParallel(items, count);
        read(items.data(), count * sizeof(T));
        return items;
    }

private:
    size_t bytes_ = 0;
    bool isFilling_ = false;
};

/// Lets a shader read buffers with texelFetch(). llvmpipe does that for eight threads at once, but reads a storage
/// buffer for one thread at a time.
class BufferTexture : public Object {
public:
    explicit BufferTexture(const char* label);

    void bind(GLuint unit, const Buffer& buffer, GLenum format) const {
        glTextureBuffer(id(), format, buffer.id());
        glBindTextureUnit(unit, id());
    }
};

/// The size of the largest buffer that a shader can address.
size_t maxStorageBytes();

struct TextureShape {
    int width = 1;
    int height = 1;
    int levels = 1;
    int samples = 0;  ///< above 0, a multisample texture
    int layers = 0;   ///< above 0, an array
};

class Texture : public Object {
public:
    Texture() = default;
    /// Unfiltered and clamped.
    Texture(const char* label, GLenum format, TextureShape shape);

    int width() const { return shape_.width; }
    int height() const { return shape_.height; }
    void bind(GLuint unit) const { glBindTextureUnit(unit, id()); }
    void bindImage(GLuint unit, GLenum access) const {
        glBindImageTexture(unit, id(), 0, GL_FALSE, 0, access, format_);
    }
    void setFilter(GLint filter);
    /// `type` is that of one RGBA channel.
    void write(GLenum type, const void* pixels);
    void read(GLenum type, void* pixels, size_t bytes) const;

private:
    GLenum format_ = GL_NONE;
    TextureShape shape_;
};

class Framebuffer : public Object {
public:
    Framebuffer() = default;
    /// With a `layer`, the textures are arrays.
    Framebuffer(const char* label, std::initializer_list<const Texture*> colours, const Texture* depth, int layer = -1);

    /// Also sets the viewport.
    void bind() const;

private:
    int width_ = 0;
    int height_ = 0;
};

/// Empty but for its indices: our vertex shaders read storage buffers.
class VertexArray : public Object {
public:
    explicit VertexArray(const char* label);
};

}  // namespace lt::gl
