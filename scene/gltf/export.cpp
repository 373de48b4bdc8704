#include "scene/gltf/export.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include <utility>
#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "scene/gltf/gltf_container.h"
#include "scene/load.h"
#include "scene/tags/side_nodes.h"
#include "scene/tags/volume_edits.h"

namespace lt {
namespace {

namespace fs = std::filesystem;

size_t append(Json& list, Json item) {
    list.push_back(std::move(item));
    return list.size() - 1;
}

/// Patches the source's own JSON: tinygltf's writer would drop what it does not know.
class Exporter {
public:
    Exporter(GltfContainer source, const fs::path& output)
        : source_{std::move(source)}, root_{source_.root}, isBinary_{lowerCase(output.extension().string()) == ".glb"} {
        std::error_code differs;
        takeFilesAlong(!isBinary_ && fs::equivalent(fs::absolute(output).parent_path(),
                                                    fs::absolute(source_.path).parent_path(), differs));
    }

    /// `singledOut` has, by a node's index, the key of the entry that is for it alone.
    void retag(const Json& sideNodes, const std::map<size_t, std::string>& singledOut, TagStyle style) {
        for (size_t index = 0; !sideNodes.empty() && index < countOf("nodes"); ++index) {
            Json tags = sideNodes.value(root_["nodes"][index].value("name", ""), Json::object());
            if (singlesOutNode(tags)) tags.clear();
            if (singledOut.contains(index)) tags.update(sideNodes[singledOut.at(index)]);
            for (const auto& [extension, tag] : tags.items()) {
                if (!extension.starts_with("LT_")) continue;
                tag.is_null() ? removeTag(index, extension) : patchTag(index, extension, tag);
                if (style == TagStyle::Names) moveToExtras(index, extension);
            }
        }
        for (size_t index = 0; style == TagStyle::Names && index < countOf("nodes"); ++index)
            moveToExtras(index, "LT_object");
    }

    void addVolume(Json entry, TagStyle style) {
        const std::string name = entry.value("name", "");
        for (size_t kind = 0; kind < kVolumeExtensions.size(); ++kind) {
            const char* extension = kVolumeExtensions[kind];
            if (!entry.contains(extension)) continue;
            Json node{{"name", name}};
            Json tag = entry[extension];
            TagValues values{source_.path, fmt::format("the volume '{}'", name)};
            std::vector<std::string> ignored;
            values.add(entry, {"translation", "rotation", "scale"}, false, ignored);
            values.add(tag, {"box", "footprint", "height", "triangles"}, false, ignored);
            for (const char* key : {"translation", "rotation", "scale"})
                if (values.has(key)) node[key] = values.numbers(key, "numbers");
            const auto* shape = std::ranges::find_if(kShapeKeys, [&](const char* key) { return values.has(key); });
            const bool isNamed = style == TagStyle::Names && shape != kShapeKeys.end();
            if (isNamed || tag.contains("triangles")) {
                removeShape(tag);
                (isNamed ? node : tag)["mesh"] = addMesh(name, trianglesOf(readShape(values, *shape)));
            }
            if (isNamed) {
                node["name"] = kVolumePrefixes[kind] + tag.value("name", name);
                tag.erase("name");
                if (!tag.empty()) node["extras"] = asExtras(tag);
            } else {
                node["extensions"][use(extension)] = tag;
            }
            addRoot(std::move(node));
        }
    }

    std::string encode() {
        if (dataBuffer_) {
            Json& buffer = root_["buffers"][*dataBuffer_];
            buffer["byteLength"] = data_.size();
            if (!isBinary_ || *dataBuffer_ != 0)
                buffer["uri"] = dataUri("application/octet-stream", std::exchange(data_, {}));
        }
        return isBinary_ ? encodeGlb(root_, data_) : formatJson(root_);
    }

private:
    size_t countOf(const char* list) const { return root_.contains(list) ? root_[list].size() : 0; }

    /// Blender keeps no lists of text.
    static Json asExtras(Json tag) {
        if (tag.contains("joins") && tag["joins"].is_array())
            tag["joins"] = fmt::format("{}", fmt::join(tag["joins"].get<std::vector<std::string>>(), ", "));
        return tag;
    }

    void moveToExtras(size_t index, const std::string& extension) {
        Json& node = root_["nodes"][index];
        if (!node.contains("extensions") || !node["extensions"].contains(extension)) return;
        if (node.contains("extras") && !node["extras"].is_object()) return;  // another tool's, which must stay
        const Json tag = node["extensions"][extension];
        if (tag.is_object() && !tag.empty()) node["extras"].update(asExtras(tag));
        node["extensions"].erase(extension);
        if (node["extensions"].empty()) node.erase("extensions");
    }

