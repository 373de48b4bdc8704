#include "pipeline/level_cache.h"

#include <fmt/core.h>

#include "bake/generator_choice.h"
#include "base/files.h"
#include "lsao/bake_file.h"
#include "pipeline/packed.h"
#include "pipeline/packed_zoning.h"
#include "pipeline/stored_bake.h"
#include "scene/scene_hash.h"

namespace lt {
namespace {

Json entryOf(const NewVolume& volume) {
    const auto& [position, axes, shape] = volume.placed;
    Json entry{{"kind", volume.kind},
               {"name", volume.name},
               {"joins", volume.joins},
               {"frame", packed<vec3>(std::array{position, axes[0], axes[1], axes[2]})}};
    if (const auto* box = std::get_if<BoxShape>(&shape)) entry["box"] = packed<vec3>({&box->size, 1});
    if (const auto* prism = std::get_if<PrismShape>(&shape))
        entry["prism"] = {packed<vec2>(prism->footprint), prism->height};
    if (const auto* mesh = std::get_if<MeshShape>(&shape)) entry["mesh"] = packed<Triangle>(mesh->triangles);
    return entry;
}

NewVolume volumeOf(const Json& entry) {
    const std::vector<vec3> frame = unpacked<vec3>(entry["frame"]);
    NewVolume volume{entry["kind"], entry["name"], {frame[0], {frame[1], frame[2], frame[3]}}, entry["joins"]};
    if (entry.contains("box")) volume.placed.shape = BoxShape{unpacked<vec3>(entry["box"])[0]};
    if (entry.contains("prism")) volume.placed.shape = PrismShape{unpacked<vec2>(entry["prism"][0]), entry["prism"][1]};
    if (entry.contains("mesh")) volume.placed.shape = MeshShape{unpacked<Triangle>(entry["mesh"])};
    return volume;
}

/// With the generator that would bake on this machine in place of `auto`.
BakeSettings withGeneratorChosen(BakeSettings settings) {
    const BakeHooks silent;
    settings.generator = GeneratorChoice{settings.generator, silent}.kind();
    return settings;
}

BakeSettings withAnyGenerator(BakeSettings settings) {
    settings.generator = GeneratorKind::Auto;
    return settings;
}

}  // namespace

LevelCache::LevelCache(Cache cache, const SceneFile& file, const SideFile& side) : cache_{std::move(cache)} {
    if (!cache_.isOn()) return;
    Settings settings{.scene = file.settings()};
    settings.scene.textureMemory = 1;  // it only sets the size of what is drawn
    key_ = settingsToJson(settings, "scene.").dump() + side.nodes.dump() + side.volumes.dump();
    lampsKey_ = side.lamps.dump();
    for (const std::filesystem::path& path : file.files())
        if (std::error_code missing; is_regular_file(path, missing)) key_ += digestOf(readFile(path));
}

// A file may have changed since it was loaded, so each key also has the hash of what was.
std::string LevelCache::openedKey(const Scene& tagged, InferScope scope) const {
    return fmt::format("opened {} {} {}", key_, hashScene(tagged), int(scope));
}

std::string LevelCache::bakeKey(const Level& level, const BakeSettings& settings) const {
    return fmt::format("bake {} {} {}", key_ + lampsKey_, level.sceneHash(),
                       settingsToJson({.bake = settings}, "bake.").dump());
}

std::string LevelCache::resultKey(const Level& level, const Settings& settings, std::string_view name) const {
    Settings used = settings;
    used.bake = withGeneratorChosen(settings.bake);
    return fmt::format("result {} {} {} {} {} {}", key_ + lampsKey_, Json(level.scene->lampFactors).dump(),
                       level.sceneHash(), settingsToJson(used).dump(),
                       daylightOf(settings.render, level.sun).sunLayerHash(), name);
}

// The entry is the sides, and then the inference. A line of text before them has the sides' size.
std::optional<LevelCache::Opened> LevelCache::findOpened(const Scene& tagged, InferScope scope) const {
    std::optional<std::string> bytes = cache_.isOn() ? cache_.read(openedKey(tagged, scope)) : std::nullopt;
    if (!bytes) return {};
    const size_t first = bytes->find('\n') + 1;
    const size_t size = std::stoull(*bytes);
    const Json entry = Json::from_cbor(std::string_view{*bytes}.substr(first + size));
    Inference inference{{}, entry["areas"], entry["portals"]};
    for (const Json& volume : entry["volumes"]) inference.volumes.push_back(volumeOf(volume));
    bytes->erase(0, first).resize(size);
    return Opened{std::move(inference), std::move(*bytes)};
}

void LevelCache::keep(const Scene& tagged, InferScope scope, const Inference& inference, const Level& level) const {
    if (!cache_.isOn()) return;
    Json entry{{"areas", inference.areas}, {"portals", inference.portals}, {"volumes", Json::array()}};
    for (const NewVolume& volume : inference.volumes) entry["volumes"].push_back(entryOf(volume));
    std::string bytes = packZoning(level);
    bytes.insert(0, fmt::format("{}\n", bytes.size()));
    Json::to_cbor(entry, bytes);
    cache_.write(openedKey(tagged, scope), bytes);
}

std::optional<Bake> LevelCache::readBake(const std::string& key, const Level& level) const {
    const std::optional<std::string> bytes = cache_.read(key);
    if (!bytes) return {};
    Bake bake = decodeBake(*bytes);
    return adoptBake(bake, level) ? std::optional{std::move(bake)} : std::nullopt;
}

void LevelCache::writeBake(const std::string& key, const Bake& bake) const try {
    cache_.write(key, encodeBake(bake));
} catch (const BakeFileError&) {
    return;  // it is too large to be read again
}

std::optional<Bake> LevelCache::findBake(const Level& level, const BakeSettings& settings) const {
    return cache_.isOn() ? readBake(bakeKey(level, withGeneratorChosen(settings)), level) : std::nullopt;
}

void LevelCache::keep(const Level& level, const Bake& bake) const {
    if (cache_.isOn()) writeBake(bakeKey(level, settingsOf(bake)), bake);
}

std::optional<Bake> LevelCache::findSavedBake(const Level& level, const BakeSettings& settings) const {
    return cache_.isOn() ? readBake("saved " + bakeKey(level, withAnyGenerator(settings)), level) : std::nullopt;
}

void LevelCache::keepAsSaved(const Level& level, const Bake& bake) const {
    if (cache_.isOn()) writeBake("saved " + bakeKey(level, withAnyGenerator(settingsOf(bake))), bake);
}

std::optional<Json> LevelCache::findResult(const Level& level, const Settings& settings, std::string_view name) const {
    const std::optional<std::string> bytes =
        cache_.isOn() ? cache_.read(resultKey(level, settings, name)) : std::nullopt;
    return bytes ? std::optional<Json>{std::in_place, Json::from_cbor(*bytes)} : std::nullopt;
}

void LevelCache::keepResult(const Level& level, const Settings& settings, std::string_view name,
                            const Json& result) const {
    if (!cache_.isOn()) return;
    std::string bytes;
    Json::to_cbor(result, bytes);
    cache_.write(resultKey(level, settings, name), bytes);
}

}  // namespace lt
