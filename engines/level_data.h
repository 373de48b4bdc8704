#pragma once

#include "base/settings.h"
#include "level/trace/tracer.h"
#include "lsao/bake.h"

namespace lt {

/// Of level.json and the textures beside it. The add-ons refuse any other.
constexpr int kLevelDataVersion = 2;

/// The bytes of an export's files of light.
struct LevelData {
    std::string json;
    std::string tables;
    std::string colors;
};

LevelData encodeLevelData(const Level& level, const Tracer& tracer, const Bake& bake, const RenderSettings& settings);

}  // namespace lt
