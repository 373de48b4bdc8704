#include "engines/glb/material_copy.h"

#include "scene/gltf/gltf_extensions.h"

namespace lt {
namespace {

class MaterialCopier {
public:
    MaterialCopier(GltfContainer& source, const Scene& scene, GlbBuilder& glb)
        : source_{source}, scene_{scene}, glb_{glb} {}

    void copy(Json material, const Material& read) {
        if (read.hasGlossinessMap) material["pbrMetallicRoughness"].erase("metallicRoughnessTexture");
        if (material.contains("extensions")) material["extensions"].erase(kSpecularGlossiness);
        for (const char* key : {"emissiveFactor", "emissiveTexture"})
            if (read.unlit) material.erase(key);
        adopt(material);
        // Godot has no transmission, so the alpha that stands in for it goes along.
        constexpr float kGlassAlpha = 0.15f;
        const float alpha = read.baseColor.a * glm::mix(1.0f, kGlassAlpha, glm::clamp(read.transmission, 0.0f, 1.0f));
        if (read.isSeeThrough)
            material.merge_patch({{"extras", {{"lighttight", {{"clear", true}, {"alpha", alpha}}}}}});
        if (read.emissive != vec3{0})
            material.merge_patch({{"extras", {{"lighttight", {{"group", scene_.lampGroups[read.lampGroup]}}}}}});
        glb_.add("materials", std::move(material));
    }

private:
    /// Renumbers the maps in a part of a material. An extension of another family may refer to what is not copied.
    void adopt(Json& owner) {
        for (auto entry = owner.begin(); entry != owner.end();) {
            const std::string& key = entry.key();
            const bool isPart = entry->is_object() && key != "extras";
            const bool isForeign = key.find('_') != std::string::npos && !key.starts_with("KHR_materials_") &&
                                   key != "KHR_texture_transform";
            bool stays = !isForeign;
            if (stays && isPart && key.ends_with("Texture")) stays = adoptMap(*entry);
            if (stays && isPart) adopt(*entry);
            entry = stays ? std::next(entry) : owner.erase(entry);
        }
    }

    bool adoptMap(Json& map) {
        const size_t index = asSize(map.value("index", Json{}));
        if (index >= scene_.textures.size() || scene_.textures[index].image < 0) return false;
        if (!textures_.contains(index)) textures_[index] = addTexture(index);
        map["index"] = textures_[index];
        return true;
    }

    size_t addTexture(size_t index) {
        const auto source = size_t(scene_.textures[index].image);
        if (!images_.contains(source)) images_[source] = addImage(source_.root.at("images").at(source));
        const size_t image = images_[source];
        Json texture;
        (glb_.root["images"][image]["mimeType"] == "image/webp" ? texture["extensions"]["EXT_texture_webp"]
                                                                : texture)["source"] = image;
        if (const Json& own = source_.root.at("textures").at(index); own.value("sampler", -1) >= 0)
            texture["sampler"] = glb_.add("samplers", source_.root.at("samplers").at(asSize(own["sampler"])));
        return glb_.add("textures", std::move(texture));
    }

    size_t addImage(const Json& image) {
        const std::string bytes = image.contains("uri") ? source_.readUri(image["uri"]).value_or("")
                                                        : bytesOfView(asSize(image.at("bufferView")));
        Json copy{{"bufferView", glb_.addView(bytes)},
                  {"mimeType", bytes.starts_with("\x89PNG") ? "image/png"
                               : bytes.starts_with("RIFF")  ? "image/webp"
                                                            : "image/jpeg"}};
        if (image.contains("name")) copy["name"] = image["name"];
        return glb_.add("images", std::move(copy));
    }

    std::string bytesOfView(size_t index) {
        const Json& view = source_.root.at("bufferViews").at(index);
        const std::string uri = source_.root.at("buffers").at(asSize(view.at("buffer"))).value("uri", "");
        if (!uri.empty() && !buffers_.contains(uri)) buffers_[uri] = source_.readUri(uri).value_or("");
        return (uri.empty() ? source_.binary : buffers_[uri])
            .substr(asSize(view.value("byteOffset", Json(0u))), asSize(view.at("byteLength")));
    }

    GltfContainer& source_;
    const Scene& scene_;
    GlbBuilder& glb_;
    std::map<size_t, size_t> textures_, images_;  ///< from the file's indices to the copy's
    std::map<std::string, std::string> buffers_;  ///< by URI
};

}  // namespace

void copyMaterials(GltfContainer& source, const Scene& scene, GlbBuilder& glb) {
    translateExtensions(source.root);
    MaterialCopier copier{source, scene, glb};
    for (size_t i = 0; i + 1 < scene.materials.size(); ++i)
        copier.copy(source.root.at("materials").at(i), scene.materials[i]);
    const Material& plain = scene.materials.back();
    const vec4 color = plain.baseColor;
    glb.add("materials", {{"name", "no material"},
                          {"pbrMetallicRoughness",
                           {{"baseColorFactor", {color.r, color.g, color.b, color.a}},
                            {"metallicFactor", plain.metallic},
                            {"roughnessFactor", plain.roughness}}}});
}

}  // namespace lt
