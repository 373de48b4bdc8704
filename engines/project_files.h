#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace lt {

/// One file of an engine's project.
struct ProjectFile {
    enum class Owner {
        Lighttight,  ///< always brought up to date
        User,        ///< a start for the user's own work: brought up to date only while it is as we wrote it
    };
    std::string path;  ///< from the project's folder
    std::string bytes;
    Owner owner = Owner::Lighttight;
};

/// The record in a project's folder of what exports have written there.
constexpr const char* kProjectRecord = "lighttight-files.json";

/// Whether an export wrote that file of the project, whatever has become of it since.
bool wasExported(const std::filesystem::path& folder, const std::string& path);

/// Writes the files and records them. One of Lighttight's that holds someone's changes is first copied to a new name,
/// with a warning, so nothing is lost.
std::vector<std::string> writeProject(const std::filesystem::path& folder, const std::vector<ProjectFile>& files);

}  // namespace lt
