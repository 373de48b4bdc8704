#pragma once

#include "scene/scene.h"
#include "scene/tags/tag_values.h"

namespace lt {

/// How one kind of volume is tagged.
struct TagForm {
    VolumeKind kind;
    std::string extension;
    std::string prefix;
    std::vector<std::string> keys;
};
/// By VolumeKind.
const std::vector<TagForm>& tagForms();

/// The `role` of an LT_object. Throws InputError.
std::optional<Role> readRole(const TagValues& tag);

/// Reads an entry of a side file's "volumes" as a node. Throws InputError.
Node readSideVolume(const Json& entry, TagValues values, std::vector<std::string>& warnings);

/// The tag with each of its values in the one plain form that any reader of the extension expects: no numbers as text,
/// no flags as numbers, and one shape. Nulls stay. `values` is empty, and names the tag's owner. Throws InputError.
Json plainTag(const std::string& extension, Json tag, TagValues values);

}  // namespace lt
