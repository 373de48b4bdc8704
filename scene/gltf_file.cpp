#include "scene/gltf_file.h"

#include <fmt/core.h>

#include <cstring>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/files.h"

namespace lt {
namespace {

constexpr size_t kMaxElements = 150'000'000;

constexpr std::array kExtensions{"LT_vis_area",
                                 "LT_portal",
                                 "LT_scene_box",
                                 "LT_object",
                                 "KHR_mesh_quantization",
                                 "KHR_texture_transform",
                                 "KHR_materials_unlit",
                                 "KHR_materials_emissive_strength",
                                 "KHR_materials_transmission",
                                 "KHR_materials_ior",
                                 "EXT_mesh_gpu_instancing"};

bool isSupported(const std::string& extension) {
    return std::ranges::find(kExtensions, extension) != kExtensions.end();
}

bool keepImage(tinygltf::Image*, int index, std::string*, std::string*, int, int, const unsigned char* bytes, int size,
               void* owner) {
    auto& file = *static_cast<GltfFile*>(owner);
    // tinygltf does not check that an image's buffer view lies inside its buffer.
    const std::span data{bytes, size_t(size)};
    const bool overruns = std::ranges::any_of(file.model.bufferViews, [&](const tinygltf::BufferView& view) {
        return size_t(view.buffer) < file.model.buffers.size() &&
               view.byteOffset + view.byteLength > file.model.buffers[view.buffer].data.size();
    });
    file.images.resize(std::max<size_t>(file.images.size(), index + 1));
    if (!overruns) file.images[index] = decodeImage(data).value_or(Image{});
    return true;
}

template <class T>
double load(const uint8_t* bytes, bool normalized) {
    T value;
    std::memcpy(&value, bytes, sizeof value);
    return normalized ? std::max(double(value) / std::numeric_limits<T>::max(), -1.0) : double(value);
}

double loadComponent(const uint8_t* bytes, int type, bool normalized) {
    switch (type) {
        case TINYGLTF_COMPONENT_TYPE_BYTE:
            return load<int8_t>(bytes, normalized);
        case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE:
            return load<uint8_t>(bytes, normalized);
        case TINYGLTF_COMPONENT_TYPE_SHORT:
            return load<int16_t>(bytes, normalized);
        case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT:
            return load<uint16_t>(bytes, normalized);
        case TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT:
            return load<uint32_t>(bytes, false);
        case TINYGLTF_COMPONENT_TYPE_FLOAT:
            return load<float>(bytes, false);
        default:
            return NAN;
    }
}

/// The JSON chunk of a .glb, once its lengths are known to hold.
std::string_view jsonChunk(std::string_view glb, const std::filesystem::path& path) {
    std::array<uint32_t, 5> header{};  // magic, version, length, chunk length, chunk type
    std::memcpy(header.data(), glb.data(), std::min(glb.size(), sizeof header));
    if (glb.size() < sizeof header || glb.size() < header[2] || glb.size() - sizeof header < header[3])
        throw InputError{path, fmt::format("it is cut off after {} bytes; export or copy it again", glb.size())};
    if (header[1] != 2) throw InputError{path, fmt::format("it is glTF {}; export it as glTF 2.0", header[1])};
    return glb.substr(sizeof header, header[3]);
}

void checkRequirements(const Json& root, const std::filesystem::path& path) {
    if (!root.is_object() || !root.contains("asset") || !root["asset"].is_object())
        throw InputError{path, "it is JSON but not glTF, as it has no 'asset'; give a .gltf or .glb file"};
    const Json version = root["asset"].value("minVersion", root["asset"].value("version", Json{}));
    const bool anyMinor = !root["asset"].contains("minVersion");
    if (!version.is_string() || !(anyMinor ? version.get<std::string>().starts_with("2.") : version == "2.0"))
        throw InputError{path, fmt::format("it needs glTF version {}; export it as glTF 2.0", quoteJson(version))};
    for (const Json& extension : root.value("extensionsRequired", Json::array()))
        if (!extension.is_string() || !isSupported(extension))
            throw InputError{path,
                             fmt::format("it requires the extension {}, which Lighttight lacks; export it without",
                                         quoteJson(extension))};
}

}  // namespace

GltfFile::GltfFile(std::filesystem::path file) : path{std::move(file)} {
    const std::string bytes = readFile(path);
    if (bytes.size() > UINT32_MAX) throw InputError{path, "it is over 4 GB; split the level"};
    const bool binary = bytes.starts_with("glTF");
    checkRequirements(parseJson(binary ? jsonChunk(bytes, path) : bytes, path), path);

    tinygltf::TinyGLTF loader;
    loader.SetStoreOriginalJSONForExtrasAndExtensions(true);
    loader.SetImageLoader(keepImage, this);
    std::string error;
    std::string warning;
    const std::string folder = absolute(path).parent_path();
    const bool loaded =
        binary ? loader.LoadBinaryFromMemory(&model, &error, &warning, reinterpret_cast<const uint8_t*>(bytes.data()),
                                             uint(bytes.size()), folder)
               : loader.LoadASCIIFromString(&model, &error, &warning, bytes.data(), uint(bytes.size()), folder);
    if (!loaded) fail(fmt::format("is not whole, valid glTF ({:.300})", error.substr(0, error.find('\n'))));
    images.resize(model.images.size());
}

void GltfFile::fail(const std::string& problem) const {
    throw InputError{path, "it " + problem + "; export it again"};
}

vec4 GltfFile::Numbers::at(size_t i, vec4 padding) const {
    for (size_t c = 0; c < std::min<size_t>(width, 4); ++c) padding[int(c)] = float(values[i * width + c]);
    return padding;
}

std::span<const uint8_t> GltfFile::bytesOf(int view, size_t offset, size_t length) const {
    const tinygltf::BufferView& range = item(model.bufferViews, view, "buffer view");
    const std::vector<uint8_t>& data = item(model.buffers, range.buffer, "buffer").data;
    if (range.byteOffset > data.size() || range.byteLength > data.size() - range.byteOffset ||
        offset > range.byteLength || length > range.byteLength - offset)
        fail(fmt::format("has data that runs past the end of buffer view {}", view));
    return std::span{data}.subspan(range.byteOffset + offset, length);
}

void GltfFile::readElements(Numbers& out, int view, size_t offset, size_t count, int component, bool normalized) const {
    const int size = tinygltf::GetComponentSizeInBytes(component);
    if (size <= 0 || count > kMaxElements) fail("has an accessor of an unknown type or an impossible size");
    if (count == 0) return;
    const size_t stride = std::max(item(model.bufferViews, view, "buffer view").byteStride, out.width * size);
    const uint8_t* bytes = bytesOf(view, offset, (count - 1) * stride + out.width * size).data();
    out.values.reserve(count * out.width);
    for (size_t i = 0; i < count; ++i)
        for (size_t c = 0; c < out.width; ++c)
            out.values.push_back(loadComponent(bytes + i * stride + c * size, component, normalized));
}

GltfFile::Numbers GltfFile::read(int accessor) const {
    const tinygltf::Accessor& a = item(model.accessors, accessor, "accessor");
    if (a.count > kMaxElements) fail(fmt::format("has {} elements in accessor {}", a.count, accessor));
    Numbers numbers{size_t(tinygltf::GetNumComponentsInType(a.type))};
    if (a.bufferView >= 0)
        readElements(numbers, a.bufferView, a.byteOffset, a.count, a.componentType, a.normalized);
    else
        numbers.values.resize(a.count * numbers.width);

    if (a.sparse.isSparse) {
        const auto& s = a.sparse;
        Numbers indices{1};
        Numbers values{numbers.width};
        readElements(indices, s.indices.bufferView, s.indices.byteOffset, s.count, s.indices.componentType, false);
        readElements(values, s.values.bufferView, s.values.byteOffset, s.count, a.componentType, a.normalized);
        for (size_t i = 0; i < indices.count(); ++i) {
            if (!(indices.values[i] >= 0 && indices.values[i] < double(a.count)))
                fail(fmt::format("has a sparse index past the end of accessor {}", accessor));
            std::copy_n(&values.values[i * values.width], values.width,
                        &numbers.values[size_t(indices.values[i]) * values.width]);
        }
    }
    if (!std::ranges::all_of(numbers.values, [](double value) { return std::isfinite(value); }))
        fail(fmt::format("has a value that is not a number in accessor {}", accessor));
    return numbers;
}

Json GltfFile::json(const std::string& text) const {
    Json value = text.empty() ? Json{} : parseJson(text, path);
    return value.is_object() ? value : Json::object();
}

}  // namespace lt
