#pragma once

#include <filesystem>
#include <random>
#include <string>

namespace lt::test {

/// A new folder whose name has a space, and letters that no one code page holds. It is removed when this goes.
struct AwkwardFolder {
    AwkwardFolder() { create_directories(path); }
    ~AwkwardFolder() {
        std::error_code ignored;
        remove_all(path, ignored);
    }

    std::filesystem::path path =
        std::filesystem::temp_directory_path() / ("光の 部屋 ő 🏠 " + std::to_string(std::random_device{}()));
};

}  // namespace lt::test
