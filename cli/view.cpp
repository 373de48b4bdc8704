#include "base/files.h"
#include "cli/inputs.h"
#include "viewer/viewer.h"

namespace lt::cli {

int runView(const Arguments& arguments) {
    const std::filesystem::path scene =
        arguments.scene.empty() ? assetPath("shrine/shrine.glb") : std::filesystem::path{arguments.scene};
    viewer::show(
        {.path = scene,
         .file = std::make_shared<SceneFile>(scene, settingsFor(scene, arguments).scene),
         .settingsFor = [&](const std::filesystem::path& other) { return settingsFor(other, arguments); },
         .onOpened =
             [&](const viewer::ReadyLevel& ready, Player& player) {
                 announce(ready.level(), ready.inference);
                 aimCamera(player, ready.scene(), arguments);
             },
         .view = viewNamed(arguments.view),
         .size = arguments.windowSize.empty() ? std::nullopt : std::optional{pictureSize(arguments.windowSize)}});
    return kClean;
}

}  // namespace lt::cli
