#pragma once

#include "assets/houses/house.h"

namespace lt::town {

struct Plan {
    double fraction = 1;  ///< of the full town's 2,025 buildings
    uint seed = 1;
    size_t faults = 0;      ///< at most one a building
    bool hasDoors = false;  ///< whether each doorway is a door
};

struct Town {
    kit::GltfWriter scene;
    std::vector<houses::Fault> faults;  ///< in the scene's frame
    size_t buildings = 0;
};

/// At full size a square kilometre of uneven ground, with houses of two or three storeys over a cellar.
Town build(const Plan& plan);

struct Score {
    size_t found = 0;
    size_t falseErrors = 0;
};

/// A fault is found by an error of its kind within 0.3 m. Any other error is false.
Score score(const std::vector<houses::Fault>& faults, const std::vector<Finding>& findings, dvec3 origin);

}  // namespace lt::town
