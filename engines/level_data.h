#pragma once

#include "base/progress.h"
#include "base/settings.h"
#include "level/trace/tracer.h"
#include "lsao/bake.h"

namespace lt {

/// Of level.json and the textures beside it. The add-ons refuse any later one.
constexpr int kLevelDataVersion = 4;

/// The bytes of an export's files of light.
struct LevelData {
    std::string json;
    std::string tables;
    std::string colors;
};

LevelData encodeLevelData(const Level& level, const Tracer& tracer, const Bake& bake, const RenderSettings& settings,
                          const Progress& progress = {});

}  // namespace lt
