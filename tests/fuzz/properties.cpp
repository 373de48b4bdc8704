// Gives each reader its seed, damaged in the same ways on every run. The argument is how many.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/json.h"
#include "tests/fuzz/targets.h"

namespace {

/// Values in the scene's seed that have each been cast to an integer that cannot hold them.
void tryFoundInputs(const lt::fuzz::Target& scene) {
    for (const auto& [pointer, value] : {std::pair{"/buffers/0/byteLength", "-1e308"},
                                         {"/nodes/6/extensions/EXT_mesh_gpu_instancing/attributes/TRANSLATION", "1e19"},
                                         {"/images/0", R"({"bufferView": 1e38})"},
                                         {"/bufferViews/9/extensions/KHR_meshopt_compression/count", "1e38"}}) {
        lt::Json root = lt::Json::parse(scene.seed());
        root.at(lt::Json::json_pointer{pointer}) = lt::Json::parse(value);
        if (scene.read(root.dump())) throw std::logic_error{fmt::format("{} may be {}", pointer, value)};
    }
}

}  // namespace

int main(int count, char** words) try {
    const unsigned cases = count > 1 ? std::stoul(words[1]) : 1000;
    tryFoundInputs(lt::fuzz::targets()[0]);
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
