#include "bake/gpu/fill.h"

#include "bake/gpu/small_facets.h"
#include "base/gl/context.h"
#include "base/gl/program.h"

namespace lt {

void fillByShader(gl::Buffer& buffer, size_t bytes, GLuint word) {
    if (!gl::takesGpuPaths()) return buffer.fill(word, bytes / sizeof word);
    if (bytes == 0) return;
    const gl::Program program{"bake/gpu/fill.comp"};
    const size_t fours = (bytes + sizeof(uvec4) - 1) / sizeof(uvec4);  // a buffer's size is a multiple of that
    buffer.bindStorage(kOutputSlot);
    program.set("fourCount", uint(fours));
    program.set("word", word);
    program.dispatchThreads(fours);
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
}

}  // namespace lt
