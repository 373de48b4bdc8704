#include <fmt/format.h>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "cli/console.h"
#include "cli/inputs.h"
#include "validation/leaks/leaks.h"
#include "validation/shots/choose_shots.h"

namespace lt::cli {

int runShots(const ShotsOptions& options) {
    const Settings settings = settingsFor(options.scene, options);
    const ivec2 size = pictureSize(options.size);
    checkExtension(options.output, "a folder for the shots");
    const SceneFile file{options.scene, settings.scene};
    for (const std::filesystem::path& output : shotListFiles(options.output)) protectInputs(output, file, options);
    const SideFile side = readSideFile(options.scene);
    Scene tagged = tagScene(file, side);
    if (const auto cause = whyNothingToCheck(tagged, settings.validate))
        throw InputError{options.scene, "there is nothing to check: " + *cause};
    const OpenedLevel opened = openLevel(std::move(tagged), side, settings, {Cache{settings.cache}, file, side});

    ChosenShots chosen =
        chooseShots(PosedLevel{*opened.level, opened.tracer, settings}, size_t(options.count), size, progressLine());
    if (chosen.shots.empty()) throw InputError{options.scene, "it has no place for a camera to stand"};
    const size_t count = chosen.shots.size();
    writeShotList({.showsMaterials = options.shows == "final", .shots = std::move(chosen.shots)},
                  opened.level->scene->scale, options.output);
    const std::string seen = chosen.rooms == 0 ? "the level's surfaces"
                                               : fmt::format("the rooms' surfaces, from {} of {}", chosen.roomsSeen,
                                                             counted(chosen.rooms, "room"));
    print(fmt::format("{}: {}, with a view of {:.0f}% of {}\n", printable(options.output), counted(count, "shot"),
                      100 * chosen.coverage, seen));
    if (count == size_t(options.count) && chosen.roomsSeen < chosen.rooms)
        say("the brighter rooms have no shot; a higher --count gives them one");
    return kClean;
}

}  // namespace lt::cli
