#include "validation/leaks/leaks.h"

#include <map>
#include <nlohmann/json.hpp>

#include "validation/leaks/checks.h"

namespace lt {
namespace {

/// Where a volume was inferred, a fault in it is not the level's. Cracks and flipped faces are the geometry's own.
void excuseInference(LeakSearch& search) {
    const Level& level = search.level;
    const auto isNearInferred = [&](const Finding& finding) {
        return search.map.partTree().any(finding.bounds.grown(0.5f), [&](uint i) {
            return level.inferredAreas[size_t(search.map.parts()[i].area)];
        });
    };
    const bool allInferred = level.inferredAreas.size() > 1 &&
                             std::count(level.inferredAreas.begin() + 1, level.inferredAreas.end(), false) == 0;
    for (Finding& finding : search.findings) {
        const bool isLevels = finding.kind == FindingKind::Crack || finding.kind == FindingKind::FlippedFace ||
                              finding.isTagged ||
                              (finding.kind == FindingKind::ThinWall && !search.settings.bake.visAreas);
        if (isLevels || !(allInferred || isNearInferred(finding))) continue;
        finding.isError = false;
        finding.message += " The volumes here are inferred, so this is no error of the level.";
    }
}

}  // namespace

std::vector<std::string> commonestNames(const std::vector<std::string>& names) {
    constexpr size_t kMost = 6;
    std::map<std::string, int> counts;
    for (const std::string& name : names) ++counts[name];
    std::vector<std::string> common;
    common.reserve(counts.size());
    for (const auto& [name, count] : counts) common.push_back(name);
    std::ranges::stable_sort(common, {}, [&](const std::string& name) { return -counts[name]; });
    common.resize(std::min(common.size(), kMost));
    return common;
}

std::vector<Finding> findLeaks(const Tracer& tracer, const Bake& bake, const Settings& settings,
                               const Progress& progress) {
    Settings asBaked = settings;  // a stored bake is judged by the light rule that made it
    applySettings(asBaked, parseJson(bake.settings, "the bake's settings"), "the bake's settings");
    const Air air{tracer, bake, progress};
    LeakSearch search{tracer, tracer.level(), *tracer.level().areas, bake, asBaked, air, progress};
    for (const auto check :
         {findBadVolumes, findFlippedFaces, findBadPortals, findHoles, findWrongAreas, findThinWalls})
        check(search);
    excuseInference(search);
    rankAndName(search.findings, tracer.level().scene->origin);
    return std::move(search.findings);
}

}  // namespace lt
