#include "base/error.h"
#include "base/files.h"
#include "cli/console.h"
#include "cli/inputs.h"
#include "validation/shots/shot_list.h"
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
    if (!options.shots.empty()) readShotList(options.shots);  // what is wrong with it is said before a window opens
    const auto file = std::make_shared<SceneFile>(scene, settingsFor(scene, options).scene);
    const auto bake = options.bake.empty() ? nullptr : std::make_shared<const Bake>(readBake(options.bake));
    if (const auto stale =
            bake ? staleness(*bake, options.bake, file->tagged(readSideFile(scene)), warn) : std::nullopt)
        throw InputError{*stale};
    viewer::show({.path = scene,
                  .file = file,
                  .bake = bake,
                  .shots = options.shots,
                  .settingsFor =
                      [&](const std::filesystem::path& other, const Settings& defaults) {
                          Settings settings = settingsFor(other, options, defaults);
                          if (bake && other == scene) settings.bake = settingsOf(*bake);
                          return settings;
                      },
                  .aimCamera = [&](const Scene& shown, Player& player) { aimCamera(player, shown, options.camera); },
                  .onOpened = [](const viewer::ReadyLevel& ready) { announce(ready.level(), ready.inference()); },
                  .warn = warn,
                  .isDefault = options.scene.empty(),
                  .view = viewNamed(options.camera.view),
                  .size = size});
    return kClean;
}

}  // namespace lt::cli
