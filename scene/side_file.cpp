#include "scene/side_file.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"

namespace lt {

SideFile readSideFile(const std::filesystem::path& scene) {
    // "house.lighttight.json" serves house.glb and house.gltf alike; "house.glb.lighttight.json" is for one alone.
    SideFile side{scene.string() + ".lighttight.json"};
    std::error_code unreadable;
    if (!exists(side.path, unreadable)) side.path = std::filesystem::path{scene}.replace_extension(".lighttight.json");
    if (!exists(side.path, unreadable)) return side;

    const Json root = readJsonFile(side.path);
    if (!root.is_object()) throw InputError{side.path, R"(must be an object, such as {"settings": {}, "nodes": {}})"};
    if (root.value("version", Json(1)) != 1)
        throw InputError{side.path, fmt::format("has version {}, and this program reads version 1; update Lighttight",
                                                quoteJson(root["version"]))};
    for (const auto& [key, value] : root.items()) {
        if (key == "version" || key == "$schema") continue;
        Json* part = key == "settings" ? &side.settings : key == "nodes" ? &side.nodes : key == "volumes" ? &side.volumes : nullptr;
        if (!part)
            throw InputError{side.path, fmt::format("has the key '{}', and takes only settings, nodes and volumes{}", key,
                                                    didYouMean(key, {"settings", "nodes", "volumes", "version"}))};
        if (value.type() != part->type() || (part != &side.settings && !std::ranges::all_of(value, &Json::is_object)))
            throw InputError{side.path, fmt::format("'{}' must be an {}{}", key, part->type_name(),
                                                    part == &side.settings ? "" : " of objects")};
        *part = value;
    }
    return side;
}

}  // namespace lt
