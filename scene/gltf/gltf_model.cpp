#include "scene/gltf/gltf_model.h"

#include <fmt/format.h>

#include <algorithm>

namespace lt::gltf {
namespace {

/// Reads the keys of one object. A null counts as left out, as some exporters write it so.
class Keys {
public:
    explicit Keys(const Json& object) : object_{object} {
        if (!object.is_object() && !object.is_null()) throw FormError{"", "is no object"};
    }

    bool has(const char* key) const { return !at(key).is_null(); }
    const Json& at(const char* key) const {
        static const Json kNull;
        const auto found = object_.find(key);
        return found == object_.end() ? kNull : *found;
    }

    /// Calls `body` with the keys of the object under a key, which has none if it is left out.
    void within(const char* key, const auto& body) const {
        locating(key, [&] { body(Keys{at(key)}); });
    }
    void extension(const char* name, const auto& body) const {
        within("extensions", [&](const Keys& extensions) { extensions.within(name, body); });
    }

    void optional(const char* key, auto& value) const {
        if (has(key)) locating(key, [&] { read(at(key), value); });
    }
    void required(const char* key, auto& value) const {
        if (!has(key)) throw FormError{std::string{"/"} + key, "is missing"};
        optional(key, value);
    }

private:
    static void locating(const auto& step, const auto& body) try { body(); } catch (FormError& error) {
        error.where.insert(0, fmt::format("/{:.40}", fmt::to_string(step)));
        throw;
    }

    static void read(const Json& json, double& value) {
        if (!json.is_number()) throw FormError{"", "is no number"};
        value = json;
    }
    static void read(const Json& json, int& value) {
        if (!json.is_number_integer()) throw FormError{"", "is no integer"};
        value = int(std::clamp(json.get<double>(), -1.0, 1e9));
    }
    static void read(const Json& json, size_t& value) {
        if (!json.is_number_integer() || json.get<double>() < 0) throw FormError{"", "is no count"};
        value = json;
    }
    static void read(const Json& json, bool& value) {
        if (!json.is_boolean()) throw FormError{"", "is neither true nor false"};
        value = json;
    }
    static void read(const Json& json, std::string& value) {
        if (!json.is_string()) throw FormError{"", "is no string"};
        value = json;
    }
    static void read(const Json& json, Attributes& attributes) {
        const Keys keys{json};
        for (const auto& item : json.items()) keys.required(item.key().c_str(), attributes[item.key()]);
    }
    template <class Item>
    static void read(const Json& json, std::vector<Item>& items) {
        if (!json.is_array()) throw FormError{"", "is no list"};
        items.resize(json.size());
        for (size_t i = 0; i < items.size(); ++i) locating(i, [&] { read(json[i], items[i]); });
    }
    static void read(const Json& json, auto& object) { readKeys(Keys{json}, object); }

