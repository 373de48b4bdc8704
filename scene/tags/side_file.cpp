#include "scene/tags/side_file.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "scene/lamp_groups.h"
#include "scene/tags/tag_shapes.h"

namespace lt {
namespace {

AcceptRule ruleFrom(const Json& item) {
    return {item.value("kind", ""), item.value("node", ""), item.value("area", ""), item.value("reason", "")};
}

// A misspelt key would make a rule accept more than was meant.
bool isAcceptRule(const Json& item) {
    const auto known = std::ranges::count_if(std::array{"kind", "node", "area", "reason"}, [&](const char* key) {
        return item.contains(key) && item[key].is_string();
    });
    return item.is_object() && size_t(known) == item.size() && !ruleFrom(item).isEmpty() &&
           !ruleFrom(item).reason.empty();
}

bool isBookmark(const Json& item) {
    const auto isWithin = [](const Json& value, double min, double max) {
        return value.is_number() && value >= min && value <= max;
    };
    const auto isPoint = [&](const char* key) {
        return item.contains(key) && item[key].is_array() && item[key].size() == 3 &&
               std::ranges::all_of(item[key], [&](const Json& value) { return isWithin(value, -1e9, 1e9); });
    };
    return isPoint("eye") && isPoint("target") && item["eye"] != item["target"] &&
           isWithin(item.value("fov", Json(1)), 0.01, 179);
}

std::filesystem::path sideFileOf(const std::filesystem::path& scene) {
    const auto [own, shared] = sideFilePaths(scene);
    std::error_code unreadable;
    return exists(own, unreadable) ? own : shared;
}

}  // namespace

const std::array<SidePart, 9> kSideParts{{
    {"settings", &SideFile::settings, "an object", [](const Json&) { return true; }},
    {"nodes", &SideFile::nodes, "an object of objects", [](const Json& item) { return item.is_object(); }},
    {"volumes", &SideFile::volumes, "an array of objects", [](const Json& item) { return item.is_object(); }},
    {"accepted", &SideFile::accepted, "an object of reasons, by the findings' IDs",
     [](const Json& item) { return item.is_string(); }},
    {"acceptRules", &SideFile::acceptRules,
     "an array of rules, each with a 'reason' and one or more of 'kind', 'node' and 'area', all as text", isAcceptRule},
    {"bookmarks", &SideFile::bookmarks,
     "an object of cameras, each with an 'eye' and a different 'target' as [x, y, z], and perhaps a 'fov' in degrees",
     isBookmark},
    {"acceptedFaults", &SideFile::acceptedFaults, "an object of arrays of places, as 'accept' writes it",
     [](const Json& item) { return item.is_array() && std::ranges::all_of(item, &Json::is_object); }},
    {"lamps", &SideFile::lamps, "an object of lamps by name, each an object or null",
     [](const Json& item) { return item.is_object() || item.is_null(); }},
    {"lampGroups", &SideFile::lampGroups, "an object of factors from 0 to 1000, by the groups' names",
     [](const Json& item) { return item.is_number() && item >= 0 && item <= kMaxLampFactor; }},
}};

// "house.lighttight.json" serves house.glb and house.gltf alike; "house.glb.lighttight.json" is for one alone.
std::array<std::filesystem::path, 2> sideFilePaths(const std::filesystem::path& scene) {
    return {scene.string() + ".lighttight.json", std::filesystem::path{scene}.replace_extension(".lighttight.json")};
}

FileLock lockSideFile(const std::filesystem::path& scene) {
    return FileLock{sideFileOf(scene)};
}

SideFile readSideFile(const std::filesystem::path& scene) {
    SideFile side{sideFileOf(scene)};
    if (std::error_code unreadable; !exists(side.path, unreadable)) return side;

    const std::string text = readFile(side.path);
    const Json root = parseJson(text, side.path);
    side.repeatedKey = repeatedKey(text);
    if (!root.is_object()) throw InputError{side.path, R"(must be an object, such as {"settings": {}, "nodes": {}})"};
    if (root.value("version", Json(1)) != 1)
        throw InputError{side.path, fmt::format("has version {}, and this program reads version 1; update Lighttight",
                                                quoteJson(root["version"]))};
    for (const auto& [key, value] : root.items()) {
        if (key == "version" || key == "$schema") continue;
        const auto* part = std::ranges::find(kSideParts, key, &SidePart::key);
        if (part == kSideParts.end()) {
            std::vector<std::string> keys{"version"};
            for (const SidePart& known : kSideParts) keys.emplace_back(known.key);
            throw InputError{side.path, fmt::format("has the key '{}', and takes only {}{}", key, fmt::join(keys, ", "),
                                                    didYouMean(key, keys))};
        }
        if (value.type() != (side.*part->value).type() || !std::ranges::all_of(value, part->holds))
            throw InputError{side.path, fmt::format("'{}' must be {}", key, part->form)};
        side.*part->value = value;
    }
    return side;
}

void writeSideFile(const SideFile& side) {
    std::error_code unreadable;
    const std::string text = exists(side.path, unreadable) ? readFile(side.path) : R"({"version": 1})";
    Json root = parseJson(text, side.path);
    if (const auto key = repeatedKey(text))
        throw InputError{side.path,
                         fmt::format("it has the key '{}' twice, and writing it would lose one; join the two", *key)};
    for (const SidePart& part : kSideParts)
        if (!(side.*part.value).empty() || root.contains(part.key)) root[part.key] = side.*part.value;
    writeFileAtomically(side.path, formatJson(root));
}

SideFile flattened(SideFile side) {
    Json flat = Json::object();
    for (const auto& [key, value] : side.settings.items()) {
        if (!value.is_object())
            flat[key] = value;
        else
            for (const auto& [inner, innerValue] : value.items()) flat[key + "." += inner] = innerValue;
    }
    side.settings = std::move(flat);
    return side;
}

std::vector<AcceptRule> acceptRulesOf(const SideFile& side) {
    std::vector<AcceptRule> rules;
    std::ranges::transform(side.acceptRules, std::back_inserter(rules), ruleFrom);
    return rules;
}

void addAcceptRule(SideFile& side, const AcceptRule& rule) {
    Json item = Json::object();
    for (const auto& [key, text] :
         {std::pair{"kind", rule.kind}, {"node", rule.node}, {"area", rule.area}, {"reason", rule.reason}})
        if (!text.empty()) item[key] = text;
    const auto same = std::ranges::find_if(side.acceptRules, [&](const Json& other) {
        const AcceptRule old = ruleFrom(other);
        return old.kind == rule.kind && old.node == rule.node && old.area == rule.area;
    });
    if (same == side.acceptRules.end())
        side.acceptRules.push_back(std::move(item));
    else
        *same = std::move(item);
}

std::optional<Bookmark> bookmarkOf(const SideFile& side, const std::string& name) {
    if (!side.bookmarks.contains(name)) return {};
    const Json& item = side.bookmarks[name];
    const auto pointOf = [](const Json& xyz) { return dvec3{double(xyz[0]), double(xyz[1]), double(xyz[2])}; };
    return Bookmark{pointOf(item["eye"]), pointOf(item["target"]), glm::radians(item.value("fov", glm::degrees(1.0f)))};
}

void setBookmark(SideFile& side, const std::string& name, const Bookmark& bookmark) {
    const auto numbersOf = [](dvec3 point) { return Json{rounded(point.x), rounded(point.y), rounded(point.z)}; };
    side.bookmarks[name] = {{"eye", numbersOf(bookmark.eye)},
                            {"target", numbersOf(bookmark.target)},
                            {"fov", rounded(glm::degrees(bookmark.yFov))}};
}

}  // namespace lt
