#include <array>

#include "base/files.h"
#include "lsao/library/lighttight.h"
#include "tests/platform/awkward_folder.h"
#include "tests/support/catch.h"

namespace lt::test {
namespace {

// The values are those that the release which wrote the file read there, on Linux.
TEST_CASE("the C library opens a bake by a path in any script, and reads what was stored", "[platform]") {
    const AwkwardFolder folder;
    const std::string path = (folder.path / "家.lsao").string();
    const std::string bytes = readFile(LIGHTTIGHT_SOURCE "/tests/fixtures/version-1.lsao");
    writeFileAtomically(path, bytes);
    std::array<char, 256> error{};
    LighttightBake* bake = lighttightOpen(path.c_str(), error.data(), error.size());
    INFO(error.data());
    REQUIRE(bake != nullptr);

    const std::array<float, 3> up{0, 1, 0};
    const auto check = [&](std::array<double, 3> point, const std::string& area, double ambient) {
        const LighttightPlace place = lighttightPlace(bake, point.data(), up.data());
        CHECK(lighttightAreaName(bake, place.area) == area);
        CHECK_THAT(lighttightAmbient(bake, place, point.data(), up.data()), within(ambient, 1e-5));
    };
    check({2, 0, 2}, "room_0_0", 0.0820954);
    check({2, 3.05, 2}, "exterior", 0.949584);
    lighttightClose(bake);

    // An exception must unwind within the library.
    CHECK(lighttightOpenMemory(bytes.data(), bytes.size() / 2, error.data(), error.size()) == nullptr);
    CHECK(error[0] != 0);
}

}  // namespace
}  // namespace lt::test
