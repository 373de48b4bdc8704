// The shader include in HLSL. glslang compiles it to SPIR-V, which OpenGL then runs.
#include <fmt/core.h>

#include <regex>

#include "base/files.h"
#include "base/gl/objects.h"
#include "base/platform/offscreen_context.h"
#include "base/random.h"
#include "level/trace/sampling.h"
#include "tests/support/session.h"
#include "tests/support/system.h"

namespace lt::test {
namespace {

constexpr const char* kHlslProbe = R"(
struct Probe { float3 position; uint area; float3 normal; uint portal; float4 light; };
RWStructuredBuffer<Probe> probes : register(u6);
[numthreads(1, 1, 1)] void main(uint3 id : SV_DispatchThreadID) {
    Probe p = probes[id.x];
    probes[id.x].light = float4(lsaoLight(p.area, p.portal, p.position, p.normal, 0, float3(1, 2, 3), float3(3, 2, 1)), 0);
})";

struct HlslProbe {
    vec3 position;
    uint area;
    vec3 normal;
    uint portal;
    vec4 light;
};

/// With its six buffers in the slots from 0.
std::string spirvOfHlslProbe() {
    std::string source = "#define LSAO_COLOR\n" + readFile(LIGHTTIGHT_HLSL);
    for (int slot = 0; slot < 6; ++slot)
        source = std::regex_replace(source, std::regex{"(StructuredBuffer<\\w+> \\w+);"},
                                    fmt::format("$1 : register(t{});", slot), std::regex_constants::format_first_only);
    const std::filesystem::path file = scratch("probe.hlsl");
    writeFileAtomically(file, source + kHlslProbe);
    REQUIRE(runShell(
                fmt::format("'{0}' -D -V -S comp -e main -o '{1}.spv' '{1}'", LIGHTTIGHT_GLSLANG, file.string())) == 0);
    return readFile(file.string() + ".spv");
}

void runSpirv(const std::string& spirv, size_t threads) {
    constexpr GLenum kSpirvFormat = 0x9551;  // of ARB_gl_spirv
    using Specialize = void (*)(GLuint, const char*, GLuint, const GLuint*, const GLuint*);
    const GLuint shader = glCreateShader(GL_COMPUTE_SHADER);
    glShaderBinary(1, &shader, kSpirvFormat, spirv.data(), GLsizei(spirv.size()));
    reinterpret_cast<Specialize>(platform::findGlFunction("glSpecializeShaderARB"))(shader, "main", 0, nullptr,
                                                                                    nullptr);
    const GLuint program = glCreateProgram();
    glAttachShader(program, shader);
    glLinkProgram(program);
    glUseProgram(program);
    glDispatchCompute(GLuint(threads), 1, 1);
    glUseProgram(0);
    glDeleteProgram(program);
    glDeleteShader(shader);
}

}  // namespace

TEST_CASE("the shader include gives the same light in HLSL") {
    needShell();
    GltfWriter scene = house();
    scene.lamp("bulb", {.translation = {6, 2, 2}}, kUnitLamp, {1, 0.5f, 0.2f});
    const Level level = open(scene);
    const Bake bake =
        colorBakeOf(level, {.bake = {.generator = GeneratorKind::Trace, .cellSize = 2, .bounces = 1, .lines = 128}});
    std::vector<HlslProbe> probes;
    Random random{1};
    for (int i = 0; i < 1000; ++i) {  // along the line through the window and the door, and round the house
        const vec3 point{
            dvec3{vec3{0.01f * float(i) - 1, 1.5f, 2} + randomDirection(random) * (i % 4 == 0 ? 9 : 0.3f)} -
            bake.origin};
        const Place place = bake.areas->placeAt(point);
        probes.push_back({point, uint(place.area), randomDirection(random), place.portal});
    }
    REQUIRE(std::ranges::any_of(probes, [](const HlslProbe& probe) { return probe.portal != kLsaoNoPortal; }));
    REQUIRE(!bake.layer(kLsaoLampLayer).isDark());
    REQUIRE(!bake.layer(kLsaoSunLayer).isDark());

    needOpenGl();
    const std::array<gl::Buffer, 7> buffers{{{"grids", bake.layout->grids},
                                             {"bricks", bake.layout->bricks},
                                             {"portals", bake.layout->portals},
                                             {"cells", bake.cellWords},
                                             {"lamps", bake.layer(kLsaoLampLayer).words},
                                             {"sun", bake.layer(kLsaoSunLayer).words},
                                             {"probes", probes}}};
    for (GLuint slot = 0; slot < buffers.size(); ++slot) buffers[slot].bindStorage(slot);
    runSpirv(spirvOfHlslProbe(), probes.size());
    float worst = 0;
    for (const HlslProbe& p : buffers.back().read<HlslProbe>(probes.size())) {
        const vec3 truth = bake.sampler().lsaoLight(p.area, p.portal, p.position, p.normal, 0, {1, 2, 3}, {3, 2, 1});
        worst = std::max(worst, distance(vec3{p.light}, truth) / (length(truth) + 1e-6f));
    }
    CHECK(worst < 0.001f);  // they differ only in rounding
}

}  // namespace lt::test
