#pragma once

#include <functional>

#include "scene/load.h"

namespace lt {

enum class TagStyle {
    Extensions,
    Names,  ///< meshes called VIS_x, PORTAL_x and SCENEBOX_x, which a modelling tool keeps
};

/// Writes `source` as a .glb or .gltf that has the side file's tags in it, and all else as it was. The side file's
/// other parts are added to the output's own. `amend` may add to the file's JSON. Gives warnings, and throws
/// InputError.
std::vector<std::string> exportScene(const SceneFile& source, SideFile side, const std::filesystem::path& output,
                                     TagStyle style, const std::function<void(Json&)>& amend = {});

/// Throws InputError unless exportScene could write to the path, and it is none of the source's files.
void checkExportPath(const SceneFile& source, const std::filesystem::path& output, bool mayOverwrite);

}  // namespace lt
