#include "cli/inputs.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/files.h"
#include "cli/console.h"
#include "lsao/bake_file.h"
#include "scene/load.h"

namespace lt::cli {

Settings settingsFor(const std::filesystem::path& scene, const Arguments& arguments) {
    Settings settings = scene.empty() ? Settings{} : sceneSettings(scene);
    for (const std::string& file : arguments.settingsFiles) applySettings(settings, readJsonFile(file), file);
    for (const std::string& assignment : arguments.assignments) applyAssignment(settings, assignment);
    return settings;
}

Level openLevel(const std::filesystem::path& scene, const Settings& settings) {
    Level level = resolveLevel(std::make_shared<Scene>(loadScene(scene, settings.scene)), progressLine());
    for (const std::string& warning : level.warnings) warn(scene.string() + ": " + warning);
    return level;
}

Bake readBake(const std::filesystem::path& file) {
    try {
        return decodeBake(readFile(file));
    } catch (const BakeFileError& error) {
        throw InputError{file, error.what()};
    }
}

std::optional<std::string> staleness(const Bake& bake, const std::filesystem::path& file, const Scene& scene) {
    if (bake.sceneHash == hashScene(scene)) return {};
    return fmt::format("{}: the bake is stale: it was not made from {} as that now is; bake it again", file.string(),
                       scene.path.string());
}

BakeResult bakeAloud(const Tracer& tracer, const BakeSettings& settings) {
    return bakeLevel(tracer, settings, {.progress = progressLine(), .warn = warn});
}

Bake bakeFor(const Tracer& tracer, const Settings& settings, const Arguments& arguments) {
    if (arguments.bake.empty()) return bakeAloud(tracer, settings.bake).bake;
    Bake bake = readBake(arguments.bake);
    if (const auto stale = staleness(bake, arguments.bake, *tracer.level().scene)) throw InputError{*stale};
    return bake;
}

}  // namespace lt::cli
