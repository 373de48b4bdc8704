#pragma once

#include <filesystem>

#include <nlohmann/json.hpp>
#include <optional>
#include <vector>
#include "base/json.h"

namespace lt {

/// A .gltf or .glb as it is stored: JSON that keeps all it holds, in its order, and a .glb's binary chunk.
struct GltfContainer {
    std::filesystem::path path;
    Json root;
    std::string binary;
    bool mayReadOutside = false;               ///< of its folder
    std::vector<std::filesystem::path> files;  ///< that locate has looked for

    /// The file that a buffer's or an image's URI names; nothing if it is missing. Throws InputError for one that
    /// leads to a network, or out of the folder.
    std::optional<std::filesystem::path> locate(const std::string& uri);
    /// Only adds that file to `files`.
    void note(const std::string& uri);
    /// That file's bytes, or those of a data URI.
    std::optional<std::string> readUri(const std::string& uri);
};

/// Throws InputError unless it is whole glTF 2.0.
GltfContainer readContainer(const std::filesystem::path& path, bool mayReadOutside);

/// Puts the file's binary chunk first among the buffers; `binary` may be empty.
std::string encodeGlb(const Json& root, std::string_view binary);

}  // namespace lt
