#pragma once

#include "editor/open_level.h"

namespace lt {

struct StoredBake {
    Bake bake;
    std::string summary;  ///< for the user: where it is from
};

/// A finished bake of the level with those settings, whichever generator made it: the `given` one, or the one in
/// SCENE.lsao beside the scene, or the cache's. It warns if one was given that does not fit.
std::optional<StoredBake> findStoredBake(const OpenedLevel& opened, const BakeSettings& settings, const Bake* given,
                                         const std::function<void(const std::string&)>& warn);

}  // namespace lt