    const Json& object_;
};

void readProperty(const Keys& keys, Property& property) {
    if (keys.at("name").is_string()) property.name = keys.at("name");
    const auto objectAt = [&](const char* key) { return keys.at(key).is_object() ? keys.at(key) : Json::object(); };
    property.extensions = objectAt("extensions");
    property.extras = objectAt("extras");
}

void readKeys(const Keys& keys, BufferView& view) {
    constexpr size_t kMaxStride = 252;
    keys.required("buffer", view.buffer);
    keys.optional("byteOffset", view.byteOffset);
    keys.required("byteLength", view.byteLength);
    keys.optional("byteStride", view.byteStride);
    if (view.byteStride > kMaxStride) throw FormError{"/byteStride", "is over 252"};
}

void readKeys(const Keys& keys, Elements& elements) {
    keys.optional("bufferView", elements.bufferView);
    keys.optional("byteOffset", elements.byteOffset);
    keys.optional("componentType", elements.componentType);
}

void readKeys(const Keys& keys, Accessor& accessor) {
    static const std::map<std::string, size_t> kWidths{{"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4},
                                                       {"MAT2", 4},   {"MAT3", 9}, {"MAT4", 16}};
    readKeys(keys, static_cast<Elements&>(accessor));
    keys.required("count", accessor.count);
    keys.optional("normalized", accessor.normalized);
    std::string type;
    keys.required("type", type);
    if (!kWidths.contains(type)) throw FormError{"/type", "is not one of glTF's"};
    accessor.width = kWidths.at(type);
    keys.within("sparse", [&](const Keys& sparse) {
        sparse.optional("count", accessor.sparseCount);
        sparse.optional("indices", accessor.sparseIndices);
        sparse.optional("values", accessor.sparseValues);
    });
    accessor.sparseValues.componentType = accessor.componentType;
}

void readKeys(const Keys& keys, Primitive& primitive) {
    keys.optional("attributes", primitive.attributes);
    keys.optional("targets", primitive.targets);
    keys.optional("indices", primitive.indices);
    keys.optional("material", primitive.material);
    keys.optional("mode", primitive.mode);
}

void readKeys(const Keys& keys, Mesh& mesh) {
    readProperty(keys, mesh);
    keys.optional("primitives", mesh.primitives);
    keys.optional("weights", mesh.weights);
}

void readKeys(const Keys& keys, Node& node) {
    readProperty(keys, node);
    keys.optional("children", node.children);
    keys.optional("matrix", node.matrix);
    if (node.matrix.empty()) {
        keys.optional("translation", node.translation);
        keys.optional("rotation", node.rotation);
        keys.optional("scale", node.scale);
    }
    keys.optional("weights", node.weights);
    keys.optional("mesh", node.mesh);
    keys.optional("skin", node.skin);
    keys.optional("camera", node.camera);
    keys.extension("KHR_lights_punctual", [&](const Keys& own) { own.optional("light", node.light); });
    keys.extension("KHR_node_visibility", [&](const Keys& own) { own.optional("visible", node.visible); });
    keys.extension("EXT_mesh_gpu_instancing", [&](const Keys& own) {
        if (own.has("attributes")) own.optional("attributes", node.instances.emplace());
    });
}

void readKeys(const Keys& keys, TextureInfo& info) {
    keys.optional("index", info.index);
    keys.optional("texCoord", info.texCoord);
    keys.extension("KHR_texture_transform", [&](const Keys& own) {
        own.optional("texCoord", info.texCoord);
        own.optional("offset", info.offset);
        own.optional("rotation", info.rotation);
        own.optional("scale", info.scale);
    });
}

void readKeys(const Keys& keys, Material& m) {
    readProperty(keys, m);
    keys.within("pbrMetallicRoughness", [&](const Keys& pbr) {
        pbr.optional("baseColorFactor", m.baseColorFactor);
        pbr.optional("baseColorTexture", m.baseColorTexture);
        pbr.optional("metallicFactor", m.metallicFactor);
        pbr.optional("roughnessFactor", m.roughnessFactor);
        pbr.optional("metallicRoughnessTexture", m.metallicRoughnessTexture);
    });
    keys.optional("normalTexture", m.normalTexture);
    keys.within("normalTexture", [&](const Keys& own) { own.optional("scale", m.normalScale); });
    keys.optional("occlusionTexture", m.occlusionTexture);
    keys.within("occlusionTexture", [&](const Keys& own) { own.optional("strength", m.occlusionStrength); });
    keys.optional("emissiveFactor", m.emissiveFactor);
    keys.optional("emissiveTexture", m.emissiveTexture);
    keys.optional("alphaMode", m.alphaMode);
    keys.optional("alphaCutoff", m.alphaCutoff);
    keys.optional("doubleSided", m.doubleSided);
    keys.extension("KHR_materials_emissive_strength",
                   [&](const Keys& own) { own.optional("emissiveStrength", m.emissiveStrength); });
    keys.extension("KHR_materials_ior", [&](const Keys& own) { own.optional("ior", m.ior); });
    keys.extension("KHR_materials_transmission", [&](const Keys& own) {
        own.optional("transmissionFactor", m.transmissionFactor);
        own.optional("transmissionTexture", m.transmissionTexture);
    });
}

void readKeys(const Keys& keys, Texture& texture) {
    keys.optional("source", texture.source);
    keys.optional("sampler", texture.sampler);
}

void readKeys(const Keys& keys, Sampler& sampler) {
    keys.optional("magFilter", sampler.magFilter);
    keys.optional("wrapS", sampler.wrapS);
    keys.optional("wrapT", sampler.wrapT);
}

void readKeys(const Keys& keys, Skin& skin) {
    readProperty(keys, skin);
    keys.required("joints", skin.joints);
    keys.optional("inverseBindMatrices", skin.inverseBindMatrices);
}

void readKeys(const Keys& keys, AnimationChannel& channel) {
    keys.required("sampler", channel.sampler);
    keys.within("target", [&](const Keys& target) {
        target.optional("node", channel.node);
        target.optional("path", channel.path);
    });
}

void readKeys(const Keys& keys, AnimationSampler& sampler) {
    keys.required("input", sampler.input);
    keys.required("output", sampler.output);
    keys.optional("interpolation", sampler.interpolation);
}

void readKeys(const Keys& keys, Animation& animation) {
    readProperty(keys, animation);
    keys.optional("channels", animation.channels);
    keys.optional("samplers", animation.samplers);
}

void readKeys(const Keys& keys, Camera& camera) {
    readProperty(keys, camera);
    keys.required("type", camera.type);
    const bool isFlat = camera.type == "orthographic";
    keys.within(isFlat ? "orthographic" : "perspective", [&](const Keys& lens) {
        lens.optional("yfov", camera.yfov);
        lens.optional("ymag", camera.ymag);
        lens.optional("znear", camera.znear);
    });
}

void readKeys(const Keys& keys, Light& light) {
    keys.required("type", light.type);
    keys.optional("color", light.color);
    keys.optional("intensity", light.intensity);
    keys.optional("range", light.range);
    keys.within("spot", [&](const Keys& spot) {
        spot.optional("innerConeAngle", light.innerConeAngle);
        spot.optional("outerConeAngle", light.outerConeAngle);
    });
}

void readKeys(const Keys& keys, Scene& scene) {
    keys.optional("nodes", scene.nodes);
}

}  // namespace

size_t sizeOfComponent(int type) {
    if (type == kByte || type == kUnsignedByte) return 1;
    if (type == kShort || type == kUnsignedShort) return 2;
    return type == kUnsignedInt || type == kFloat ? 4 : 0;
}

Model readModel(const Json& root) {
    const Keys keys{root};
    Model model;
    keys.within("asset", [&](const Keys& asset) { asset.optional("generator", model.generator); });
    keys.optional("scene", model.scene);
    keys.optional("scenes", model.scenes);
    keys.optional("bufferViews", model.bufferViews);
    keys.optional("accessors", model.accessors);
    keys.optional("meshes", model.meshes);
    keys.optional("nodes", model.nodes);
    keys.optional("materials", model.materials);
    keys.optional("textures", model.textures);
    keys.optional("samplers", model.samplers);
    keys.optional("skins", model.skins);
    keys.optional("animations", model.animations);
    keys.optional("cameras", model.cameras);
    keys.extension("KHR_lights_punctual", [&](const Keys& own) { own.optional("lights", model.lights); });
    return model;
}

}  // namespace lt::gltf
