#include "base/files.h"
#include "cli/inputs.h"
#include "viewer/viewer.h"

namespace lt::cli {

int runView(const Arguments& arguments) {
    const std::filesystem::path scene =
        arguments.scene.empty() ? assetPath("shrine/shrine.glb") : std::filesystem::path{arguments.scene};
    viewer::Opening opening{
        .settings = settingsFor(scene, arguments),
        .settingsFor = [&](const std::filesystem::path& other) { return settingsFor(other, arguments); },
        .view = viewNamed(arguments.view),
        .size = pictureSize(arguments.size)};
    opening.level = std::make_shared<Tracer>(openLevel(scene, opening.settings));
    opening.aim = [&](Player& player) { aimCamera(player, *opening.level->level().scene, arguments); };
    viewer::show(opening);
    return kClean;
}

}  // namespace lt::cli
