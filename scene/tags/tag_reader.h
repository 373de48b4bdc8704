#pragma once

#include "base/settings.h"
#include "scene/pose.h"
#include "scene/tags/side_file.h"

namespace lt {

/// What the file says of one of the scene's nodes.
struct NodeSource {
    int mesh = -1;
    int skin = -1;
    bool isCamera = false;
    Json extensions = Json::object();
    Json extras = Json::object();
    Json meshExtras = Json::object();
    std::vector<dmat4> placements{dmat4{1}};
    bool matchesIgnored = false;  ///< its name matches scene.ignore
    bool matchesCharacters = false;
};

/// Sorts the nodes into volumes and instances, and sets the scene's origin and bounds. Those are an
/// `earlier` tagging's, if there is one with the same instances.
void applyTags(Scene& scene, std::span<const NodeSource> sources, const SideFile& side, const SceneSettings& settings,
               const Scene* earlier);

}  // namespace lt
