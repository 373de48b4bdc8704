#pragma once

#include "scene/tags/look.h"

namespace lt::viewer {

/// A mood. It leaves the exposure and the far distance alone, as those belong to the room.
struct LookPreset {
    const char* name;
    const char* help;
    Look look;

    Look appliedTo(const Look& own) const {
        Look mixed = look;
        mixed.exposure = own.exposure;
        mixed.farDistance = own.farDistance;
        return mixed;
    }
};

inline const std::array<LookPreset, 6> kLookPresets{{
    {"Plain", "No glare, no glow and clear air.", {}},
    {"Soft",
     "A little glow round the windows.",
     {.glare = 0.5f, .bloom = 0.1f, .veil = 0.25f, .afterglow = 0.08f, .transition = 0.8f}},
    {"Blinding",
     "The outside washes to white and floods the doorway, as from the shrine's hall.",
     {.glare = 2,
      .bloom = 0.3f,
      .tint = {1, 0.97f, 0.88f},
      .veil = 0.6f,
      .haze = 5,
      .afterglow = 0.2f,
      .transition = 1.5f}},
    {"Warm",
     "A golden glow, for the late sun.",
     {.glare = 1, .bloom = 0.3f, .tint = {1, 0.68f, 0.35f}, .veil = 0.35f, .haze = 8, .afterglow = 0.12f}},
    {"Cold",
     "A pale blue glow that lingers, for a crypt or a cellar.",
     {.glare = 1.5f,
      .bloom = 0.3f,
      .tint = {0.55f, 0.75f, 1},
      .veil = 0.25f,
      .haze = 12,
      .afterglow = 0.35f,
      .transition = 2}},
    {"Dusty",
     "Thick air, in which the sun stands in shafts and lamps have haloes.",
     {.glare = 0.5f, .veil = 0.3f, .haze = 30}},
}};

}  // namespace lt::viewer
