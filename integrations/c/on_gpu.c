#include "on_gpu.h"

#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>
#include <stdio.h>

static const char* const kShader =
    "layout(local_size_x = 1) in;\n"
    "layout(std430, binding = 6) buffer Result { vec4 result; };\n"
    "layout(location = 0) uniform uvec2 place;\n"
    "layout(location = 1) uniform vec3 position;\n"
    "layout(location = 2) uniform vec3 normal;\n"
    "void main() {\n"
    "    result.rgb = lsaoLight(place.x, place.y, position, normalize(normal), 0.0, vec3(0.0), vec3(1.0));\n"
    "    result.a = lsaoAmbient(place.x, place.y, position, normalize(normal), 0.0);\n"
    "}\n";

/* An engine has a context already. */
static bool makeContext(void) {
    const PFNEGLQUERYDEVICESEXTPROC list = (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 4, EGL_NONE};
    EGLDeviceEXT device;
    EGLint count = 0;
    if (!list || !list(1, &device, &count) || count == 0) return false;
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, NULL);
    return eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API) &&
           eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE,
                          eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version));
}

static void upload(GLuint slot, const void* bytes, size_t size) {
    GLuint buffer;
    glGenBuffers(1, &buffer);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, slot, buffer);
    glBufferData(GL_SHADER_STORAGE_BUFFER, (GLsizeiptr)size, bytes, GL_STATIC_DRAW);
}

bool startGpu(const LighttightBake* bake) {
    static char include[65536];
    FILE* file = fopen(LSAO_GLSL, "r");
    if (!file) return false;
    const size_t length = fread(include, 1, sizeof include - 1, file);
    fclose(file);
    if (length == 0 || !makeContext()) return false;

    for (LighttightTable table = LIGHTTIGHT_GRIDS; table <= LIGHTTIGHT_SUN_LAYER; ++table) {
        size_t size;
        const void* bytes = lighttightTable(bake, table, &size);
        upload(table, bytes, size);
    }
    upload(6, NULL, 4 * sizeof(float));
    const char* const sources[] = {"#version 440\n#define LSAO_LAYER_SLOT 4\n", include, kShader};
    const GLuint program = glCreateShaderProgramv(GL_COMPUTE_SHADER, 3, sources);
    char log[4096] = "";
    glGetProgramInfoLog(program, sizeof log, NULL, log);
    fputs(log, stderr);
    glUseProgram(program);
    return glGetError() == GL_NO_ERROR;
}

void readOnGpu(const LighttightBake* bake, LighttightPlace place, const double position[3], const float normal[3],
               float result[4]) {
    double origin[3];
    lighttightOrigin(bake, origin);
    glUniform2ui(0, place.area, place.portal);
    glUniform3f(1, (float)(position[0] - origin[0]), (float)(position[1] - origin[1]),
                (float)(position[2] - origin[2]));
    glUniform3fv(2, 1, normal);
    glDispatchCompute(1, 1, 1);
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    glGetBufferSubData(GL_SHADER_STORAGE_BUFFER, 0, 4 * sizeof(float), result);
}
