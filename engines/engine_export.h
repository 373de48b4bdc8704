#pragma once

#include "level/trace/tracer.h"
#include "lsao/bake.h"
#include "scene/load.h"

namespace lt {

enum class Engine { Godot, Three };

struct ExportTarget {
    Engine engine = Engine::Godot;
    std::filesystem::path folder;
    std::string name;      ///< of the level's folder; by default the scene's
    bool inPlace = false;  ///< the game has the meshes, so only the light and the add-on are written
};

struct ExportResult {
    std::filesystem::path opens;  ///< the small project's file to open, or else the level's folder
    bool hasStarter = false;
    std::vector<std::string> warnings;
};

/// Throws InputError for what would stop the export, so that this is known before the bake.
void checkExportTarget(const ExportTarget& target, const SceneFile& file);

/// Writes the level, its bake and the engine's add-on, and a small project unless the folder is in one of the user's.
/// The level is the file's, and the bake is the level's, with its colour layers. Throws InputError.
ExportResult exportForEngine(const ExportTarget& target, const SceneFile& file, const Level& level,
                             const Tracer& tracer, const Bake& bake, const RenderSettings& settings,
                             const Progress& progress = {});

}  // namespace lt
