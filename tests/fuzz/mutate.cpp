#include <cstring>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/json.h"
#include "base/random.h"
#include "tests/fuzz/targets.h"

namespace lt::fuzz {
namespace {

void listValues(Json& value, std::vector<Json*>& all) {
    all.push_back(&value);
    if (value.is_structured())
        for (Json& inner : value) listValues(inner, all);
}

void mutateValue(Json& root, Random& random) {
    static const Json kAwkward =
        Json::parse(R"([-1, 0, 1, 2, 3, 7, 255, 5120, 5125, 5126, 65536, 2147483647, 4294967296,
        18446744073709551615, -0.5, 1e-30, 1e-6, 9000, 1e19, 1e38, -1e308, null, true, "", "nan", "MAT4", "exterior",
        "VIS_", "CUBICSPLINE", [], {}, [0, 0, 0], [[0, 0]]])");
    std::vector<Json*> all;
    listValues(root, all);
    Json& value = *all[random.bits() % all.size()];
    const uint kind = random.bits() % 8;
    if (kind == 0)
        value = Json(*all[random.bits() % all.size()]);
    else if (kind < 4 && value.is_structured() && !value.empty())
        value.erase(std::next(value.begin(), int(random.bits() % value.size())));
    else if (kind < 3 && value.is_number_float())
        value = value.get<double>() * double(random.between(-3, 3));
    else
        value = kAwkward[random.bits() % kAwkward.size()];
}

void mutateBytes(std::string& bytes, Random& random) {
    // Counts, and floats: not a number, endless, large and tiny.
    constexpr std::array<uint, 9> kAwkward{0,          1,          0xffff,     0x7fffffff, 0xffffffff,
                                           0x7f800000, 0x4b000000, 0x3a840000, 0x80000000};
    if (bytes.size() < sizeof(uint)) return;
    const size_t at = random.bits() % (bytes.size() - sizeof(uint) + 1);
    const uint kind = random.bits() % 16;
    if (kind == 0)
        bytes.resize(at);
    else if (kind < 8)
        bytes[at] = char(random.bits());
    else
        std::memcpy(&bytes[at], &kAwkward[random.bits() % kAwkward.size()], sizeof(uint));
}

}  // namespace

std::string mutate(std::string input, unsigned seed) {
    Random random{seed};
    const uint changes = 1 + random.bits() % 3;
    try {
        Json root = parseJson(input, "the input");
        for (uint i = 0; i < changes; ++i) mutateValue(root, random);
        input = root.dump();
        if (random.bits() % 8 == 0) mutateBytes(input, random);
    } catch (const InputError&) {
        for (uint i = 0; i < changes; ++i) mutateBytes(input, random);
    }
    return input;
}

}  // namespace lt::fuzz
