// Large textures, and OpenGL drivers that allow less than this one or fail.
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/files.h"
#include "base/gl/context.h"
#include "scene/hints.h"
#include "scene/load.h"
#include "tests/support/studio.h"
#include "tests/support/system.h"

namespace lt::test {
namespace {

/// Puts another function in the place of one of OpenGL's for as long as it lives.
template <class Function>
class Replaced {
public:
    Replaced(Function& slot, std::type_identity_t<Function> other) : slot_{slot}, own_{std::exchange(slot, other)} {}
    ~Replaced() { slot_ = own_; }
    Replaced(const Replaced&) = delete;
    Replaced& operator=(const Replaced&) = delete;

private:
    Function& slot_;
    Function own_;
};

template <GLenum kName, GLint64 kValue>
auto limited() {
    needOpenGl();
    static const auto real = glGetInteger64v;
    return Replaced{glGetInteger64v,
                    [](GLenum name, GLint64* value) { name == kName ? void(*value = kValue) : real(name, value); }};
}

/// An unlit card whose texture is a chequer of single pixels, in black and white.
GltfWriter chequered(int side) {
    Image image{side, side};
    for (int y = 0; y < side; ++y)
        for (int x = 0; x < side; ++x) std::fill_n(image.at(x, y), 4, (x + y) % 2 * 255);
    GltfWriter scene;
    scene.part("card", block({vec3{-1}, vec3{1}}),
               scene.material({.color = vec3{1},
                               .colorMap = scene.texture(image),
                               .mapMetres = 2,
                               .more = R"({"extensions": {"KHR_materials_unlit": {}}})"}));
    return scene;
}

}  // namespace

TEST_CASE("a level that fits no storage buffer is drawn the same in pages") {
    GltfWriter scene;
    const int paint = scene.material({});
    for (int i = 0; i < 12; ++i) {
        const int vase =
            scene.part("vase", kit::lathe({{0.1f, 0}, {0.4f, 0.5f}, {0.1f, 1}}, 400).moved({i % 4, i / 4, 0}), paint);
        if (i % 2 == 0) scene.tag(vase, "LT_object", R"({"role": "dynamic"})");
    }
    const auto picture = [&] {
        Studio studio{scene};
        studio.settings.sunIntensity = 1;
        studio.draw({.camera = studio.aimed({1.5f, 1.5f, 4}, {1.5f, 1.5f, 0})});
        return studio.renderer.readValues().channels;
    };
    const std::vector<float> whole = picture();
    const auto limit = limited<GL_MAX_SHADER_STORAGE_BLOCK_SIZE, 100000>();
    REQUIRE(open(scene).geometry->surfaces.size() * sizeof(DrawnTriangle) > 2 * gl::maxStorageBytes());
    CHECK((picture() == whole && std::ranges::count(whole, 0.0f) < 0.7 * double(whole.size())));
}

TEST_CASE("a picture of several bands has no gap") {
    GltfWriter scene;
    card(scene, "wall", {{-50, -50, -1}, {50, 50, 0}}, 0.5f);
    Studio studio{scene};
    studio.size = {4096, 530};
    const Luma picture = studio.draw({.camera = studio.aimed({0, 0, 5}, vec3{0})});
    for (int y = 0; y < studio.size.y; ++y) REQUIRE_THAT(picture.at({2048, y}), within(0.5, 0.01));
}

TEST_CASE("textures are halved to fit and keep their mean") {
    const std::filesystem::path path = save(chequered(1024));
    CHECK(!textureHint(loadScene(path)));
    Studio studio{open(path, {.textureMemory = 1})};
    CHECK(studio.level.scene->maxTextureSide() == 256);  // 512 would take 1 MB before its mipmaps
    CHECK(textureHint(*studio.level.scene));
    CHECK_THAT(studio.draw({.camera = studio.aimed({0, 0, 1.2f}, vec3{0})}).at({80, 45}), within(0.5, 0.01));

    const Scene scene = loadScene(path);
    scene.images[0]->limitDigest(64);
    const std::vector<uint8_t>& samples = scene.images[0]->digest().samples.channels;
    REQUIRE(samples.size() == size_t{64} * 64 * 4);
    CHECK_THAT(double(std::ranges::count(samples, 0)) / double(samples.size()), within(0.5, 0.03));
}

TEST_CASE("an image is decoded only when it is needed and a damaged one is then named") {
    const std::filesystem::path path = save(chequered(64));
    std::string bytes = readFile(path);
    bytes.replace(bytes.find("IDAT") + 4, 8, 8, '\xff');
    writeFileAtomically(path, bytes);
    const auto scene = std::make_shared<Scene>(loadScene(path));
    CHECK((summariseLevel(scene).warnings.empty() && scene->imageWarnings().empty()));
    Studio studio{resolveLevel(scene)};
    CHECK(has(studio.level.warnings.at(0), "image 0"));
    CHECK_THAT(studio.draw({.camera = studio.aimed({0, 0, 3}, vec3{0})}).at({80, 45}), within(1, 0.01));
}

TEST_CASE("a driver's lower limits are met or named") {
    const GltfWriter scene = chequered(2048);
    {
        const auto limit = limited<GL_MAX_TEXTURE_SIZE, 512>();
        Studio studio{scene};
        CHECK_THAT(studio.draw({.camera = studio.aimed({0, 0, 3}, vec3{0})}).at({80, 45}), within(0.5, 0.01));
        studio.size = {600, 8};
        CHECK_THROWS_AS(studio.draw({}), MachineError);
    }
    const auto limit = limited<GL_MAX_VERTEX_SHADER_STORAGE_BLOCKS, 0>();
    CHECK_THROWS_AS(Studio{scene}, MachineError);
}

TEST_CASE("a lost context is reported and gives no picture") {
    Studio studio{chequered(4)};
    CHECK_NOTHROW(studio.draw({}));
    const Replaced reset{glGetGraphicsResetStatus, [] { return GLenum{GL_GUILTY_CONTEXT_RESET}; }};
    CHECK_THROWS_AS(studio.draw({}), MachineError);

    needShell();  // Wine gives a context that cannot tell of a reset
    GLint strategy = 0;
    glGetIntegerv(GL_RESET_NOTIFICATION_STRATEGY, &strategy);
    CHECK(strategy == GL_LOSE_CONTEXT_ON_RESET);
}

TEST_CASE("a software renderer is known behind Zink") {
    needOpenGl();
    static const char* name = nullptr;
    const Replaced renderer{glGetString, [](GLenum) { return reinterpret_cast<const GLubyte*>(name); }};
    name = "zink Vulkan 1.3(llvmpipe (LLVM 15.0.6, 256 bits) (MESA_LLVMPIPE))";
    CHECK(gl::isSoftwareRenderer());
    name = "zink Vulkan 1.3(AMD Radeon RX 6800 (RADV NAVI21) (MESA_RADV))";
    CHECK(!gl::isSoftwareRenderer());
}

}  // namespace lt::test
