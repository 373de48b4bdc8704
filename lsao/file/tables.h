// The tables of a .lsao file, for bake_file.cpp alone.
#pragma once

#include <algorithm>
#include <bit>

#include "lsao/bake_file.h"

namespace lt::file {

static_assert(std::endian::native == std::endian::little, "the file's numbers are copied as they lie in memory");

inline void require(bool holds, const char* what) {
    if (!holds) throw BakeFileError{std::string{"the bake is damaged ("} + what + "); bake it again"};
}

struct Writer {
    std::string bytes;

    void value(const auto& item) { bytes.append(reinterpret_cast<const char*>(&item), sizeof item); }
    void array(const auto& items) {
        value(uint(items.size()));
        bytes.append(reinterpret_cast<const char*>(items.data()), items.size() * sizeof items[0]);
    }
};

struct Reader {
    std::string_view bytes;
    uint version = kBakeFileVersion;

    template <class T>
    T value() {
        T item{};
        require(bytes.size() >= sizeof item, "a table is cut short");
        bytes.copy(reinterpret_cast<char*>(&item), sizeof item);
        bytes.remove_prefix(sizeof item);
        return item;
    }
    /// A count of things that take at least `bytesEach`.
    uint count(size_t bytesEach) {
        const uint items = value<uint>();
        require(items <= bytes.size() / bytesEach, "a table is cut short");
        return items;
    }
    template <class Container>
    Container array() {
        using Item = typename Container::value_type;
        Container items(count(sizeof(Item)), Item{});
        bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(items.data()), items.size() * sizeof(Item)));
        return items;
    }
};

/// For a struct or vector that holds only floats.
bool inRange(const auto& item) {
    constexpr float kMaxCoordinate = 1e7f;
    const auto floats = std::bit_cast<std::array<float, sizeof item / sizeof(float)>>(item);
    return std::ranges::all_of(floats, [](float value) { return std::abs(value) < kMaxCoordinate; });
}

void writeAreas(Writer& out, const AreaMap& areas);
AreaMap readAreas(Reader& in);

/// The layout, and the ambient in it.
void writeAmbient(Writer& out, const Bake& bake);
void readAmbient(Reader& in, Bake& bake);

/// A colour layer's words.
void writeColors(Writer& out, const CellLayout& layout, std::span<const uint> words);
std::vector<uint> readColors(Reader& in, const CellLayout& layout);

void writeTerms(Writer& out, const CellLayout& layout, const DoorTerms& terms, size_t cellBytes);
DoorTerms readTerms(Reader& in, const Bake& bake, size_t cellBytes);

}  // namespace lt::file
