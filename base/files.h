#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace lt {

std::string readFile(const std::filesystem::path& path);

/// Writes beside `path`, then renames over it, so a crash or a full disk leaves the earlier file whole.
/// Makes the folders that are missing.
void writeFileAtomically(const std::filesystem::path& path, std::string_view bytes);

/// A file that ships with the program, such as "townhouse/townhouse.glb".
std::filesystem::path assetPath(std::string_view name);

/// The text of a shader or a template, which is compiled into the program under its path from the project's root.
std::string_view embeddedFile(std::string_view path);

}  // namespace lt
