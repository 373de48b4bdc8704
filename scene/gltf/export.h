#pragma once

#include "base/settings.h"
#include "scene/tags/side_file.h"

namespace lt {

enum class TagStyle {
    Extensions,
    Names,  ///< meshes called VIS_x, PORTAL_x and SCENEBOX_x, which a modelling tool keeps
};

/// Writes `source` as a .glb or .gltf that has the side file's tags in it, and all else as it was. The side file's
/// other parts go into one beside the output. Throws InputError.
void exportScene(const std::filesystem::path& source, const SceneSettings& settings, SideFile side,
                 const std::filesystem::path& output, TagStyle style);

/// Throws InputError unless exportScene could write to the path, and it is not the source.
void checkExportPath(const std::filesystem::path& source, const std::filesystem::path& output, bool mayOverwrite);

}  // namespace lt
