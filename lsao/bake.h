#pragma once

#include <memory>
#include <string>

#include "lsao/cells.h"

namespace lt {

/// In Bake::settings, beside the settings: some of the bake's volumes were inferred on opening the scene.
constexpr const char* kInferredKey = "inferredOnOpening";

/// A finished bake, or a snapshot of one in progress. Its positions are relative to `origin`.
struct Bake {
    dvec3 origin{0};
    std::shared_ptr<const AreaMap> areas;
    std::shared_ptr<const CellLayout> layout;
    std::vector<uint> cellWords;
    uint64_t sceneHash = 0;    ///< of the surfaces, and of the volumes in the user's files
    uint64_t surfaceHash = 0;  ///< the part of that which no volume changes; a file does not hold it
    uint64_t volumeHash = 0;   ///< of all its volumes, also those that sceneHash leaves out; nor this
    std::string settings;      ///< a JSON object of the settings that made it

    struct Reading {
        float ambient;
        AreaId area;
    };

    CellSampler sampler() const { return {*layout, cellWords}; }

    /// At a position in the scene's own coordinates, for a unit normal.
    Reading read(dvec3 position, vec3 normal, float push = 0) const {
        const vec3 local{position - origin};
        const Place place = areas->placeBefore(local, normal);
        return {sampler().ambient(place, local, normal, push), place.area};
    }
};

}  // namespace lt
