#include "validation/report/baseline.h"

#include <fmt/core.h>

#include <map>
#include <nlohmann/json.hpp>

#include "air/air_map.h"
#include "base/error.h"

namespace lt {
namespace {

using EarlierScenes = std::map<std::string, EarlierScene>;

EarlierScenes readScenes(const Json& baseline, const std::filesystem::path& file) {
    checkReport(baseline, file);
    EarlierScenes scenes;
    try {
        for (const Json& f : baseline["findings"]) {
            // The baseline's record has the level as it was after these changes.
            if (f.at("kind") == nameOf(FindingKind::NewOpening) || f.at("kind") == nameOf(FindingKind::LightChanged))
                continue;
            // Each place of a finding is matched on its own, so that a new copy of a known fault is new.
            for (const Json& place : f.value("places", Json::array({f})))
                scenes[f.value("scene", "")].faults.emplace_back(f.at("kind"), place).isError |= f.contains("accepted");
        }
        if (!baseline.contains("scenes")) return scenes;
        for (const Json& entry : baseline["scenes"]) {
            EarlierScene& scene = scenes[entry.value("scene", "")];
            if (entry.contains("triangles")) scene.triangles = asSize(entry["triangles"]);
            const auto size = entry.value("size", std::array<double, 3>{});
            scene.size = {size[0], size[1], size[2]};
            if (entry.contains("level")) scene.record = &entry["level"];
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
    const auto pathOf = [](std::string name) {
        std::ranges::replace(name, '\\', '/');  // it may have been written on Windows
        return std::filesystem::path{name}.lexically_normal();
    };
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
        "{}: the baseline {}, so all its findings are new, and no new opening or change of light can be seen",
        scene.scene,
        earlier.size() == 1 ? fmt::format("is of another level, '{}'", earlier.begin()->first) : "does not have it"));
    return earlier.end();
}

FindingKind kindOfFault(const KnownFault& fault) {
    return FindingKind(std::ranges::find(kFindingKindNames, fault.kind) - kFindingKindNames.begin());
}

/// Marks the scene's findings whose every place the baseline has, and had no less bad. Gives the baseline's faults,
/// where the level has taken them.
std::vector<KnownFault> markKnown(SceneReport& scene, std::vector<KnownFault> known) {
    const auto move = [&](dvec3& point) { point = scene.sinceBaseline.value_or(dmat4{1}) * dvec4{point, 1}; };
    for (KnownFault& fault : known) {
        move(fault.position);
        if (fault.anchor) move(*fault.anchor);
        std::ranges::for_each(fault.trail, move);
    }
    for (Finding& finding : scene.findings) finding.known.inBaseline = true;
    const std::vector<FollowedPlace> places = followFaults(scene.findings, known, scene.landmarks);
    std::set<const Finding*> partlyKnown;
    for (const FollowedPlace& followed : places)
        if (followed.twin) partlyKnown.insert(followed.finding);
    for (const auto& [finding, place, twin] : places) {
        if (place.isError != finding->isError) continue;
        const auto growth = twin ? growthOf(finding->kind, place, *twin) : std::nullopt;
        if (growth && !finding->known.accepted)
            finding->known.growth = fmt::format("Since the baseline it has grown {}.", *growth);
        if (!twin && !finding->known.accepted && finding->known.growth.empty() && partlyKnown.contains(finding))
            finding->known.growth =
                fmt::format("Since the baseline it has spread to {}.", describe(place, scene.origin));
        if (!twin || growth || (place.isError && !twin->isError)) finding->known.inBaseline = false;
    }
    return known;
}

/// The faults that have come, grown or gone, with the areas that they touch now.
std::vector<LightCause> causesOfLight(const SceneReport& scene, std::span<const KnownFault> known,
                                      const LevelComparison& comparison) {
    const std::vector<std::string>& names = comparison.level.areas->names();
    std::vector<LightCause> causes;
    for (const Finding& finding : scene.findings) {
        if (finding.known.inBaseline || !finding.isError) continue;
        LightCause& cause = causes.emplace_back(LightCause{finding.kind, finding.between});
        for (const Finding::Occurrence& place : finding.allPlaces())
            if (const auto named = std::ranges::find(names, place.area);
                named != names.end() && !isChange(finding.kind))
                cause.areas.push_back(AreaId(named - names.begin()));
    }
    const std::vector<RoomRecord>& rooms = comparison.before.rooms;
    for (const KnownFault& fault : known) {
        const auto room = std::ranges::find(rooms, fault.area, &RoomRecord::name);
        if (fault.isFound || !fault.isError || checkOf(kindOfFault(fault)) != "leaks" || room == rooms.end()) continue;
        if (const auto heir = comparison.heirOf(AreaId(room - rooms.begin())))
            causes.push_back({kindOfFault(fault), {*heir}});
    }
    return causes;
}

/// Whether the way that was traced through a crack is still free.
bool isStillOpen(const KnownFault& crack, const SceneReport& scene, const Level& level) {
    const Walls& walls = airMapOf(*level.geometry).walls;
    const dvec3 shift = (scene.sinceBaseline ? dvec3{0} : crack.shiftIn(scene.landmarks)) - scene.origin;
    const auto local = [&](dvec3 point) { return vec3{clamp(point + shift, -1e6, 1e6)}; };
    // Of a place in an older report, only the middle is known.
    if (crack.trail.size() < 2) return level.areas->portalAt(local(crack.position)) != kNoPortal;
    for (size_t i = 1; i < crack.trail.size(); ++i) {
        const Segment step{local(crack.trail[i - 1]), local(crack.trail[i])};
        if (step.length() > 1e-5f && walls.caster().isBlocked(step.from, normalize(step.to - step.from), step.length()))
            return false;
    }
    return true;
}

}  // namespace

std::optional<EarlierScene> earlierSceneOf(const SceneReport& scene, const Report& report, const Json& baseline,
                                           const std::filesystem::path& file) {
    EarlierScenes scenes = readScenes(baseline, file);
    std::vector<std::string> warnings;  // compareWithBaseline() gives them
    const auto earlier = findScene(scene, report, scenes, warnings);
    return earlier == scenes.end() ? std::nullopt : std::optional{std::move(earlier->second)};
}

void addChanges(SceneReport& scene, const EarlierScene& earlier, const Level& level,
                const LevelComparison* comparison) {
    constexpr float kInOpening = 0.5f;
    if (comparison) {
        dmat4& move = scene.sinceBaseline.emplace(glm::dmat3{comparison->move.turn});
        move[3] = {dvec3{comparison->move.shift} + scene.origin - glm::dmat3{move} * comparison->before.origin, 1};
        addFindings(scene.findings, findNewOpenings(*comparison, scene.findings), scene.origin);
    }
    const std::vector<KnownFault> known = markKnown(scene, earlier.faults);
    for (const KnownFault& fault : known) {
        const auto swallows = [&](const Finding& finding) {
            return finding.kind == FindingKind::NewOpening &&
                   finding.bounds.grown(kInOpening).contains(vec3{fault.position - scene.origin});
        };
        if (fault.isFound || checkOf(kindOfFault(fault)) != "leaks") continue;
        if (kindOfFault(fault) == FindingKind::Crack ? isStillOpen(fault, scene, level)
                                                     : std::ranges::any_of(scene.findings, swallows))
            scene.unclosed.insert(fault.id);
    }
    if (comparison)
        addFindings(scene.findings,
                    findChangedLight(*comparison, causesOfLight(scene, known, *comparison), scene.settings.validate),
                    scene.origin);
}

std::vector<std::string> compareWithBaseline(Report& report, const Json& baseline, const std::filesystem::path& file) {
    EarlierScenes scenes = readScenes(baseline, file);
    std::vector<std::string> warnings;
    report.fixed.clear();
    for (SceneReport& scene : report.scenes) {
        const auto earlier = scene.checks.empty() ? scenes.end() : findScene(scene, report, scenes, warnings);
        if (earlier == scenes.end()) continue;
        const auto hasChecked = [&](const std::string& check) { return std::ranges::count(scene.checks, check) > 0; };
        if (hasChecked("leaks") && !earlier->second.record)
            warnings.push_back(
                fmt::format("{}: the baseline has no record of its openings and its light, so a new opening or a "
                            "change of light cannot be seen; "
                            "write a new one with --report",
                            scene.scene));
        for (const KnownFault& fault : markKnown(scene, earlier->second.faults)) {
            if (fault.isFound || !hasChecked(checkOf(kindOfFault(fault)))) continue;
            if (!scene.unclosed.contains(fault.id))
                report.fixed.push_back({fault.id, fault.kind, earlier->first, fault.area});
            else if (fault.isError)
                warnings.push_back(fmt::format(
                    "{}: the baseline's {} in '{}' is no longer found, but its place is still open, so it is not fixed",
                    scene.scene, fault.id, fault.area));
        }
    }
    return warnings;
}

}  // namespace lt
