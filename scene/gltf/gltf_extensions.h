#pragma once

#include "scene/gltf/gltf_container.h"

namespace lt {

/// Warns of each extension that Lighttight lacks. Throws InputError for one that the file requires, unless it can only
/// change colours.
void checkExtensions(const GltfContainer& file, std::vector<std::string>& warnings);

/// Says in core glTF what specular-glossiness materials and WebP textures say, where the file does not do so itself.
/// Throws Json::exception for JSON of the wrong form.
void translateExtensions(Json& root);

constexpr const char* kSpecularGlossiness = "KHR_materials_pbrSpecularGlossiness";

}  // namespace lt
