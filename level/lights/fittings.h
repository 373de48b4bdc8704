#pragma once

#include <unordered_map>

#include "level/geometry.h"

namespace lt {

/// The small pieces that enclose lamps, such as flames and bulbs. A lamp's own fitting casts no shadow from it.
class Fittings {
public:
    Fittings() = default;
    Fittings(const Scene& scene, const Geometry& geometry);

    bool operator==(const Fittings&) const = default;

    bool empty() const { return ofTriangle_.empty(); }
    /// A fitting's number is from 1, and 0 is none. Lamps in one piece have the same.
    uint ofLamp(size_t lamp) const { return lamp < ofLamp_.size() ? ofLamp_[lamp] : 0; }
    uint ofTriangle(size_t instance, uint primitive, uint firstIndex) const;
    uint ofSurface(const Surface& surface) const {
        return ofTriangle(surface.instance, surface.primitive, surface.firstIndex);
    }

private:
    struct Key {
        uint instance, primitive, firstIndex;
        bool operator==(const Key&) const = default;
    };
    struct KeyHash {
        size_t operator()(const Key& key) const;
    };

    std::vector<uint> ofLamp_;
    std::unordered_map<Key, uint, KeyHash> ofTriangle_;
};

}  // namespace lt
