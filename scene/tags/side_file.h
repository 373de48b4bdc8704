#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>

#include "base/json.h"

namespace lt {

/// SCENE.lighttight.json: tags and settings that override the scene's own, so that they survive its next export.
struct SideFile {
    std::filesystem::path path;
    Json settings = Json::object();
    Json nodes = Json::object();     ///< by node name, an object of tags; a null tag removes the scene's
    Json volumes = Json::array();    ///< glTF nodes to add, each with its tag among its keys
    Json accepted = Json::object();  ///< by a finding's ID, the reason why it may stay
};

/// An empty one if the scene has none.
SideFile readSideFile(const std::filesystem::path& scene);

void writeSideFile(const SideFile& side);

}  // namespace lt
