#pragma once

#include <nlohmann/json.hpp>
#include <span>

#include "base/json.h"
#include "geometry/geometry.h"

namespace lt {

/// A .glb in the making: its JSON, and the one buffer that its views share.
class GlbBuilder {
public:
    /// What an accessor is for, which decides how it is stored.
    enum class Use { Attribute, Positions, Joints, Times, Other };

    Json root{{"asset", {{"version", "2.0"}, {"generator", "Lighttight"}}}};

    /// Appends to one of the root's lists, and gives the index.
    size_t add(const char* list, Json item);
    size_t addView(std::string_view bytes);
    /// An accessor whose elements have `width` values each.
    size_t addAccessor(std::span<const float> values, size_t width, Use use);
    size_t addIndices(std::span<const uint> indices);

    /// Lists the extensions that it uses.
    std::string encode();

private:
    std::string data_;
};

}  // namespace lt
