#pragma once

#include "bake/baker.h"

namespace lt {

struct Emitter;

enum class LayerChoice { Lamps, All };

struct ColorTotals {
    /// For each layer that was baked, its name and the time that it took.
    std::vector<std::pair<const char*, double>> layerSeconds;
};

struct LayerOptions {
    LayerChoice choice = LayerChoice::All;
    double time = 0;                                 ///< of the animations; what moves shines from where it is then
    const std::vector<Emitter>* emitters = nullptr;  ///< in place of the level's own
    /// The one that bakeLevel() had. A layer with the same sources is then baked only where the edit reaches.
    const Bake* earlier = nullptr;
};

/// Brings a finished bake's colour layers up to date with the level's lamps and emissive surfaces, and with the sun.
/// A layer that is up to date stays, and one with no source goes. The bake's own settings hold, but for the generator.
/// Throws Cancelled if the progress hook returns false.
ColorTotals bakeColorLayers(Bake& bake, const Level& level, const Tracer& tracer, const Settings& settings,
                            const BakeHooks& hooks = {}, const LayerOptions& options = {});

}  // namespace lt
