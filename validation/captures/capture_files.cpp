#include <fmt/core.h>

#include <charconv>
#include <map>

#include "base/error.h"
#include "base/text.h"
#include "validation/captures/captures.h"

namespace lt {

Capture openCapture(const std::string& argument) {
    constexpr size_t kMinFrames = 6;
    const size_t at = argument.rfind('@');
    Capture capture{argument.substr(0, at)};
    const char* last = argument.data() + argument.size();
    if (at == std::string::npos || std::from_chars(&argument[at] + 1, last, capture.fps).ptr != last ||
        !(capture.fps >= 1 && capture.fps <= 10000))
        throw InputError{
            fmt::format("--capture is '{}'; give a folder and its frame rate, such as frames@30", argument)};

    std::error_code error;
    std::map<uint64_t, std::filesystem::path> byNumber;
    for (const auto& entry : std::filesystem::directory_iterator{capture.folder, error}) {
        const std::string extension = lowerCase(entry.path().extension().string());
        const std::string stem = entry.path().stem().string();
        const size_t end = stem.find_last_of("0123456789");
        if ((extension != ".png" && extension != ".jpg" && extension != ".jpeg" && extension != ".exr") ||
            stem.starts_with('.') || end == std::string::npos)
            continue;
        uint64_t number = 0;
        std::from_chars(&stem[stem.find_last_not_of("0123456789", end) + 1], &stem[end] + 1, number);
        if (const auto [other, isNew] = byNumber.try_emplace(number, entry.path()); !isNew)
            throw InputError{capture.folder,
                             fmt::format("both {} and {} are frame {}; keep one sequence in a folder",
                                         other->second.filename().string(), entry.path().filename().string(), number)};
    }
    if (error) throw InputError{capture.folder, fmt::format("{}; give a folder of numbered frames", error.message())};
    for (const auto& [number, path] : byNumber) {
        if (const uint64_t expected = byNumber.begin()->first + capture.frames.size(); number != expected)
            throw InputError{
                capture.folder,
                fmt::format("frame {} is missing, and a gap would spoil the timing; record the shot again", expected)};
        capture.frames.push_back(path);
    }
    if (capture.frames.size() < kMinFrames)
        throw InputError{capture.folder, fmt::format("it has {} numbered PNG, JPEG or EXR frames; record at least {}",
                                                     capture.frames.size(), kMinFrames)};
    return capture;
}

}  // namespace lt
