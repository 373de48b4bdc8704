#pragma once

#include "render/camera.h"

namespace lt {

/// A camera for another engine to take a picture from. Its positions are in the file's coordinates, in metres.
struct Shot {
    std::string name;
    dvec3 eye{0}, target{0, 0, -1};
    double fov = 75;  ///< vertical, in degrees
    ivec2 size{960, 540};

    Camera cameraIn(const Scene& scene) const;
};

/// What shots.json holds.
struct ShotList {
    /// Whether the surfaces are drawn in their own materials, and not in white.
    bool showsMaterials = false;
    std::string engine;             ///< that took the pictures, if it says so
    std::optional<float> cellSize;  ///< the metres between its probes, voxels or texels
    std::vector<Shot> shots;
};

/// shots.json and cameras.glb.
std::array<std::filesystem::path, 2> shotListFiles(const std::filesystem::path& folder);
/// `scale` is the metres in one of the scene file's units, which the cameras keep to.
void writeShotList(const ShotList& list, double scale, const std::filesystem::path& folder);
/// Throws InputError.
ShotList readShotList(const std::filesystem::path& folder);

}  // namespace lt
