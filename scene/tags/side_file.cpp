#include "scene/tags/side_file.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/files.h"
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
        Json* part = key == "settings"   ? &side.settings
                     : key == "nodes"    ? &side.nodes
                     : key == "volumes"  ? &side.volumes
                     : key == "accepted" ? &side.accepted
                                         : nullptr;
        if (!part)
            throw InputError{
                side.path, fmt::format("has the key '{}', and takes only settings, nodes, volumes and accepted{}", key,
                                       didYouMean(key, {"settings", "nodes", "volumes", "accepted", "version"}))};
        const auto fits = [&](const Json& item) {
            return part == &side.settings || (part == &side.accepted ? item.is_string() : item.is_object());
        };
        if (value.type() != part->type() || !std::ranges::all_of(value, fits))
            throw InputError{side.path, fmt::format("'{}' must be an {}{}", key, part->type_name(),
                                                    part == &side.settings   ? ""
                                                    : part == &side.accepted ? " of reasons, by the findings' IDs"
                                                                             : " of objects")};
        *part = value;
    }
    return side;
}

void writeSideFile(const SideFile& side) {
    std::error_code unreadable;
    Json root = exists(side.path, unreadable) ? readJsonFile(side.path) : Json{{"version", 1}};
    for (const auto& [key, part] : {std::pair{"settings", &side.settings},
                                    {"nodes", &side.nodes},
                                    {"volumes", &side.volumes},
                                    {"accepted", &side.accepted}})
        if (!part->empty() || root.contains(key)) root[key] = *part;
    writeFileAtomically(side.path, formatJson(root));
}

}  // namespace lt
