#include "scene/tags/look.h"

#include <algorithm>

#include "base/error.h"
#include "scene/tags/tag_shapes.h"

namespace lt {

std::vector<std::string> lookKeyNames() {
    std::vector<std::string> names{kTintKey};
    for (const LookKey& key : kLookKeys) names.emplace_back(key.name);
    return names;
}

Look readLook(const TagValues& tag) {
    Look look;
    for (const LookKey& key : kLookKeys)
        look.*key.value = float(tag.number(key.name, key.range.x, key.range.y).value_or(look.*key.value));
    if (tag.has(kTintKey)) {
        const auto tint = tag.numbers(kTintKey, "[r, g, b]");  // Blender's colour properties may have an alpha
        if (tint.size() < 3 || tint.size() > 4 || std::ranges::min(tint) < 0)
            tag.reject(kTintKey, "[r, g, b], none below 0");
        look.tint = {tint[0], tint[1], tint[2]};
    }
    return look;
}

Look parseLook(const std::string& text) {
    const Json keys = Json::parse(text, nullptr, false);
    if (std::ranges::none_of(lookKeyNames(), [&](const std::string& key) { return keys.contains(key); }))
        throw InputError{"the clipboard holds no look; copy one first"};
    TagValues tag{"the clipboard", "its look"};
    std::vector<std::string> warnings;
    tag.add(keys, lookKeyNames(), false, warnings);
    return readLook(tag);
}

Json keysOf(const Look& look) {
    Json keys;
    for (const LookKey& key : kLookKeys) keys[key.name] = rounded(look.*key.value);
    keys[kTintKey] = {rounded(look.tint.x), rounded(look.tint.y), rounded(look.tint.z)};
    return keys;
}

Look mixLooks(const Look& a, const Look& b, float t) {
    Look mixed{.tint = mix(a.tint, b.tint, t)};
    for (const LookKey& key : kLookKeys) mixed.*key.value = glm::mix(a.*key.value, b.*key.value, t);
    mixed.transition = b.transition;
    return mixed;
}

}  // namespace lt
