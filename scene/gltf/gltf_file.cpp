#include "scene/gltf/gltf_file.h"

#include <fmt/core.h>

#include <cstring>
#include <nlohmann/json.hpp>
#include <set>

#include "base/error.h"
#include "base/files.h"
#include "scene/gltf/gltf_compression.h"
#include "scene/gltf/gltf_extensions.h"

namespace lt {
namespace {

constexpr size_t kMaxElements = 150'000'000;
/// A small file could ask for any number of zeros, or for the same data again and again.
constexpr size_t kMaxValuesWithNoData = 30'000'000;
constexpr size_t kMaxValues = 2'000'000'000;

template <class T>
double load(const uint8_t* bytes, bool normalized) {
    T value;
    std::memcpy(&value, bytes, sizeof value);
    return normalized ? std::max(double(value) / std::numeric_limits<T>::max(), -1.0) : double(value);
}

double loadComponent(const uint8_t* bytes, int type, bool normalized) {
    switch (type) {
        case gltf::kByte:
            return load<int8_t>(bytes, normalized);
        case gltf::kUnsignedByte:
            return load<uint8_t>(bytes, normalized);
        case gltf::kShort:
            return load<int16_t>(bytes, normalized);
        case gltf::kUnsignedShort:
            return load<uint16_t>(bytes, normalized);
        case gltf::kUnsignedInt:
            return load<uint32_t>(bytes, false);
        case gltf::kFloat:
            return load<float>(bytes, false);
        default:
            return NAN;
    }
}

std::vector<std::string> readBuffers(GltfContainer& file) {
    std::vector<std::string> buffers;
    for (const Json& buffer : file.root.value("buffers", Json::array())) {
        const std::string uri = buffer.value("uri", "");
        if (const Json packed = meshoptOf(buffer); packed.is_object() && packed.value("fallback", false)) {
            buffers.emplace_back();  // it is for readers that lack the codec
            file.note(uri);
            continue;
        }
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
        std::vector<std::string> buffers = readBuffers(container);
        roundingSteps = decompress(container, buffers);
        for (std::string& bytes : buffers) buffers_.push_back(std::make_shared<const std::string>(std::move(bytes)));
        translateExtensions(container.root);
        model = gltf::readModel(container.root);
        std::set<int> sources;
        for (const gltf::Texture& texture : model.textures) sources.insert(texture.source);
        for (const Json& image : container.root.value("images", Json::array())) {
            const bool isUsed = sources.contains(int(images.size()));
            if (!isUsed) container.note(image.value("uri", ""));
            images.push_back(isUsed ? findImage(container, image) : nullptr);
        }
    } catch (const gltf::FormError& error) {
        fail(fmt::format("is not whole, valid glTF ({} {})", error.where, error.what));
    } catch (const Json::exception& error) {
        const std::string_view reason = error.what();
        fail(fmt::format("is not whole, valid glTF ({:.200})", reason.substr(reason.find(']') + 2)));
    }
    files = std::move(container.files);
}

std::unique_ptr<SceneImage> GltfFile::findImage(GltfContainer& container, const Json& entry) {
    const std::string uri = entry.value("uri", "");
    const bool isEmbedded = uri.empty() || uri.starts_with("data:");
    const std::string label =
        fmt::format("image {} ('{:.80}')", images.size(), isEmbedded ? entry.value("name", "") : uri);
    SceneImage::Source source;
    std::string problem = "is missing";
    if (uri.empty()) {
        const int view = int(std::clamp(entry.value("bufferView", -1.0), -1.0, 1e9));
        const auto bytes = bytesOf(view, 0, item(model.bufferViews, view, "buffer view").byteLength);
        source = {
            {}, buffers_[model.bufferViews[view].buffer], {reinterpret_cast<const char*>(bytes.data()), bytes.size()}};
    } else {
        try {
            if (!isEmbedded) source.file = container.locate(uri).value_or("");
            source.buffer = std::make_shared<const std::string>(
                source.file.empty() ? container.readUri(uri).value_or("") : readFile(source.file));
            source.bytes = *source.buffer;
        } catch (const InputError& refusal) {
            problem = fmt::format("is not read ({})", refusal.what());
        }
    }
    if (const auto size = imageSize(source.bytes)) {
        if (!source.file.empty()) source = {source.file};
        return std::make_unique<SceneImage>(label, std::move(source), ivec2{(*size)[0], (*size)[1]});
    }
    if (!source.bytes.empty())
        problem = fmt::format("is not a PNG, JPEG or WebP of at most {} pixels a side", kMaxImageSide);
    warnings.push_back(fmt::format("{} {}; its materials go without it", label, problem));
    return nullptr;
}

void GltfFile::fail(const std::string& problem) const {
    throw InputError{path, "it " + problem + "; export it again"};
}

vec4 GltfFile::Numbers::at(size_t i, vec4 padding) const {
    for (size_t c = 0; c < std::min<size_t>(width, 4); ++c) padding[int(c)] = float(values[i * width + c]);
    return padding;
}

std::span<const uint8_t> GltfFile::bytesOf(int view, size_t offset, size_t length) const {
    const gltf::BufferView& range = item(model.bufferViews, view, "buffer view");
    const std::string& data = *item(buffers_, range.buffer, "buffer");
    if (range.byteOffset > data.size() || range.byteLength > data.size() - range.byteOffset ||
        offset > range.byteLength || length > range.byteLength - offset)
        fail(fmt::format("has data that runs past the end of buffer view {}", view));
    return {reinterpret_cast<const uint8_t*>(data.data()) + range.byteOffset + offset, length};
}

void GltfFile::readElements(Numbers& out, const gltf::Elements& elements, size_t count, bool normalized) const {
    const auto [view, offset, component] = elements;
    const size_t size = gltf::sizeOfComponent(component);
    if (size == 0 || count > kMaxElements) fail("has an accessor of an unknown type or an impossible size");
    if (count == 0) return;
    const size_t stride = std::max(item(model.bufferViews, view, "buffer view").byteStride, out.width * size);
    const uint8_t* bytes = bytesOf(view, offset, (count - 1) * stride + out.width * size).data();
    out.values.reserve(count * out.width);
    for (size_t i = 0; i < count; ++i)
        for (size_t c = 0; c < out.width; ++c)
            out.values.push_back(loadComponent(bytes + i * stride + c * size, component, normalized));
}

GltfFile::Numbers GltfFile::read(int accessor) const {
    const gltf::Accessor& a = item(model.accessors, accessor, "accessor");
    if (a.count > kMaxElements) fail(fmt::format("has {} elements in accessor {}", a.count, accessor));
    Numbers numbers{a.width};
    valuesRead_ += a.count * numbers.width;
    if (valuesRead_ > kMaxValues || (a.bufferView < 0 && a.count * numbers.width > kMaxValuesWithNoData))
        fail(fmt::format("has far more elements than data, by accessor {}", accessor));
    if (a.bufferView >= 0)
        readElements(numbers, a, a.count, a.normalized);
    else
        numbers.values.resize(a.count * numbers.width);

    if (a.sparseCount > 0) {
        Numbers indices{1};
        Numbers values{numbers.width};
        readElements(indices, a.sparseIndices, a.sparseCount, false);
        readElements(values, a.sparseValues, a.sparseCount, a.normalized);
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

}  // namespace lt
