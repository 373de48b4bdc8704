#pragma once

#include "air/rooms/infer.h"
#include "lsao/bake.h"
#include "pipeline/cache.h"
#include "scene/load.h"

namespace lt {

/// The entries of the cache that belong to one scene with one set of tags.
class LevelCache {
public:
    /// One that keeps nothing.
    LevelCache() = default;
    /// It reads the scene's files once more, for their digests.
    LevelCache(Cache cache, const SceneFile& file, const SideFile& side);

    /// What takes long in opening a scene.
    struct Opened {
        Inference inference;
        std::string packedZoning;  ///< of the level with the inferred volumes
    };
    std::optional<Opened> findOpened(const Scene& tagged, InferScope scope) const;
    void keep(const Scene& tagged, InferScope scope, const Inference& inference, const Level& level) const;

    /// With the colour layers that it had when it was kept.
    std::optional<Bake> findBake(const Level& level, const BakeSettings& settings) const;
    /// Under the settings and the generator that made it. It must be a whole bake, with no cells from another level's.
    void keep(const Level& level, const Bake& bake) const;

    /// The bake that the viewer had when the level was saved. It may hold cells from before an edit, so it serves only
    /// the viewer.
    std::optional<Bake> findSavedBake(const Level& level, const BakeSettings& settings) const;
    void keepAsSaved(const Level& level, const Bake& bake) const;

    bool isOn() const { return cache_.isOn(); }
    /// For whatever else follows from the level, its fresh bake and the settings. `name` holds all else that it depends
    /// on.
    std::optional<Json> findResult(const Level& level, const Settings& settings, std::string_view name) const;
    void keepResult(const Level& level, const Settings& settings, std::string_view name, const Json& result) const;

private:
    std::string openedKey(const Scene& tagged, InferScope scope) const;
    std::string bakeKey(const Level& level, const BakeSettings& settings) const;
    std::optional<Bake> readBake(const std::string& key, const Level& level) const;
    void writeBake(const std::string& key, const Bake& bake) const;
    std::string resultKey(const Level& level, const Settings& settings, std::string_view name) const;

    Cache cache_;
    std::string key_;
    std::string lampsKey_;  ///< what takes long in opening does not depend on them
};

}  // namespace lt
