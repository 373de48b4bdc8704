#pragma once

#include "assets/kit/gltf_writer.h"
#include "validation/finding.h"

namespace lt::houses {

/// A ground floor of rooms on a grid, with doors between them. Each room has a front wall to the outside, where its
/// window is, and as a rule its fault.
struct Plan {
    struct Room {
        std::string name;
        bool hasWindow = false;
        std::optional<FindingKind> fault;
        bool faultIsIndoors = false;  ///< in its west wall, which then leads to another room; a crack goes in the roof
    };

    uint seed = 0;
    std::vector<float> xs, zs;  ///< the walls' centre lines; there are at most two rows
    std::vector<Room> rooms;    ///< by row, then by column
    float wall = 0.2f;
    float height = 2.8f;
    float volumeGap = 0;    ///< from a wall's face to the volume; negative within the wall
    float portalSlack = 0;  ///< by which portals stick out of their walls
    float crackWidth = 0.02f;
    bool doubleSided = false;
    bool flipsOneFace = false;  ///< and not a whole wall
    Transform placement;
    bool isFromKit = false;  ///< walls have no top or bottom face, and the floor is tiles with no underside
    bool hasProps = false;   ///< stacked, overlapping, open and inside-out ones
    bool hasLoft = false;    ///< a second storey over the first room, with stairs up to it
};

/// Those that a plan can ask for.
inline constexpr std::array kFaultKinds{FindingKind::BadVolume, FindingKind::FlippedFace,   FindingKind::WrongArea,
                                        FindingKind::BadPortal, FindingKind::MissingPortal, FindingKind::Crack,
                                        FindingKind::ThinWall};

struct Fault {
    FindingKind kind;
    Box bounds;  ///< in the house's own frame
};

struct House {
    kit::GltfWriter scene;
    std::vector<Fault> faults;
};

/// A thin-wall fault takes the room in the next column too.
House build(const Plan& plan);

/// Up to six rooms, at any angle and up to 3 km from the origin, with walls of 5 to 30 cm. Half have each of
/// kit pieces, props and a loft.
Plan randomPlan(uint seed, std::optional<FindingKind> fault);

}  // namespace lt::houses
