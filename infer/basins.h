#pragma once

#include "infer/space.h"

namespace lt::infer {

/// The watershed of a space's clearance (Haumont, Debeir and Sillion, 2003): each voxel belongs to the wide place
/// that it drains to, and basins meet where the air is narrowest.
struct Basins {
    struct Basin {
        int peak = 0;            ///< its greatest clearance
        bool isOutside = false;  ///< it reaches the edge of the site
        double voxels = 0;
        double voids = 0;
        double underSky = 0;
        /// From rays, each weighted by the voxels that it stands for: all of them, those that reach the sky, those
        /// that end on a back, and the sum of those backs' normals.
        double rays = 0;
        double sky = 0;
        double backs = 0;
        dvec3 backNormals{0};
        bool hasStandingRoom = false;

        void add(const Basin& other);
    };

    /// Where two basins meet.
    struct Neck {
        uint first, second;
        int clearance = 0;  ///< at its widest
        double voxels = 0;
    };

    std::vector<uint> ofVoxel;
    /// Steps from the nearest voxel that has no surface beside it: a few in a corner, more up a crack.
    std::vector<uint8_t> depth;
    std::vector<Basin> basins;
    std::vector<Neck> necks;
};

Basins findBasins(const Space& space, const Obstacles& obstacles);

}  // namespace lt::infer
