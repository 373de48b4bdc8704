#include "editor/cache/stored_bake.h"

#include <fmt/core.h>

#include "bake/baker.h"
#include "base/files.h"
#include "lsao/bake_file.h"

namespace lt {

std::optional<StoredBake> findStoredBake(const OpenedLevel& opened, const BakeSettings& settings, const Bake* given,
                                         const std::function<void(const std::string&)>& warn) {
    const auto from = [&](Bake bake, const std::string& where) -> std::optional<StoredBake> {
        BakeSettings own = settingsOf(bake);
        if (settings.generator == GeneratorKind::Auto) own.generator = GeneratorKind::Auto;
        if (own != settings || !adoptBake(bake, *opened.level)) return {};
        std::string summary = fmt::format("{} cells, from {}", bake.layout->cellCount, where);
        return StoredBake{std::move(bake), std::move(summary)};
    };
    if (given) {
        if (auto found = from(*given, "the file that was given")) return found;
        warn("The bake that was given has other areas or settings than the level, so it is baked again.");
    }
    const std::filesystem::path beside = std::filesystem::path{opened.level->scene->path}.replace_extension(".lsao");
    try {
        if (std::error_code missing; exists(beside, missing))
            if (auto found = from(decodeBake(readFile(beside)), beside.filename().string())) return found;
    } catch (const std::runtime_error& error) {
        warn(fmt::format("{} was not used: {}", beside.filename().string(), error.what()));
    }
    std::optional<Bake> cached = opened.cache.findBake(*opened.level, settings);
    if (!cached) return {};
    std::string summary = fmt::format("{} cells, from the cache", cached->layout->cellCount);
    return StoredBake{std::move(*cached), std::move(summary)};
}

}  // namespace lt