    static std::string dataUri(const char* type, std::string_view bytes) {
        return fmt::format("data:{};base64,{}", type, base64(bytes));
    }

    /// The output holds the source's files, unless it `staysBeside` them. The first buffer becomes a .glb's chunk.
    void takeFilesAlong(bool staysBeside) {
        for (size_t i = 0; i < countOf("buffers"); ++i) {
            Json& buffer = root_["buffers"][i];
            const std::string uri = buffer.value("uri", "");
            const bool isChunk = i == 0 && (uri.empty() ? !source_.binary.empty() : isBinary_);
            if (!isChunk && (uri.empty() || staysBeside || uri.starts_with("data:"))) continue;
            std::string bytes = uri.empty() ? std::move(source_.binary) : source_.readUri(uri).value_or("");
            bytes.resize(std::min(bytes.size(), buffer.value("byteLength", bytes.size())));
            if (isChunk) {
                buffer.erase("uri");
                data_ = std::move(bytes);
                dataBuffer_ = 0;
            } else {
                buffer["uri"] = dataUri("application/octet-stream", bytes);
            }
        }
        for (size_t i = 0; !staysBeside && i < countOf("images"); ++i) {
            const std::string uri = root_["images"][i].value("uri", "data:");
            const auto bytes = uri.starts_with("data:") ? std::nullopt : source_.readUri(uri);
            if (!bytes) continue;
            const size_t view = addView(*bytes);
            Json& image = root_["images"][i];
            image.erase("uri");
            image["bufferView"] = view;
            image["mimeType"] = bytes->starts_with("\x89PNG")   ? "image/png"
                                : bytes->starts_with("RIFF")    ? "image/webp"
                                : bytes->starts_with("\xabKTX") ? "image/ktx2"
                                                                : "image/jpeg";
        }
    }

    size_t addView(std::string_view bytes, int target = 0) {
        if (!dataBuffer_) dataBuffer_ = append(root_["buffers"], Json::object());
        data_.append(-data_.size() % 4, '\0');
        Json view{{"buffer", *dataBuffer_}, {"byteOffset", data_.size()}, {"byteLength", bytes.size()}};
        if (target != 0) view["target"] = target;
        data_.append(bytes);
        return append(root_["bufferViews"], view);
    }

    /// With its corners shared, so that it can be edited.
    size_t addMesh(const std::string& name, const std::vector<Triangle>& triangles) {
        constexpr int kVertices = 34962, kIndices = 34963, kUnsignedInt = 5125, kFloat = 5126;
        std::map<std::array<float, 3>, uint> known;
        std::vector<vec3> corners;
        std::vector<uint> indices;
        for (const Triangle& triangle : triangles) {
            for (const vec3 corner : triangle.corners) {
                indices.push_back(
                    known.try_emplace({corner.x, corner.y, corner.z}, uint(corners.size())).first->second);
                if (indices.back() == corners.size()) corners.push_back(corner);
            }
        }
        const auto accessor = [&](const auto& items, int target, int component, const char* type) {
            const size_t view =
                addView({reinterpret_cast<const char*>(items.data()), items.size() * sizeof items[0]}, target);
            return append(
                root_["accessors"],
                {{"bufferView", view}, {"componentType", component}, {"count", items.size()}, {"type", type}});
        };
        const size_t positions = accessor(corners, kVertices, kFloat, "VEC3");
        const Box box = boundsOf(triangles);
        root_["accessors"][positions].update(
            {{"min", {box.min.x, box.min.y, box.min.z}}, {"max", {box.max.x, box.max.y, box.max.z}}});
        const Json primitive{{"attributes", {{"POSITION", positions}}},
                             {"indices", accessor(indices, kIndices, kUnsignedInt, "SCALAR")}};
        return append(root_["meshes"], {{"name", name}, {"primitives", Json::array({primitive})}});
    }

    void addRoot(Json node) {
        const size_t index = append(root_["nodes"], std::move(node));
        if (countOf("scenes") > 0) root_["scenes"][root_.value("scene", 0)]["nodes"].push_back(index);
    }

    std::string use(const std::string& extension) {
        Json& used = root_["extensionsUsed"];
        if (std::find(used.begin(), used.end(), extension) == used.end()) used.push_back(extension);
        return extension;
    }

