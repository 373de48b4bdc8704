#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/json.h"
#include "geometry/geometry.h"

namespace lt {

/// SCENE.lighttight.json: tags and settings that override the scene's own, so that they survive its next export.
struct SideFile {
    std::filesystem::path path;
    Json settings = Json::object();
    Json nodes = Json::object();       ///< by node name, an object of tags; a null tag removes the scene's
    Json volumes = Json::array();      ///< glTF nodes to add, each with its tag among its keys
    Json accepted = Json::object();    ///< by a finding's ID, the reason why it may stay
    Json acceptRules = Json::array();  ///< each as an AcceptRule
    Json bookmarks = Json::object();   ///< by name, each as a Bookmark
    Json acceptedFaults =
        Json::object();                ///< by an accepted ID, where its places were and how bad, as a report has them
    Json lamps = Json::object();       ///< by a lamp's name, the keys that go over its own; null removes it
    Json lampGroups = Json::object();  ///< by a group's name, how bright it is at first
    std::optional<std::string> repeatedKey;  ///< that the file has twice
};

/// One of a side file's keys.
struct SidePart {
    const char* key;
    Json SideFile::* value;
    const char* form;  ///< for messages
    bool (*holds)(const Json& item);
};
extern const std::array<SidePart, 9> kSideParts;

/// The two names that a scene's side file may have. The first is looked for first.
std::array<std::filesystem::path, 2> sideFilePaths(const std::filesystem::path& scene);

/// Whoever changes the side file holds this from reading it to writing it.
FileLock lockSideFile(const std::filesystem::path& scene);

/// An empty one if the scene has none.
SideFile readSideFile(const std::filesystem::path& scene);

/// Throws InputError if the file that is there has a repeated key, as one of its values would be lost.
void writeSideFile(const SideFile& side);

/// With dotted keys in place of nested ones, so that each setting has one entry.
SideFile flattened(SideFile side);

/// Lets every finding stay that fits all of its first three fields. An empty one fits anything.
struct AcceptRule {
    std::string kind;
    std::string node, area;  ///< patterns, for matchesPattern()
    std::string reason;

    bool isEmpty() const { return kind.empty() && node.empty() && area.empty(); }
};
std::vector<AcceptRule> acceptRulesOf(const SideFile& side);
/// It takes the place of a rule that differs only in its reason.
void addAcceptRule(SideFile& side, const AcceptRule& rule);

/// A saved camera. Its points are in metres, as those of --eye and --target are.
struct Bookmark {
    dvec3 eye, target;
    float yFov = 1;
};
std::optional<Bookmark> bookmarkOf(const SideFile& side, const std::string& name);
void setBookmark(SideFile& side, const std::string& name, const Bookmark& bookmark);

}  // namespace lt
