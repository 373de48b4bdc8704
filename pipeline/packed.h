#pragma once

#include <algorithm>
#include <nlohmann/json.hpp>
#include <span>

#include "base/json.h"

namespace lt {

/// Only the build that wrote an entry of the cache reads it, so numbers are kept as they lie in memory.
template <class Item>
Json packed(std::span<const Item> items) {
    const auto* bytes = reinterpret_cast<const uint8_t*>(items.data());
    return Json::binary({bytes, bytes + items.size_bytes()});
}

template <class Item>
std::vector<Item> unpacked(const Json& value) {
    const std::vector<uint8_t>& bytes = value.get_binary();
    std::vector<Item> items(bytes.size() / sizeof(Item));
    std::ranges::copy(bytes, reinterpret_cast<uint8_t*>(items.data()));
    return items;
}

}  // namespace lt