    /// The prefix of the extension's volumes, if the node's name starts with it in any letter case; or else nothing.
    static std::string prefixIn(const Json& node, const std::string& extension) {
        const size_t kind = std::ranges::find(kVolumeExtensions, extension) - kVolumeExtensions.begin();
        if (kind == kVolumeExtensions.size() ||
            !lowerCase(node.value("name", "")).starts_with(lowerCase(kVolumePrefixes[kind])))
            return {};
        return std::string{kVolumePrefixes[kind]};
    }

    void patchTag(size_t index, const std::string& extension, Json patch) {
        if (patch.contains("triangles")) {
            TagValues values{source_.path, "a node of the side file"};
            std::vector<std::string> ignored;
            values.add(patch, {"triangles"}, false, ignored);
            removeShape(patch);
            patch["mesh"] = addMesh(extension, trianglesOf(readShape(values, "triangles")));
        }
        use(extension);
        Json& node = root_["nodes"][index];
        // Beside an extension, a volume's prefix counts only in capitals.
        if (const std::string prefix = prefixIn(node, extension);
            !prefix.empty() && !node.value("extensions", Json::object()).contains(extension))
            node["name"] = prefix + node.value("name", "").substr(prefix.size());
        if (node.contains("extras") && node["extras"].is_object()) {
            for (const auto& [key, value] : patch.items()) node["extras"].erase(key);
            if (hasShape(patch)) removeShape(node["extras"]);
        }
        Json& tag = node["extensions"][extension];
        if (hasShape(patch)) removeShape(tag);
        tag.merge_patch(patch);
    }

    /// A volume by name loses its prefix, and is ignored, so that its mesh stays unseen.
    void removeTag(size_t index, const std::string& extension) {
        Json& node = root_["nodes"][index];
        if (node.contains("extensions")) node["extensions"].erase(extension);
        if (std::ranges::count(kVolumeExtensions, extension) == 0)
            return patchTag(index, extension, {{"visArea", nullptr}, {"role", nullptr}});
        if (prefixIn(node, extension).empty()) return;
        node["name"] = "removed " + node.value("name", "");
        patchTag(index, "LT_object", {{"role", "ignore"}});
    }

    GltfContainer source_;
    Json& root_;
    bool isBinary_;
    std::optional<size_t> dataBuffer_;  ///< the one that new data goes into
    std::string data_;
};

/// Makes each of the scene's volumes that needs an extension one of the side file's, to be written as a named mesh.
void moveVolumesToSide(const Scene& scene, SideFile& side) {
    VolumeEditor editor{scene, side};
    for (const VolumeKind kind : {VolumeKind::Area, VolumeKind::Portal, VolumeKind::SceneBox}) {
        for (size_t i = 0; i < volumeCount(scene, kind); ++i) {
            const Volume& volume = volumeAt(scene, kind, i);
            if (volume.sideIndex >= 0 || volume.isNamed) continue;
            editor.place(refTo(scene, kind, i), placementOf(volume));
            if (volume.inferred) side.volumes.back()[kVolumeExtensions[size_t(kind)]]["inferred"] = true;
        }
    }
}

}  // namespace

void checkExportPath(const fs::path& source, const fs::path& output, bool mayOverwrite) {
    if (const std::string extension = lowerCase(output.extension().string());
        extension != ".glb" && extension != ".gltf")
        throw InputError{output, "give a name that ends in .glb or .gltf"};
    if (std::error_code missing; !mayOverwrite && fs::equivalent(source, output, missing))
        throw InputError{output, "that is the scene itself; choose another name, or add --overwrite"};
}

void exportScene(const fs::path& source, const SceneSettings& settings, SideFile side, const fs::path& output,
                 TagStyle style) {
    std::map<size_t, std::string> singledOut;
    if (style == TagStyle::Names || std::ranges::any_of(side.nodes, singlesOutNode)) {
        const SceneFile file{source, settings};
        if (style == TagStyle::Names) moveVolumesToSide(file.tagged(side), side);
        const Scene scene = file.tagged(side);
        for (const auto& [node, key] : scene.singledOut) singledOut[size_t(scene.nodes[node].indexInFile)] = key;
    }
    Exporter exporter{readContainer(source, settings.outsideFiles), output};
    exporter.retag(side.nodes, singledOut, style);
    for (const Json& entry : side.volumes) exporter.addVolume(entry, style);
    writeFileAtomically(output, exporter.encode());

    // Under its full name, which comes before a side file that it shares with the source and whose tags it now has.
    side.path = output.string() + ".lighttight.json";
    side.nodes.clear();
    side.volumes.clear();
    std::error_code missing;
    if (std::ranges::any_of(kSideParts, [&](const SidePart& part) { return !(side.*part.value).empty(); }) ||
        exists(readSideFile(output).path, missing))
        writeSideFile(side);
}

}  // namespace lt
