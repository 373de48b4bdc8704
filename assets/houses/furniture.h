#pragma once

#include "assets/kit/gltf_writer.h"
#include "base/random.h"

namespace lt::houses {

/// Without the level faces that lie at the height, as a kit leaves out what its maker expects to be covered.
kit::Shape openAt(const kit::Shape& shape, float height);

/// A slab as a kit has it: tiles of about a metre, with no underside.
kit::Shape tiled(const Box& slab);

/// Solid steps that fill the box, and rise along z.
kit::Shape stairs(const Box& flight);

/// Props with the habits of real ones, round a point of a floor. They take up 1.3 m each way.
void addProps(kit::GltfWriter& scene, const std::string& room, vec3 at, Random& random);

}  // namespace lt::houses
