#include "scene/gltf/gltf_container.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>

#include "base/error.h"
#include "base/files.h"
#include "base/platform/file_system.h"
#include "base/text.h"

namespace lt {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kBinaryChunk{"BIN\0", 4};

uint32_t wordAt(std::string_view bytes, size_t offset) {
    uint32_t word = 0;
    std::memcpy(&word, bytes.data() + offset, sizeof word);
    return word;
}

/// Gives the JSON chunk and the binary one.
std::pair<std::string_view, std::string_view> splitGlb(std::string_view glb, const GltfContainer& file) {
    constexpr size_t kHeader = 12;
    constexpr size_t kChunkHeader = 8;
    const auto cutOff = [&] {
        return InputError{file.path, fmt::format("it is cut off after {} bytes; export or copy it again", glb.size())};
    };
    if (glb.size() < kHeader + kChunkHeader) throw cutOff();
    if (wordAt(glb, 4) != 2)
        throw InputError{file.path, fmt::format("it is glTF {}; export it as glTF 2.0", wordAt(glb, 4))};
    if (glb.size() < wordAt(glb, 8)) throw cutOff();
    std::string_view json;
    std::string_view binary;
    for (std::string_view rest = glb.substr(0, std::max<size_t>(wordAt(glb, 8), kHeader)).substr(kHeader);
         rest.size() >= kChunkHeader;) {
        const size_t length = wordAt(rest, 0);
        if (length > rest.size() - kChunkHeader) throw cutOff();
        if (rest.substr(4, 4) == "JSON" && json.empty()) json = rest.substr(kChunkHeader, length);
        if (rest.substr(4, 4) == kBinaryChunk && binary.empty()) binary = rest.substr(kChunkHeader, length);
        rest.remove_prefix(kChunkHeader + length);
    }
    return {json, binary};
}

/// glTF lets an integer be written as 5.0 or 5e0. Extras stay as they are: to a modelling tool, that is their type.
void makeIntegers(Json& value) {
    if (value.is_number_float()) {
        const double number = value;
        if (number == std::floor(number) && !std::signbit(number) && number < 0x1p53) value = uint64_t(number);
    } else if (value.is_structured()) {
        for (auto item = value.begin(); item != value.end(); ++item)
            if (!value.is_object() || item.key() != "extras") makeIntegers(*item);
    }
}

void checkVersion(const Json& root, const fs::path& path) {
    if (!root.is_object() || !root.contains("asset") || !root["asset"].is_object())
        throw InputError{path, "it is JSON but not glTF, as it has no 'asset'; give a .gltf or .glb file"};
    const Json version = root["asset"].value("minVersion", root["asset"].value("version", Json{}));
    const bool anyMinor = !root["asset"].contains("minVersion");
    if (!version.is_string() || !(anyMinor ? version.get<std::string>().starts_with("2.") : version == "2.0"))
        throw InputError{path, fmt::format("it needs glTF version {}; export it as glTF 2.0", quoteJson(version))};
}

std::string withoutEscapes(std::string_view uri) {
    std::string text;
    for (size_t i = 0; i < uri.size(); ++i) {
        uint8_t code = 0;
        const bool isEscape = uri[i] == '%' && i + 2 < uri.size() &&
                              std::from_chars(&uri[i + 1], &uri[i + 1] + 2, code, 16).ptr == &uri[i + 1] + 2 &&
                              code != 0;
        text += isEscape ? char(code) : uri[i];
        if (isEscape) i += 2;
    }
    return text;
}

}  // namespace

GltfContainer readContainer(const fs::path& path, bool mayReadOutside) {
    if (std::error_code unknown; fs::file_size(path, unknown) > UINT32_MAX && !unknown)
        throw InputError{path, "it is over 4 GB; split the level"};
    std::string bytes = readFile(path);
    GltfContainer file{.path = path, .mayReadOutside = mayReadOutside};
    const auto [json, binary] =
        bytes.starts_with("glTF") ? splitGlb(bytes, file) : std::pair{std::string_view{bytes}, std::string_view{}};
    file.root = parseJson(json, path);
    checkVersion(file.root, path);
    makeIntegers(file.root);
    if (!binary.empty()) {  // in place, as it may be gigabytes
        bytes.erase(0, size_t(binary.data() - bytes.data())).resize(binary.size());
        file.binary = std::move(bytes);
    }
    return file;
}

std::optional<std::string> GltfContainer::readUri(const std::string& uri) {
    if (uri.starts_with("data:")) {
        const size_t comma = uri.find(";base64,");
        if (comma == std::string::npos)
            throw InputError{path, "it has a data URI that is not in base64; export it again"};
        return fromBase64(std::string_view{uri}.substr(comma + 8));
    }
    const std::optional<fs::path> file = locate(uri);
    return file ? std::optional{readFile(*file)} : std::nullopt;
}

std::optional<fs::path> GltfContainer::locate(const std::string& uri) {
    if (const size_t scheme = uri.find_first_of(":/\\");
        (scheme != std::string::npos && uri[scheme] == ':' && scheme > 1 && !uri.starts_with("file:")) ||
        uri.starts_with("//"))
        throw InputError{
            path, fmt::format("it refers to '{:.100}', and Lighttight reads no network; put that file beside the scene",
                              uri)};

    const fs::path folder = platform::realPath(fs::absolute(path).parent_path());
    // Exporters write both "a%20b.bin" and "100%.bin", and on Windows "textures\a.png".
    for (std::string name : {withoutEscapes(uri), uri}) {
        std::ranges::replace(name, '\\', '/');
        if (name.starts_with("file://")) name.erase(0, 7);
        if (name.starts_with("//")) continue;  // Windows would log in to that server
        std::error_code unreadable;
        fs::path file = platform::realPath(folder / name, unreadable);
        files.push_back(file);
        if (!fs::is_regular_file(file, unreadable)) continue;
        if (!mayReadOutside && std::ranges::mismatch(folder, file).in1 != folder.end())
            throw InputError{path, fmt::format("it refers to '{:.100}', which is outside its folder; if you trust it, "
                                               "allow that with --set scene.outsideFiles=true",
                                               uri)};
        if (fs::file_size(file, unreadable) > UINT32_MAX) throw InputError{file, "it is over 4 GB; split the level"};
        return file;
    }
    return {};
}

void GltfContainer::note(const std::string& uri) try {
    if (!uri.empty() && !uri.starts_with("data:")) locate(uri);
} catch (const InputError&) {
    return;  // it is not read, so it does not matter where it is
}

std::string encodeGlb(const Json& root, std::string_view binary) {
    const auto word = [](size_t value) {
        const auto bytes = std::bit_cast<std::array<char, 4>>(uint32_t(value));
        return std::string{bytes.begin(), bytes.end()};
    };
    const auto chunk = [&](std::string_view type, std::string_view data, char padding) {
        return word((data.size() + 3) / 4 * 4).append(type).append(data).append(-data.size() % 4, padding);
    };
    const std::string chunks =
        chunk("JSON", root.dump(), ' ') + (binary.empty() ? "" : chunk(kBinaryChunk, binary, '\0'));
    if (chunks.size() > UINT32_MAX - 12) throw InputError{"a .glb cannot hold over 4 GB; write a .gltf"};
    return "glTF" + word(2) + word(12 + chunks.size()) + chunks;
}

}  // namespace lt
