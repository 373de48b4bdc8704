// Mesa accepts more than GLSL allows, and other drivers may not. glslang is the language's reference compiler.
#include <fmt/format.h>

#include <map>

#include "base/files.h"
#include "base/gl/program.h"
#include "tests/support/support.h"
#include "tests/support/system.h"

namespace lt::test {
namespace {

bool glslangAccepts(const std::string& name, const std::string& source) {
    const std::filesystem::path file = scratch(name);
    writeFileAtomically(file, source);
    return runShell(fmt::format("'{}' '{}'", LIGHTTIGHT_GLSLANG, file.string())) == 0;
}

/// Those that the shader declares, used or not. OpenGL promises eight.
ptrdiff_t storageBlocksOf(const std::string& name, const std::string& source) {
    const std::filesystem::path file = scratch(name);
    const std::filesystem::path expanded = scratch("expanded");
    writeFileAtomically(file, source);
    REQUIRE(runShell(fmt::format("'{}' -E '{}' >'{}'", LIGHTTIGHT_GLSLANG, file.string(), expanded.string())) == 0);
    const std::string text = readFile(expanded);
    ptrdiff_t count = 0;
    for (size_t at = 0; (at = text.find("std430", at)) != std::string::npos; ++at) ++count;
    return count;
}

/// The defines with which the program compiles each shader that takes any.
std::vector<std::string> variantsOf(const std::string& name) {
    const std::string lamps = "\n#define LAMPS\n#define MOVING_SHADOWS\n#define DIRECTIONAL_LAMPS";
    const std::map<std::string, std::vector<std::string>> variants{
        {"accumulate.comp", {"PLAIN", "COLOR"}},
        {"blended.frag", {"PLAIN", "REFLECTIONS" + lamps}},
        {"haze.comp", {"SAMPLES 1\n#define BLUR", "SAMPLES 4\n#define SUN_FILTERS" + lamps}},
        {"probe_filter.comp", {"PLAIN", "SHARPEST", "CELL"}},
        {"veil.comp", {"STAGE 1", "STAGE 2", "STAGE 3", "STAGE 4", "STAGE 5"}},
        {"contact_shadows.comp", {"SAMPLES 1", "SAMPLES 4\n#define BLUR"}},
        {"emitters.comp", {"COLOR", "COLOR\n#define TERMS"}},
        {"encode.comp", {"PLAIN", "COLOR", "TERMS\n#define FILTER", "COLOR\n#define FILTER"}},
        {"light_surfaces.comp", {"TERMS", "PHOTONS"}},
        {"surface_light.comp", {"PLAIN", "TERMS"}},
        {"gather.comp", {"PLAIN", "COLOR", "TERMS", "COLOR\n#define TERMS"}},
        {"shade.comp", {"PLAIN", "COLOR", "TERMS", "COLOR\n#define TERMS"}},
        {"camera_blur.comp", {"STAGE 1", "STAGE 2", "STAGE 3"}},
        {"gbuffer.frag", {"PLAIN", "HOLES", "MESH_COLORS"}},
        {"layers.comp", {"SAMPLES 1", "SAMPLES 4", "SAMPLES 4\n#define REFLECTIONS\n#define HAZE" + lamps}},
        {"depth.frag", {"PLAIN", "HOLES"}},
        {"farthest_depths.comp", {"SAMPLES 1", "SAMPLES 4"}},
        {"mesh.vert", {"PLAIN", "SHADOW", "MESH_COLORS"}},
        {"pseudo_hdr.comp", {"STEP 3", "STEP 4", "STEP 5", "STEP 6", "STEP 7", "STEP 8", "STEP 9"}},
        {"shadow.frag", {"SHADOW", "SHADOW\n#define HOLES", "SHADOW\n#define DEPTH_ONLY"}},
        {"show.comp", {"PLAIN", "VALUES"}},
        {"surfaces.comp", {"SAMPLES 1", "SAMPLES 1\n#define LIGHT" + lamps}}};
    return variants.contains(name) ? variants.at(name) : std::vector<std::string>{"PLAIN"};
}

}  // namespace

TEST_CASE("glslang accepts every shader and none that draws has over eight storage blocks") {
    needShell();
    const std::filesystem::path root{LIGHTTIGHT_SOURCE};
    int checked = 0;
    ptrdiff_t mostBlocks = 0;
    for (const char* folder : {"bake", "render"}) {
        for (const auto& entry : std::filesystem::recursive_directory_iterator{root / folder}) {
            const std::string name = entry.path().filename().string();
            if (!name.ends_with(".comp") && !name.ends_with(".vert") && !name.ends_with(".frag")) continue;
            for (const std::string& defines : variantsOf(name)) {
                INFO(name << " with " << defines);
                const std::string source =
                    gl::readShader(entry.path().lexically_relative(root).generic_string(), "#define " + defines).text;
                CHECK(glslangAccepts(name, source));
                ++checked;
                // The sweep asks the driver for what it needs, and the trace generator can stand in for it.
                if (folder == std::string_view{"bake"}) continue;
                const ptrdiff_t blocks = storageBlocksOf(name, source);
                CHECK(blocks <= 8);
                mostBlocks = std::max(mostBlocks, blocks);
            }
        }
    }
    CHECK((checked > 20 && mostBlocks >= 7));
    CHECK(!glslangAccepts("control.frag", "#version 450 core\nvoid main() { uint whole = 0.5; }"));
}

}  // namespace lt::test
