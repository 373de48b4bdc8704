// Gives each reader its seed, damaged in the same ways on every run. The argument is how many.
#include <fmt/format.h>

#include "tests/fuzz/targets.h"

int main(int count, char** words) try {
    const unsigned cases = count > 1 ? std::stoul(words[1]) : 1000;
    for (const lt::fuzz::Target& target : lt::fuzz::targets()) {
        const std::string seed = target.seed();
        if (!target.read(seed)) throw std::logic_error{fmt::format("{}: its seed is refused", target.name)};
        unsigned accepted = 0;
        for (unsigned i = 0; i < cases; ++i) {
            fmt::print(stderr, "{} {}\r", target.name, i);
            accepted += unsigned(target.read(lt::fuzz::mutate(seed, i)));
        }
        fmt::print("{}: {} of {} accepted\n", target.name, accepted, cases);
        if (accepted == 0 || accepted == cases) throw std::logic_error{"the damage is too much or too little to test"};
    }
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "\nFAILED: %s\n", error.what());
    return 1;
}
