#include "scene/gltf/gltf_file.h"

#include <fmt/core.h>

#include <cstring>
#include <nlohmann/json.hpp>

#include <set>
#include "base/error.h"
#include "scene/gltf/gltf_compression.h"

namespace lt {
namespace {

constexpr size_t kMaxElements = 150'000'000;
/// A small file could ask for any number of zeros, or for the same data again and again.
constexpr size_t kMaxValuesWithNoData = 30'000'000;
constexpr size_t kMaxValues = 2'000'000'000;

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
                                 "KHR_lights_punctual",
                                 "KHR_draco_mesh_compression",
                                 "EXT_meshopt_compression",
                                 "EXT_mesh_gpu_instancing"};

bool isSupported(const std::string& extension) {
    return std::ranges::find(kExtensions, extension) != kExtensions.end();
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

void checkExtensions(const GltfContainer& file, std::vector<std::string>& warnings) {
    for (const Json& extension : file.root.value("extensionsRequired", Json::array()))
        if (!extension.is_string() || !isSupported(extension))
            throw InputError{file.path,
                             fmt::format("it requires the extension {}, which Lighttight lacks; export it without",
                                         quoteJson(extension))};
    std::set<std::string> told;
    for (const Json& extension : file.root.value("extensionsUsed", Json::array()))
        if (extension.is_string() && !isSupported(extension) && told.insert(extension).second)
            warnings.push_back(
                fmt::format("it uses the extension {}, which Lighttight lacks and goes without", quoteJson(extension)));
}

std::vector<std::string> readBuffers(GltfContainer& file) {
    std::vector<std::string> buffers;
    for (const Json& buffer : file.root.value("buffers", Json::array())) {
        const std::string uri = buffer.value("uri", "");
        if (uri.empty()) {  // a .glb's chunk, or one that meshopt fills
            buffers.push_back(std::exchange(file.binary, {}));
            continue;
        }
        std::optional<std::string> bytes = file.readUri(uri);
        if (!bytes)
            throw InputError{file.path,
                             fmt::format("its data file '{:.100}' is missing; put it beside the scene", uri)};
        if (bytes->size() < asSize(buffer.value("byteLength", Json(0))))
            throw InputError{file.path,
                             fmt::format("its data '{:.40}' is cut off after {} bytes; export or copy it again", uri,
                                         bytes->size())};
        buffers.push_back(std::move(*bytes));
    }
    return buffers;
}

}  // namespace

GltfFile::GltfFile(std::filesystem::path file, bool mayReadOutside) : path{std::move(file)} {
    GltfContainer container = readContainer(path, mayReadOutside);
    try {
        checkExtensions(container, warnings);
        buffers_ = readBuffers(container);
        decompress(container, buffers_);

        // tinygltf would open any path, and knows neither codec, so it is given no buffers and no images.
        const Json imageList = container.root.value("images", Json::array());
        container.root.erase("buffers");
        container.root.erase("images");
        const std::string text = std::exchange(container.root, {}).dump();
        tinygltf::TinyGLTF loader;
        loader.SetStoreOriginalJSONForExtrasAndExtensions(true);
        std::string error;
        std::string warning;
        if (!loader.LoadASCIIFromString(&model, &error, &warning, text.data(), uint(text.size()), ""))
            fail(fmt::format("is not whole, valid glTF ({:.300})", error.substr(0, error.find('\n'))));
        for (const Json& image : imageList) images.push_back(readImage(container, image));
    } catch (const Json::exception& error) {
        const std::string_view reason = error.what();
        fail(fmt::format("is not whole, valid glTF ({:.200})", reason.substr(reason.find(']') + 2)));
    }
    files = std::move(container.files);
}

Image GltfFile::readImage(GltfContainer& container, const Json& entry) {
    const std::string uri = entry.value("uri", "");
    std::optional<std::string> own;
    std::span<const uint8_t> bytes;
    std::string problem = "is missing";
    if (uri.empty()) {
        const int view = int(std::clamp(entry.value("bufferView", -1.0), -1.0, 1e9));
        bytes = bytesOf(view, 0, item(model.bufferViews, view, "buffer view").byteLength);
    } else {
        try {
            own = container.readUri(uri);
        } catch (const InputError& refusal) {
            problem = fmt::format("is not read ({})", refusal.what());
        }
        if (own) bytes = {reinterpret_cast<const uint8_t*>(own->data()), own->size()};
    }
    if (!bytes.empty()) {
        if (std::optional<Image> image = decodeImage(bytes)) return std::move(*image);
        problem = fmt::format("is not a whole PNG or JPEG of at most {} pixels a side", kMaxImageSide);
    }
    warnings.push_back(fmt::format("image {} ('{:.80}') {}; its materials go without it", images.size(),
                                   uri.empty() || uri.starts_with("data:") ? entry.value("name", "") : uri, problem));
    return {};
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
    const std::string& data = item(buffers_, range.buffer, "buffer");
    if (range.byteOffset > data.size() || range.byteLength > data.size() - range.byteOffset ||
        offset > range.byteLength || length > range.byteLength - offset)
        fail(fmt::format("has data that runs past the end of buffer view {}", view));
    return {reinterpret_cast<const uint8_t*>(data.data()) + range.byteOffset + offset, length};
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
    valuesRead_ += a.count * numbers.width;
    if (valuesRead_ > kMaxValues || (a.bufferView < 0 && a.count * numbers.width > kMaxValuesWithNoData))
        fail(fmt::format("has far more elements than data, by accessor {}", accessor));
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
    if (!std::ranges::all_of(numbers.values, [](double value) { return std::abs(value) < 1e30; }))
        fail(fmt::format("has a value that is not a number, or is endless, in accessor {}", accessor));
    return numbers;
}

Json GltfFile::json(const std::string& text) const {
    Json value = text.empty() ? Json{} : parseJson(text, path);
    return value.is_object() ? value : Json::object();
}

}  // namespace lt
