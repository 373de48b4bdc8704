#include "scene/gltf/export.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include <utility>
#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "scene/gltf/gltf_compression.h"
#include "scene/gltf/lamp_json.h"
#include "scene/load.h"
#include "scene/tags/side_lamps.h"
#include "scene/tags/side_nodes.h"
#include "scene/tags/tag_forms.h"
#include "scene/tags/volume_edits.h"

namespace lt {
namespace {

namespace fs = std::filesystem;

size_t append(Json& list, Json item) {
    list.push_back(std::move(item));
    return list.size() - 1;
}

/// Patches the source's own JSON, so that all which Lighttight does not know is kept.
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
                if (extension != "LT_object" && extension != "LT_lamp" &&
                    std::ranges::count(kVolumeExtensions, extension) == 0)
                    continue;
                tag.is_null() ? removeTag(index, extension)
                              : patchTag(index, extension,
                                         plainTag(extension, tag, ownerNamed(root_["nodes"][index].value("name", ""))));
                if (style == TagStyle::Names) moveToExtras(index, extension);
            }
        }
        for (size_t index = 0; style == TagStyle::Names && index < countOf("nodes"); ++index)
            for (const char* extension : {"LT_object", "LT_lamp"}) moveToExtras(index, extension);
    }

    /// `sideNodes` may have a say in its tags too.
    void addVolume(const Json& entry, const Json& sideNodes, TagStyle style) {
        std::vector<std::string> ignored;
        const Node placed = readSideVolume(entry, ownerNamed(""), ignored);
        const std::string& name = placed.name;
        const Json patches = sideNodes.value(name, Json::object());
        for (size_t kind = 0; kind < kVolumeExtensions.size(); ++kind) {
            const char* extension = kVolumeExtensions[kind];
            const Json patch = singlesOutNode(patches) ? Json::object() : patches.value(extension, Json::object());
            if (!entry.contains(extension) || patch.is_null()) continue;
            Json node = nodeOf(placed);
            Json tag = Json::object();
            tag.merge_patch(entry[extension].is_object() ? entry[extension] : Json::object());  // which drops its nulls
            if (hasShape(patch)) removeShape(tag);
            tag.merge_patch(patch);
            tag = plainTag(extension, std::move(tag), ownerNamed(name));
            TagValues values = ownerNamed(name);
            values.add(tag, {"box", "footprint", "height", "triangles"}, false, ignored);
            const auto* shape = std::ranges::find_if(kShapeKeys, [&](const char* key) { return values.has(key); });
            const bool isNamed = style == TagStyle::Names && shape != kShapeKeys.end();
            if (isNamed || tag.contains("triangles")) {
                removeShape(tag);
                Json& holder = isNamed ? node : tag;
                holder["mesh"] = addMesh(name, trianglesOf(readShape(values, *shape)));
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

    /// Makes the file's lamps, which `own` has, those of `edited`.
    void relamp(const Scene& own, const Scene& edited, TagStyle style) {
        constexpr const char* kLights = "KHR_lights_punctual";
        for (const Lamp& lamp : own.lamps) {
            const std::optional<size_t> kept = findLamp(edited, lamp.name);
            if (kept && edited.lamps[*kept].node == lamp.node) continue;
            Json& node = root_["nodes"][own.nodes[lamp.node].indexInFile];
            for (const char* extension : {kLights, "LT_lamp"}) node["extensions"].erase(extension);
            if (node["extensions"].empty()) node.erase("extensions");
        }
        for (const Lamp& lamp : edited.lamps) {
            if (lamp.edit == Lamp::Edit::None) continue;
            const Node& node = edited.nodes[lamp.node];
            const size_t index = node.indexInFile >= 0 ? size_t(node.indexInFile) : countOf("nodes");
            if (node.indexInFile < 0 && node.parent < 0) addRoot(nodeOf(node));
            if (node.indexInFile < 0 && node.parent >= 0) {
                append(root_["nodes"], nodeOf(node));
                root_["nodes"][edited.nodes[node.parent].indexInFile]["children"].push_back(index);
            }
            const size_t light =
                append(root_["extensions"][use(kLights)]["lights"], lightOf(lamp, edited.lampUnit, edited.scale));
            root_["nodes"][index]["extensions"][kLights]["light"] = light;
            patchTag(index, "LT_lamp",
                     {{"group", edited.lampGroups[lamp.group]},
                      {"radius", rounded(lamp.radius)},
                      {"castsShadow", lamp.castsShadow}});
            if (style == TagStyle::Names) moveToExtras(index, "LT_lamp");
        }
    }

    std::string encode(const std::function<void(Json&)>& amend) {
        if (amend) amend(root_);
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

    TagValues ownerNamed(const std::string& name) const {
        return {source_.path, fmt::format("the side file's tag for '{}'", name)};
    }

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
            if (const Json packed = meshoptOf(buffer);
                !staysBeside && packed.is_object() && packed.value("fallback", false)) {
                buffer.erase("uri");  // so readers must have the codec
                const std::string codec = buffer["extensions"].contains("KHR_meshopt_compression")
                                              ? "KHR_meshopt_compression"
                                              : "EXT_meshopt_compression";
                addOnce(root_["extensionsRequired"], codec);
                continue;
            }
            const bool isChunk = i == 0 && (uri.empty() ? !source_.binary.empty() : isBinary_);
            if (!isChunk && (uri.empty() || staysBeside || uri.starts_with("data:"))) continue;
            std::string bytes = uri.empty() ? std::move(source_.binary) : source_.readUri(uri).value_or("");
            bytes.resize(std::min(bytes.size(), asSize(buffer.value("byteLength", Json(bytes.size())))));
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
        const Json scene = root_.value("scene", Json{});
        if (countOf("scenes") > 0)
            root_["scenes"][scene.is_number_unsigned() && scene < countOf("scenes") ? asSize(scene) : 0]["nodes"]
                .push_back(index);
    }

    static void addOnce(Json& list, const std::string& item) {
        if (std::find(list.begin(), list.end(), item) == list.end()) list.push_back(item);
    }

    std::string use(const std::string& extension) {
        addOnce(root_["extensionsUsed"], extension);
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
        if (!patch.value("triangles", Json{}).is_null()) {
            TagValues values = ownerNamed(root_["nodes"][index].value("name", ""));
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
            return patchTag(index, extension,
                            extension == "LT_lamp"
                                ? Json{{"group", nullptr}, {"radius", nullptr}, {"castsShadow", nullptr}}
                                : Json{{"visArea", nullptr}, {"role", nullptr}});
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

/// Gives the output's side file those parts of the source's that are no tags. What it has already is the user's, and
/// stays. Gives a warning for each value that therefore differs.
std::vector<std::string> carrySideFile(SideFile side, const fs::path& output) {
    const FileLock lock = lockSideFile(output);
    const SideFile found = flattened(readSideFile(output));
    SideFile own = found;
    side = flattened(std::move(side));
    // The output has the tags of a side file that it shares with the source. One under its full name hides that.
    std::error_code missing;
    const bool isShared = isSameFile(own.path, side.path) && exists(own.path, missing);
    if (isShared || !exists(own.path, missing)) own.path = sideFilePaths(output)[0];
    if (isShared) {
        own.nodes.clear();
        own.volumes.clear();
        own.lamps.clear();
    }
    std::vector<std::string> warnings;
    for (const auto part : {&SideFile::settings, &SideFile::accepted, &SideFile::acceptedFaults, &SideFile::bookmarks,
                            &SideFile::lampGroups}) {
        for (const auto& [key, value] : (side.*part).items()) {
            if (isShared || !(own.*part).contains(key)) (own.*part)[key] = value;
            if (part == &SideFile::settings && own.settings[key] != value)
                warnings.push_back(
                    fmt::format("{}: it keeps its own {} of {}", own.path.string(), key, quoteJson(own.settings[key])));
        }
    }
    for (const Json& rule : side.acceptRules)
        if (std::find(own.acceptRules.begin(), own.acceptRules.end(), rule) == own.acceptRules.end())
            own.acceptRules.push_back(rule);
    if (!own.nodes.empty() || !own.volumes.empty() || !own.lamps.empty())
        warnings.push_back(fmt::format("{}: its tags still go over those of {}", own.path.string(), output.string()));
    if (isShared ||
        std::ranges::any_of(kSideParts, [&](const SidePart& part) { return own.*part.value != found.*part.value; }))
        writeSideFile(own);
    return warnings;
}

}  // namespace

void checkExportPath(const SceneFile& source, const fs::path& output, bool mayOverwrite) {
    if (const std::string extension = lowerCase(output.extension().string());
        extension != ".glb" && extension != ".gltf")
        throw InputError{output, "give a name that ends in .glb or .gltf"};
    if (!isSameFile(source.path(), output)) {
        checkOutput(output, source.files());
        checkOutput(output, sideFilePaths(source.path()));
    } else if (!mayOverwrite) {
        throw InputError{output, "that is the scene itself; choose another name, or add --overwrite"};
    }
    readSideFile(output);  // so that a damaged one stops the export before it begins
}

std::vector<std::string> exportScene(const SceneFile& source, SideFile side, const fs::path& output, TagStyle style,
                                     const std::function<void(Json&)>& amend) {
    if (style == TagStyle::Names) moveVolumesToSide(source.tagged(side), side);
    const Scene scene = source.tagged(side);  // and so the tags are known to be good
    std::map<size_t, std::string> singledOut;
    for (const auto& [node, key] : scene.singledOut) singledOut[size_t(scene.nodes[node].indexInFile)] = key;

    Exporter exporter{readContainer(source.path(), source.settings().outsideFiles), output};
    exporter.retag(side.nodes, singledOut, style);
    for (const Json& entry : side.volumes) exporter.addVolume(entry, side.nodes, style);
    if (!side.lamps.empty()) {
        SideFile withOwnLamps = side;
        withOwnLamps.lamps.clear();
        exporter.relamp(source.tagged(withOwnLamps), scene, style);
    }
    writeFileAtomically(output, exporter.encode(amend));
    return carrySideFile(std::move(side), output);
}

}  // namespace lt
