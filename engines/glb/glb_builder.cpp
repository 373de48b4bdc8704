#include "engines/glb/glb_builder.h"

#include <set>

#include "base/error.h"
#include "scene/gltf/gltf_container.h"

namespace lt {
namespace {

// glTF takes these numbers from OpenGL.
constexpr int kGlUnsignedShort = 5123, kGlUnsignedInt = 5125, kGlFloat = 5126;
constexpr int kGlVertexBuffer = 34962, kGlIndexBuffer = 34963;

template <class Item>
std::string_view bytesOfList(std::span<const Item> items) {
    return {reinterpret_cast<const char*>(items.data()), items.size_bytes()};
}

void findExtensions(const Json& value, std::set<std::string>& names) {
    if (!value.is_structured()) return;
    for (const auto& [key, child] : value.items()) {
        if (key == "extras") continue;
        if (key == "extensions")
            for (const auto& extension : child.items()) names.insert(extension.key());
        findExtensions(child, names);
    }
}

}  // namespace

size_t GlbBuilder::add(const char* list, Json item) {
    root[list].push_back(std::move(item));
    return root[list].size() - 1;
}

size_t GlbBuilder::addView(std::string_view bytes) {
    constexpr size_t kMaxBytes = size_t{7} << 29;  // a .glb counts to 4 GB, and has its JSON too
    data_.append(-data_.size() % 4, '\0');
    const size_t view = add("bufferViews", {{"buffer", 0}, {"byteOffset", data_.size()}, {"byteLength", bytes.size()}});
    data_.append(bytes);
    if (data_.size() > kMaxBytes) throw InputError{"the level is too large for one .glb; split it"};
    return view;
}

size_t GlbBuilder::addAccessor(std::span<const float> values, size_t width, Use use) {
    const std::vector<uint16_t> joints(values.begin(), use == Use::Joints ? values.end() : values.begin());
    const size_t view = addView(use == Use::Joints ? bytesOfList(std::span{joints}) : bytesOfList(values));
    if (use != Use::Times && use != Use::Other) root["bufferViews"][view]["target"] = kGlVertexBuffer;
    Json accessor{{"bufferView", view},
                  {"componentType", use == Use::Joints ? kGlUnsignedShort : kGlFloat},
                  {"count", values.size() / width},
                  {"type", width == 1    ? "SCALAR"
                           : width == 16 ? "MAT4"
                                         : "VEC" + std::to_string(width)}};
    for (size_t c = 0; c < width && (use == Use::Positions || use == Use::Times); ++c) {
        vec2 range{values[c]};
        for (size_t i = c; i < values.size(); i += width)
            range = {std::min(range.x, values[i]), std::max(range.y, values[i])};
        accessor["min"].push_back(range.x);
        accessor["max"].push_back(range.y);
    }
    return add("accessors", std::move(accessor));
}

size_t GlbBuilder::addIndices(std::span<const uint> indices) {
    const bool areShort = std::ranges::max(indices) < 0xffffu;
    const std::vector<uint16_t> shorts(indices.begin(), areShort ? indices.end() : indices.begin());
    const size_t view = addView(areShort ? bytesOfList(std::span{shorts}) : bytesOfList(indices));
    root["bufferViews"][view]["target"] = kGlIndexBuffer;
    return add("accessors", {{"bufferView", view},
                             {"componentType", areShort ? kGlUnsignedShort : kGlUnsignedInt},
                             {"count", indices.size()},
                             {"type", "SCALAR"}});
}

std::string GlbBuilder::encode() {
    std::set<std::string> used;
    findExtensions(root, used);
    if (!used.empty()) root["extensionsUsed"] = used;
    if (used.contains("EXT_texture_webp")) root["extensionsRequired"] = {"EXT_texture_webp"};
    if (!data_.empty()) add("buffers", {{"byteLength", data_.size()}});
    return encodeGlb(root, data_);
}

}  // namespace lt
