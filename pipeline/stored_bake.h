#pragma once

#include "pipeline/open_level.h"

namespace lt {

using Warn = std::function<void(const std::string&)>;

/// Throws InputError.
Bake readBake(const std::filesystem::path& file);

/// The one test of whether a bake fits: why it was not made from the scene as that now is, or nothing if it was. The
/// scene has only the tags in the user's files.
std::optional<std::string> staleness(const Bake& bake, const std::filesystem::path& file, const Scene& scene,
                                     const Warn& warn);

/// Opens a scene with a stored bake's areas, and infers nothing. Throws InputError if that is stale.
OpenedLevel openWithBake(Scene tagged, const std::filesystem::path& file, const Progress& progress, const Warn& warn);

/// Makes a bake that was read from a file the level's own, as a fresh one is. Says whether it is not stale, and its
/// areas, portals and doors are the level's.
bool adoptBake(Bake& bake, const Level& level);

/// The bake of one level as that of another, if the two differ in no more than the names of their areas and portals.
std::optional<Bake> withOtherNames(const Bake& bake, const Level& from, const Level& to);

struct StoredBake {
    Bake bake;
    std::string summary;  ///< for the user: where it is from
    bool isWhole = true;  ///< it is known to hold no cells from before an edit
};

/// A finished bake of the level with those settings, whichever generator made it: the `given` one, the one that the
/// level was saved with, the one in SCENE.lsao beside the scene, or the cache's. It warns if one was given that does
/// not fit.
std::optional<StoredBake> findStoredBake(const OpenedLevel& opened, const BakeSettings& settings, const Bake* given,
                                         const Warn& warn);

}  // namespace lt
