// libFuzzer's entry points. The program fuzz_NAME tries the target NAME.
#include <algorithm>
#include <cerrno>
#include <cstdint>

#include "tests/fuzz/targets.h"

namespace {

const lt::fuzz::Target& chosen() {
    const std::string_view program = program_invocation_short_name;
    return *std::ranges::find_if(lt::fuzz::targets(),
                                 [&](const lt::fuzz::Target& target) { return program.ends_with(target.name); });
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t maxSize);

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    chosen().read({reinterpret_cast<const char*>(data), size});
    return 0;
}

// Random bytes seldom get past a JSON parser, so half the changes are to values, and a few start again from the seed.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t maxSize, unsigned seed) {
    if (seed % 2 == 1) return LLVMFuzzerMutate(data, size, maxSize);
    static const std::string kSeed = chosen().seed();
    const std::string next = lt::fuzz::mutate(seed % 32 == 0 ? kSeed : std::string{data, data + size}, seed);
    return next.copy(reinterpret_cast<char*>(data), maxSize);
}
// NOLINTEND(readability-identifier-naming)
