#pragma once

#include "air/rooms/regions.h"

namespace lt {

/// The wide air that drains to one peak of the leeway.
struct Basin {
    float clearance = 0;  ///< the greatest in it
    float peak = 0;       ///< of the leeway
    double volume = 0;
    double fronts = 0;
    double backs = 0;
    dvec3 backNormal{0};
    double reverses = 0;
    /// Volumes, times the fraction of all directions in which they see the sky, and times whether it is straight above.
    double sky = 0;
    double underSky = 0;
    double skyOfUnroofed = 0;  ///< both at once
    float roofedClearance = 0;

    void add(const Basin& other) {
        clearance = std::max(clearance, other.clearance);
        peak = std::max(peak, other.peak);
        volume += other.volume;
        fronts += other.fronts;
        backs += other.backs;
        backNormal += other.backNormal;
        reverses += other.reverses;
        sky += other.sky;
        underSky += other.underSky;
        skyOfUnroofed += other.skyOfUnroofed;
        roofedClearance = std::max(roofedClearance, other.roofedClearance);
    }
};

/// Where two basins meet.
struct Neck {
    float leeway = 0;  ///< at its widest; 0 if no wide air passes it
    double area = 0;

    void add(const Neck& other) { *this = {std::max(leeway, other.leeway), area + other.area}; }
};

/// By the two basins, the lower first.
using Necks = std::vector<std::pair<std::pair<uint, uint>, Neck>>;

/// Leaves one for each two basins.
void sumUp(Necks& necks);

struct JoinedBasins {
    std::vector<Region> regions;
    std::vector<bool>
        areReversed;  ///< by region: most of its walls would turn their backs to it if they were single-sided
    std::vector<uint> regionOfBasin;
};

/// The first basin is the outside.
JoinedBasins joinBasins(std::vector<Basin> basins, Necks necks);

}  // namespace lt
