#include "scene/tags/tag_forms.h"

#include "base/text.h"
#include "scene/tags/look.h"
#include "scene/tags/tag_shapes.h"

namespace lt {
namespace {

/// By Role.
constexpr std::array<std::string_view, 5> kRoleNames{"static", "dynamic", "character", "ignore", "sky"};

Json plainValue(const TagValues& tag, const std::string& key) {
    if (key == "name" || key == "visArea" || key == "group") return tag.text(key).value_or("");
    if (key == "role") return kRoleNames[size_t(readRole(tag).value_or(Role::Static))];
    if (key == "open" || key == "door" || key == "castsShadow" || key == "inferred")
        return tag.flag(key).value_or(false);
    if (key == "joins") return tag.names(key);
    if (key == "mesh") return size_t(tag.number(key, 0, 1e9).value_or(0));
    if (key != "box" && key != "footprint" && key != "triangles" && key != kTintKey)
        return tag.number(key, -1e9, 1e9).value_or(0);
    std::vector<double> numbers = tag.numbers(key, "numbers");
    if (key == kTintKey) numbers.resize(3);
    if (key != "footprint") return numbers;
    Json points = Json::array();
    for (size_t i = 0; i + 1 < numbers.size(); i += 2) points.push_back({numbers[i], numbers[i + 1]});
    return points;
}

}  // namespace

const std::vector<TagForm>& tagForms() {
    const auto formOf = [](VolumeKind kind, std::vector<std::string> keys, const char* oneMore) {
        keys.insert(keys.end(), {oneMore, "name", "inferred", "box", "footprint", "height", "mesh", "triangles"});
        return TagForm{kind, kVolumeExtensions[size_t(kind)], kVolumePrefixes[size_t(kind)], std::move(keys)};
    };
    static const std::vector<TagForm> forms{formOf(VolumeKind::Area, {}, "cellSize"),
                                            formOf(VolumeKind::Portal, {"joins", "door"}, "open"),
                                            formOf(VolumeKind::SceneBox, lookKeyNames(), "priority")};
    return forms;
}

std::optional<Role> readRole(const TagValues& tag) {
    const std::optional<std::string> word = tag.text("role");
    if (!word) return {};
    const auto* role = std::ranges::find(kRoleNames, lowerCase(*word));
    if (role == kRoleNames.end()) tag.reject("role", "static, dynamic, character, sky or ignore");
    return Role(role - kRoleNames.begin());
}

Node readSideVolume(const Json& entry, TagValues values, std::vector<std::string>& warnings) {
    values.add(entry, {"name", "translation", "rotation", "scale", "LT_vis_area", "LT_portal", "LT_scene_box"}, true,
               warnings);
    Node node{.name = values.text("name").value_or("")};
    if (const auto v = values.numbers("translation", 3, "[x, y, z]"); !v.empty())
        node.transform.translation = {v[0], v[1], v[2]};
    if (const auto v = values.numbers("scale", 3, "[x, y, z]"); !v.empty()) node.transform.scale = {v[0], v[1], v[2]};
    if (const auto v = values.numbers("rotation", 4, "[x, y, z, w]"); !v.empty())
        node.transform.rotation = normalize(glm::dquat{v[3], v[0], v[1], v[2]});
    return node;
}

Json plainTag(const std::string& extension, Json tag, TagValues values) {
    const auto form = std::ranges::find(tagForms(), extension, &TagForm::extension);
    const std::vector<std::string> keys = form != tagForms().end() ? form->keys
                                          : extension == "LT_lamp"
                                              ? std::vector<std::string>{"castsShadow", "radius", "group"}
                                              : std::vector<std::string>{"visArea", "role", "castsShadow"};
    std::vector<std::string> ignored;  // reading the tag has given them
    values.add(tag, keys, true, ignored);
    const auto* shape = std::ranges::find_if(kShapeKeys, [&](const char* key) { return values.has(key); });
    for (const std::string& key : keys) {
        if (!values.has(key)) continue;
        const bool isUnusedShape =
            std::ranges::count(kShapeKeys, key) > 0
                ? key != *shape
                : key == "height" && shape != kShapeKeys.end() && *shape != std::string_view{"footprint"};
        if (isUnusedShape)
            tag.erase(key);
        else
            tag[key] = plainValue(values, key);
    }
    for (const char* key : {"extensions", "extras"})
        if (tag.contains(key) && !tag[key].is_object()) tag.erase(key);
    return tag;
}

}  // namespace lt
