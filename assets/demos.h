#pragma once

#include <filesystem>

namespace lt::demos {

/// Each writes its scene, and any side file, into a folder.
void writeTownhouse(const std::filesystem::path& folder);
void writeShrine(const std::filesystem::path& folder);
void writeLeakyHouse(const std::filesystem::path& folder);

}  // namespace lt::demos
