#include <fmt/core.h>

#include <map>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "validation/known/known_faults.h"
#include "validation/report/report.h"

namespace lt {
namespace {

struct EarlierScene {
    std::vector<KnownFault> faults;
    std::optional<size_t> triangles;  ///< version 0.1.0 kept neither
    dvec3 size{0};
};
using EarlierScenes = std::map<std::string, EarlierScene>;

EarlierScenes readScenes(const Json& baseline, const std::filesystem::path& file) {
    checkReport(baseline, file);
    EarlierScenes scenes;
    try {
        for (const Json& f : baseline["findings"]) {
            // Each place of a finding is matched on its own, so that a new copy of a known fault is new.
            for (const Json& place : f.value("places", Json::array({f})))
                scenes[f.value("scene", "")].faults.emplace_back(f.at("kind"), place).isError |= f.contains("accepted");
        }
        for (const Json& entry : baseline.value("scenes", Json::array())) {
            EarlierScene& scene = scenes[entry.value("scene", "")];
            if (entry.contains("triangles")) scene.triangles = asSize(entry["triangles"]);
            const auto size = entry.value("size", std::array<double, 3>{});
            scene.size = {size[0], size[1], size[2]};
        }
    } catch (const Json::exception&) {
        checkReport({}, file);
    }
    return scenes;
}

/// Whether a scene of another name could be the same level, exported again or with tags added.
bool looksLike(const SceneReport& scene, const EarlierScene& earlier) {
    constexpr double kSlack = 0.05;
    return !earlier.triangles ||
           (std::abs(double(scene.triangles) - double(*earlier.triangles)) <= kSlack * double(scene.triangles) &&
            distance(dvec3{scene.size}, earlier.size) <= kSlack * length(earlier.size));
}

/// The baseline's scene with the same path, or else the same file name, or else the only one of both if it is alike.
EarlierScenes::iterator findScene(const SceneReport& scene, const Report& report, EarlierScenes& earlier,
                                  std::vector<std::string>& warnings) {
    const auto pathOf = [](const std::string& name) { return std::filesystem::path{name}.lexically_normal(); };
    std::vector<EarlierScenes::iterator> namesakes;
    for (auto other = earlier.begin(); other != earlier.end(); ++other) {
        const std::filesystem::path path = pathOf(other->first);
        if (path == pathOf(scene.scene)) return other;
        const bool isTaken =
            std::ranges::any_of(report.scenes, [&](const SceneReport& s) { return pathOf(s.scene) == path; });
        if (path.filename() == pathOf(scene.scene).filename() && !isTaken) namesakes.push_back(other);
    }
    if (namesakes.size() == 1 && looksLike(scene, namesakes[0]->second)) return namesakes[0];
    const bool isOnlyPair = report.scenes.size() == 1 && earlier.size() == 1;
    if (namesakes.size() == 1 || (isOnlyPair && looksLike(scene, earlier.begin()->second))) {
        const auto taken = namesakes.empty() ? earlier.begin() : namesakes[0];
        warnings.push_back(
            fmt::format("{}: the baseline is of '{}', and is applied to it; that is wrong if they are different levels",
                        scene.scene, taken->first));
        return taken;
    }
    warnings.push_back(fmt::format(
        "{}: the baseline {}, so all its findings are new", scene.scene,
        earlier.size() == 1 ? fmt::format("is of another level, '{}'", earlier.begin()->first) : "does not have it"));
    return earlier.end();
}

/// Marks the scene's findings whose every place the baseline has, and had no less bad.
void markKnown(SceneReport& scene, std::span<KnownFault> known) {
    for (Finding& finding : scene.findings) finding.inBaseline = true;
    for (const auto& [finding, place, twin] : followFaults(scene.findings, known, scene.landmarks)) {
        if (place.isError != finding->isError) continue;
        const auto growth = twin ? growthOf(finding->kind, place, *twin) : std::nullopt;
        if (growth && !finding->accepted) finding->growth = fmt::format("Since the baseline it has grown {}.", *growth);
        if (!twin || growth || (place.isError && !twin->isError)) finding->inBaseline = false;
    }
}

}  // namespace

std::vector<std::string> compareWithBaseline(Report& report, const Json& baseline, const std::filesystem::path& file) {
    EarlierScenes scenes = readScenes(baseline, file);
    std::vector<std::string> warnings;
    report.fixed.clear();
    for (SceneReport& scene : report.scenes) {
        const auto earlier = scene.checks.empty() ? scenes.end() : findScene(scene, report, scenes, warnings);
        if (earlier == scenes.end()) continue;
        std::vector<KnownFault> known = earlier->second.faults;
        markKnown(scene, known);
        for (const KnownFault& fault : known) {
            const auto kind = FindingKind(std::ranges::find(kFindingKindNames, fault.kind) - kFindingKindNames.begin());
            if (!fault.isFound && std::ranges::count(scene.checks, isLeak(kind) ? "leaks" : "timing") > 0)
                report.fixed.push_back({fault.id, fault.kind, earlier->first, fault.area});
        }
    }
    return warnings;
}

}  // namespace lt
