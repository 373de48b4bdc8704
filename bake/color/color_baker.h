#pragma once

#include "bake/baker.h"

namespace lt {

struct Emitter;

enum class LayerChoice { Lamps, All };

struct ColorTotals {
    /// For each layer that was baked, its name and the time that it took.
    std::vector<std::pair<const char*, double>> layerSeconds;
};

/// Brings a finished bake's colour layers up to date with the level's lamps and emissive surfaces, and with the sun.
/// A layer that is up to date stays, and one with no source goes. The bake's own settings hold, but for the generator.
/// What moves shines from where it is at the `time` of the animations. Any `emitters` stand in for the level's own.
/// Given the `earlier` bake that bakeLevel() had, a layer with the same sources is baked only where the edit reaches.
/// Throws Cancelled if the progress hook returns false.
ColorTotals bakeColorLayers(Bake& bake, const Level& level, const Tracer& tracer, const Settings& settings,
                            const BakeHooks& hooks = {}, LayerChoice choice = LayerChoice::All, double time = 0,
                            const std::vector<Emitter>* emitters = nullptr, const Bake* earlier = nullptr);

}  // namespace lt
