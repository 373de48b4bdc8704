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

/// A level's place in a project.
struct LevelSlot {
    std::filesystem::path project;
    std::string folder;            ///< from the project's
    std::filesystem::path source;  ///< the scene
};

/// The record in a project's folder of what exports have written there.
constexpr const char* kProjectRecord = "lighttight-files.json";

/// Whether an export wrote that file of the project, whatever has become of it since.
bool wasExported(const std::filesystem::path& project, const std::string& path);

/// Throws InputError if the folder holds the export of another scene, or the record cannot be read.
void checkSlot(const LevelSlot& slot);

/// Writes the files and records them, while other exports wait. Those in the level's folder appear all at once. One of
/// Lighttight's that holds someone's changes is first copied to a new name, with a warning, so nothing is lost.
std::vector<std::string> writeProject(const LevelSlot& slot, const std::vector<ProjectFile>& files);

}  // namespace lt
