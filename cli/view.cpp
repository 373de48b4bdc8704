#include "base/error.h"
#include "base/files.h"
#include "cli/console.h"
#include "cli/inputs.h"
#include "viewer/captures/capture_window.h"
#include "viewer/viewer.h"

namespace lt::cli {

int runView(const ViewOptions& options) {
    const std::optional<ivec2> size = options.size.empty() ? std::nullopt : std::optional{pictureSize(options.size)};
    if (!options.footage.captures.empty()) {
        if (options.footage.captures.size() != 2) throw InputError{"view takes two captures; give --capture twice"};
        viewer::showCaptures(captureRequestOf(options.footage), settingsFor({}, options), size);
        return kClean;
    }
    const std::filesystem::path scene =
        options.scene.empty() ? assetPath("shrine/shrine.glb") : std::filesystem::path{options.scene};
    viewer::show({.path = scene,
                  .file = std::make_shared<SceneFile>(scene, settingsFor(scene, options).scene),
                  .settingsFor = [&](const std::filesystem::path& other,
                                     const Settings& defaults) { return settingsFor(other, options, defaults); },
                  .onOpened =
                      [&](const viewer::ReadyLevel& ready, Player& player) {
                          announce(ready.level(), ready.inference());
                          aimCamera(player, ready.scene(), options.camera);
                      },
                  .warn = warn,
                  .view = viewNamed(options.camera.view),
                  .size = size});
    return kClean;
}

}  // namespace lt::cli
