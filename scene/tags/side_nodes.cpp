#include "scene/tags/side_nodes.h"

#include <fmt/core.h>

#include <unordered_set>

#include "base/text.h"
#include "scene/tags/tag_values.h"

namespace lt {

SideNodes::SideNodes(Scene& scene, const SideFile& side, const MiddleOf& middleOf) : scene_{scene}, side_{side} {
    std::unordered_set<std::string_view> missing;
    for (const auto& entry : side.nodes.items()) missing.insert(entry.key());
    for (const Node& node : scene.nodes) missing.erase(node.name);
    std::vector<std::string> names;
    for (const auto& [key, entry] : side.nodes.items()) {
        TagValues{side.path, fmt::format("the side file's node '{}'", key)}.add(
            entry, {"LT_vis_area", "LT_portal", "LT_scene_box", "LT_object", "LT_lamp", "node", "near"}, true,
            scene.warnings);
        if (singlesOutNode(entry)) {
            singleOut(key, entry, middleOf);
        } else if (missing.contains(key)) {
            if (names.empty()) std::ranges::transform(scene.nodes, std::back_inserter(names), &Node::name);
            scene.warnings.push_back(fmt::format("the side file tags the node '{}', which the scene does not have{}",
                                                 key, didYouMean(key, names)));
        }
    }
}

void SideNodes::singleOut(const std::string& key, const Json& entry, const MiddleOf& middleOf) {
    TagValues values{side_.path, fmt::format("the side file's node '{}'", key)};
    values.add(entry, {"node", "near"}, false, scene_.warnings);
    const std::vector<double> near = values.numbers("near", 3, "[x, y, z]");
    if (near.empty()) values.fail("its 'near' must be [x, y, z]");
    const std::string name = values.text("node").value_or("");

    std::optional<std::pair<double, int>> nearest;
    for (int node = 0; node < int(scene_.nodes.size()); ++node) {
        if (scene_.nodes[node].name != name || scene_.singledOut.contains(node)) continue;
        for (size_t kind = 0; kind < kVolumeExtensions.size(); ++kind) {
            const auto middle =
                entry.contains(kVolumeExtensions[kind]) ? middleOf(node, VolumeKind(kind)) : std::nullopt;
            if (!middle) continue;
            const std::pair candidate{distance(*middle, dvec3{near[0], near[1], near[2]}), node};
            nearest = std::min(candidate, nearest.value_or(candidate));
        }
    }
    if (nearest)
        scene_.singledOut[nearest->second] = key;
    else
        scene_.warnings.push_back(
            fmt::format("the side file tags a volume on a node '{}', and the scene has none left for it", name));
}

const Json* SideNodes::tagOf(int node, const std::string& extension) const {
    const auto tagIn = [&](const Json& entry) { return entry.contains(extension) ? &entry.at(extension) : nullptr; };
    if (const auto key = scene_.singledOut.find(node); key != scene_.singledOut.end())
        if (const Json* tag = tagIn(side_.nodes.at(key->second))) return tag;
    const auto entry = side_.nodes.find(scene_.nodes[node].name);
    return entry == side_.nodes.end() || singlesOutNode(*entry) ? nullptr : tagIn(*entry);
}

}  // namespace lt
