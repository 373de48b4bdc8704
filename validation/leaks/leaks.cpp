#include "validation/leaks/leaks.h"

#include <fmt/core.h>

#include <map>

#include "bake/baker.h"
#include "validation/leaks/checks.h"

namespace lt {
namespace {

/// Inference fixes the faults of its volumes, but saved ones may be from a version that did not. They are not the
/// level's.
void excuseInference(LeakSearch& search) {
    for (Finding& finding : search.findings) {
        if (!finding.blamesInference) continue;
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

std::string LeakSearch::shapeOfInstance(uint instance) const {
    const auto [first, last] = level.surfacesOf(instance);
    double area = 0;
    for (size_t s = first; s < last; ++s) area += level.surfaces[s].triangle.area();
    return fmt::format("{} triangles, {:.3g} square metres", last - first, area);
}

std::vector<Finding> findVolumeFaults(const Tracer& tracer, std::vector<Box> focus, const Progress& progress) {
    const Settings settings;
    const Air air{tracer, nullptr, progress};
    LeakSearch search{tracer, tracer.level(), *tracer.level().areas, nullptr, settings,
                      air,    progress,       std::move(focus)};
    for (const auto check : {findBadVolumes, findBadPortals, findHoles}) check(search);
    std::erase_if(search.findings, [](const Finding& finding) { return !finding.blamesInference; });
    return std::move(search.findings);
}

std::vector<Finding> findLeaks(const Tracer& tracer, const Bake& bake, const Settings& settings,
                               const Progress& progress) {
    Settings asBaked = settings;  // a stored bake is judged by the light rule that made it
    asBaked.bake = settingsOf(bake);
    const Air air{tracer, &bake, progress};
    LeakSearch search{tracer, tracer.level(), *tracer.level().areas, &bake, asBaked, air, progress};
    for (const auto check :
         {findBadVolumes, findIntrusions, findFlippedFaces, findBadPortals, findHoles, findWrongAreas, findThinWalls})
        check(search);
    excuseInference(search);
    rankAndName(search.findings, tracer.level().scene->origin);
    return std::move(search.findings);
}

}  // namespace lt
