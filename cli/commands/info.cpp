#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "cli/console.h"
#include "cli/inputs.h"
#include "scene/hints.h"
#include "scene/lamp_units.h"
#include "scene/load.h"

namespace lt::cli {
namespace {

Json describeLevel(const Scene& scene, const AreaMap& map) {
    Json info{{"triangles", scene.triangleCount()}};
    for (const char* list : {"areas", "portals", "sceneBoxes", "cameras"}) info[list] = Json::array();
    for (size_t area = 1; area < map.names().size(); ++area) info["areas"].push_back({{"name", map.names()[area]}});
    for (const AreaTag& area : scene.ridingAreas) info["areas"].push_back({{"name", area.volume.name}});
    for (const Portal& portal : map.portals()) {
        const auto [first, second] = std::minmax(map.name(portal.back), map.name(portal.front));
        info["portals"].push_back({{"name", portal.name},
                                   {"joins", Json::array({first, second})},
                                   {"open", portal.isOpenAtFirst()},
                                   {"door", portal.firstOpening.has_value()}});
    }
    for (const SceneBox& box : scene.sceneBoxes) info["sceneBoxes"].push_back({{"name", box.volume.name}});
    for (const SceneCamera& camera : scene.cameras) info["cameras"].push_back({{"name", camera.name}});
    return info;
}

const char* stateOf(const Json& portal) {
    const bool isOpen = portal["open"];
    if (portal["door"] == true) return isOpen ? " (an open door)" : " (a shut door)";
    return isOpen ? "" : " (closed)";
}

std::string asText(const Json& info, vec3 size) {
    std::string text = fmt::format("{} triangles, {:.1f} x {:.1f} x {:.1f} m\n", info["triangles"].get<size_t>(),
                                   size.x, size.y, size.z);
    for (const auto& [key, title] :
         {std::pair{"areas", "areas"}, {"portals", "portals"}, {"sceneBoxes", "scene boxes"}, {"cameras", "cameras"}}) {
        text += fmt::format("{}: {}\n", title, info[key].size());
        for (const Json& item : info[key]) {
            std::string line = item["name"];
            if (item.contains("joins"))
                line += fmt::format(": {} and {}{}", item["joins"][0].get<std::string>(),
                                    item["joins"][1].get<std::string>(), stateOf(item));
            text += "  " + printable(line) + "\n";
        }
    }
    return text;
}

}  // namespace

int runInfo(const InfoOptions& options) {
    const Settings settings = settingsFor(options.scene, options);
    const auto scene = std::make_shared<Scene>(loadScene(options.scene, settings.scene));
    for (const std::string& warning : scene->warnings) warn(options.scene + ": " + warning);
    const LevelSummary level = summariseLevel(scene);
    for (const std::string& warning : std::span{level.warnings}.subspan(scene->warnings.size()))
        warn(options.scene + ": " + warning);
    for (const std::string& hint : exportHints(*scene)) warn(options.scene + ": " + hint);
    if (const auto hint = lampUnitHint(*scene, settings.render.lampIntensity)) warn(options.scene + ": " + *hint);
    const Json info = describeLevel(*scene, *level.areas);
    print(options.json ? formatJson(info) : asText(info, level.bounds.size()));
    return kClean;
}

}  // namespace lt::cli
