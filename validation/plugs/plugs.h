#pragma once

#include "base/json.h"
#include "level/trace/tracer.h"
#include "validation/finding.h"

namespace lt {

/// A small mesh that closes one place of a crack.
struct Plug {
    /// A sheet over one of the crack's mouths, with the look of the surface round that.
    struct Cap {
        std::vector<Triangle> triangles;
        vec3 color{0.5f};
        float roughness = 1;
        float metallic = 0;
    };

    std::string id;  ///< the place's
    std::vector<Cap> caps;
};

/// The places of the cracks that are errors and are not accepted.
std::vector<Finding::Occurrence> openCracksOf(const std::vector<Finding>& findings);

/// Leaves out the open cracks, and their places, that have none of the IDs. Throws InputError for an ID that no open
/// crack has.
std::vector<Finding> withOnlyCracks(std::vector<Finding> findings, std::span<const std::string> ids);

/// One for each open crack that lies between static surfaces, and that nothing moves through.
std::vector<Plug> makePlugs(const Tracer& tracer, const std::vector<Finding>& findings, const Progress& progress = {});

/// Adds them to a glTF file of the scene, as nodes named PLUG_x in its default scene.
void addPlugs(Json& gltf, const std::vector<Plug>& plugs, const Scene& scene);

}  // namespace lt
