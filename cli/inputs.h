#pragma once

#include "bake/baker.h"
#include "bake/color/color_baker.h"
#include "cli/commands/commands.h"
#include "pipeline/stored_bake.h"
#include "render/playback/player.h"
#include "render/views.h"
#include "validation/captures/captures.h"

namespace lt::cli {

/// The defaults, then the scene's side file, then --settings, then --set. `scene` may be empty.
Settings settingsFor(const std::filesystem::path& scene, const CommonOptions& options, const Settings& defaults = {});

/// The items of a flag's comma-separated list, each of which must be one of `choices`.
std::vector<std::string> choicesIn(const char* flag, const std::string& list, const std::vector<std::string>& choices);

/// Reads --size.
ivec2 pictureSize(const std::string& text);

/// Reads --capture and the flags that go with it.
CaptureRequest captureRequestOf(const CaptureOptions& options);

/// Reads --view.
View viewNamed(const std::string& name);

/// Applies --camera, or --eye and --target.
void aimCamera(Player& player, const Scene& scene, const CameraOptions& options);

/// Reads --open: by door, the fractions that it gives. With no level, a door goes by its portal's name alone.
std::map<size_t, float> chosenDoors(const std::vector<std::string>& assignments, const AreaMap& map,
                                    const Level* level);

/// Reads --lamp, whose names must be among the `groups`.
LampFactors chosenLamps(const std::vector<std::string>& assignments, const std::vector<std::string>& groups);
/// The same by the scene's groups, over how they are at first.
std::vector<float> lampFactorsFor(const std::vector<std::string>& assignments, const Scene& scene);

/// Throws InputError if the output would replace one of the scene's files, its side file or a settings file.
void protectInputs(const std::filesystem::path& output, const SceneFile& file, const CommonOptions& options);

/// Prints the first of each kind of a scene's warnings, with how many more there are like it.
void warnOfEachKind(const std::filesystem::path& scene, std::span<const std::string> warnings);

/// Applies the side file's tags, and prints the warnings that are known by then: they should not wait for the work.
Scene tagScene(const SceneFile& file, const SideFile& side);

/// Prints a level's warnings but for the `told` first ones, and says so if its areas are inferred.
void announce(const Level& level, const std::optional<Inference>& inference, size_t told = 0);
/// Resolves a tagged scene, infers the areas that it lacks, and prints its further warnings.
/// With a `bake`, the level takes that file's areas and nothing is inferred. Throws InputError if it is stale.
OpenedLevel openLevel(Scene tagged, const SideFile& side, const Settings& settings, LevelCache cache,
                      const std::filesystem::path& bake = {});
OpenedLevel openLevel(const SceneFile& file, const Settings& settings, const std::filesystem::path& bake = {});

/// Adds the areas, portals and scene boxes that the scene lacks to its side file, and says how many.
std::string inferInto(SideFile& side, const SceneFile& file, Settings settings);

/// Brings the colour layers up to date, and shows its progress.
ColorTotals bakeColorWithProgress(Bake& bake, const Level& level, const Tracer& tracer, const Settings& settings,
                                  LayerChoice layers = LayerChoice::All, double time = 0);

/// The `stored` bake, which must be this level's; or if that is empty, the cache's or a fresh one. The `layers` that it
/// lacks, or has for other lamps or another sun, are baked. `summary` is told how long that took.
Bake bakeFor(const OpenedLevel& opened, const Settings& settings, const std::filesystem::path& stored,
             std::optional<LayerChoice> layers, std::string* summary = nullptr, double time = 0);

}  // namespace lt::cli
