#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <set>

#include "base/error.h"
#include "validation/report/report.h"

namespace lt {
namespace {

struct Earlier {
    FixedFinding names;
    dvec3 position;
    bool isError;
    bool matched = false;
};

std::vector<Earlier> readFindings(const Json& baseline, const std::filesystem::path& file) {
    const auto refuse = [&] {
        return InputError{file, "it is not a report; give the report.json that 'validate --report' wrote"};
    };
    if (!baseline.is_object() || !baseline.value("findings", Json{}).is_array()) throw refuse();
    if (baseline.value("version", Json{}) != kReportVersion)
        throw InputError{file, fmt::format("it has version {}, and this program reads version {}",
                                           quoteJson(baseline.value("version", Json{})), kReportVersion)};
    std::vector<Earlier> findings;
    try {
        for (const Json& f : baseline["findings"]) {
            // Each place of a finding is matched on its own, so that a new copy of a known fault is new.
            for (const Json& place : f.value("places", Json::array({f}))) {
                const auto at = place.value("position", std::array<double, 3>{});
                findings.push_back({{place.at("id"), f.at("kind"), f.value("scene", ""), place.value("area", "")},
                                    {at[0], at[1], at[2]},
                                    place.value("severity", "error") == "error" || f.contains("accepted")});
            }
        }
    } catch (const Json::exception&) {
        throw refuse();
    }
    return findings;
}

/// The baseline's name for a scene: the same path, or else the same file name, or else the only scene of both.
std::optional<std::string> earlierName(const std::string& scene, const std::set<std::string>& names, bool isAlone) {
    if (names.contains(scene)) return scene;
    std::vector<std::string> namesakes;
    std::ranges::copy_if(names, std::back_inserter(namesakes), [&](const std::filesystem::path& name) {
        return name.filename() == std::filesystem::path{scene}.filename();
    });
    if (namesakes.size() == 1) return namesakes[0];
    return isAlone && names.size() == 1 ? std::optional{*names.begin()} : std::nullopt;
}

/// Marks the scene's findings whose every place the baseline has: by ID, or else by position.
void match(SceneReport& scene, const std::optional<std::string>& name, std::vector<Earlier>& earlier) {
    constexpr float kSamePlace = 0.5f;  // an ID changes when a fault moves over the face of a metre cube
    struct Current {
        Finding* finding;
        Finding::Place place;
        const Earlier* twin = nullptr;
    };
    std::vector<Current> places;
    for (Finding& finding : scene.findings)
        for (const Finding::Place& place : finding.allPlaces()) places.push_back({&finding, place});

    enum class By { Id, Position, Bounds };
    for (const By by : {By::Id, By::Position, By::Bounds}) {
        for (auto& [finding, place, twin] : places) {
            // A flipped face may have been several findings, each at any point of it.
            const bool takesAll = by == By::Bounds && finding->kind == FindingKind::FlippedFace;
            for (Earlier& e : earlier) {
                if (e.matched || (twin && !takesAll) || e.names.scene != name || e.names.kind != nameOf(finding->kind))
                    continue;
                const vec3 at{e.position - scene.origin};
                e.matched = by == By::Id         ? e.names.id == place.id
                            : by == By::Position ? isLeak(finding->kind) && distance(at, place.position) < kSamePlace
                                                 : isLeak(finding->kind) &&
                                                       place.bounds.grown(takesAll ? kSamePlace : 0.1f).contains(at);
                if (e.matched && (!twin || e.isError)) twin = &e;
            }
        }
    }
    for (Finding& finding : scene.findings) finding.inBaseline = true;
    for (const auto& [finding, place, twin] : places)  // a warning that has become an error is new
        if (place.isError ? !twin || !twin->isError : !twin && !finding->isError) finding->inBaseline = false;
}

}  // namespace

void compareWithBaseline(Report& report, const Json& baseline, const std::filesystem::path& file) {
    std::vector<Earlier> earlier = readFindings(baseline, file);
    std::set<std::string> names;
    for (const Earlier& e : earlier) names.insert(e.names.scene);
    for (const Json& scene : baseline.value("scenes", Json::array()))
        if (scene.is_object() && scene.value("scene", Json{}).is_string())
            names.insert(scene["scene"].get<std::string>());

    for (SceneReport& scene : report.scenes) {
        const auto name = earlierName(scene.scene, names, report.scenes.size() == 1);
        match(scene, name, earlier);
        for (const Earlier& e : earlier) {
            const bool isTiming = e.names.kind.ends_with("-rate") || e.names.kind.starts_with("afterglow");
            if (!e.matched && e.names.scene == name &&
                std::ranges::count(scene.checks, isTiming ? "timing" : "leaks") > 0)
                report.fixed.push_back(e.names);
        }
    }
}

}  // namespace lt
