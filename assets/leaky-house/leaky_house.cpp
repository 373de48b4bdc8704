#include "assets/demos.h"
#include "assets/houses/house.h"

namespace lt::demos {

// One of each fault, each in a room of its own.
void writeLeakyHouse(const std::filesystem::path& folder) {
    using Kind = FindingKind;
    houses::House house = houses::build({.seed = 3,
                                         .xs = {0, 3.5f, 7.5f, 11.5f, 15.5f},
                                         .zs = {0, 4, 8},
                                         .rooms = {{"pantry", false, Kind::ThinWall},
                                                   {"kitchen", true},
                                                   {"workshop", false, Kind::FlippedFace},
                                                   {"hall", true, Kind::BadPortal},
                                                   {"store", false, Kind::Crack},
                                                   {"bedroom", true, Kind::MissingPortal},
                                                   {"study", false, Kind::WrongArea},
                                                   {"lobby", false, Kind::BadVolume}},
                                         .wall = 0.15f,
                                         .volumeGap = -0.05f,
                                         .portalSlack = 0.05f});
    house.scene.camera("outside", {17, 4, 19}, {8, 1, 5}, 0.8f);
    house.scene.write(folder / "leaky-house.glb");
}

}  // namespace lt::demos
