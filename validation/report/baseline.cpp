#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <set>

#include "base/error.h"
#include "validation/report/report.h"

namespace lt {
namespace {

struct Earlier {
    Mended names;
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
            const auto at = f.value("position", std::array<double, 3>{});
            findings.push_back({{f.at("id"), f.at("kind"), f.value("scene", ""), f.value("area", "")},
                                {at[0], at[1], at[2]},
                                f.value("severity", "error") == "error" || f.contains("accepted")});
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

}  // namespace

void compareWithBaseline(Report& report, const Json& baseline, const std::filesystem::path& file) {
    constexpr double kSamePlace = 0.5;  // an ID changes when a fault moves over the face of a metre cube
    std::vector<Earlier> earlier = readFindings(baseline, file);
    std::set<std::string> names;
    for (const Earlier& e : earlier) names.insert(e.names.scene);
    for (const Json& scene : baseline.value("scenes", Json::array()))
        if (scene.is_object() && scene.value("scene", Json{}).is_string())
            names.insert(scene["scene"].get<std::string>());

    for (SceneReport& scene : report.scenes) {
        const auto name = earlierName(scene.scene, names, report.scenes.size() == 1);
        std::vector<bool> matched(scene.findings.size());
        for (const bool byId : {true, false}) {
            for (size_t i = 0; i < scene.findings.size(); ++i) {
                Finding& f = scene.findings[i];
                const auto same = std::ranges::find_if(earlier, [&](const Earlier& e) {
                    if (e.matched || e.names.scene != name || e.names.kind != nameOf(f.kind)) return false;
                    return byId ? e.names.id == f.id
                                : isLeak(f.kind) && distance(e.position, dvec3{f.position} + scene.origin) < kSamePlace;
                });
                if (matched[i] || same == earlier.end()) continue;
                matched[i] = same->matched = true;
                f.inBaseline = same->isError || !f.isError;  // a warning that has become an error is new
            }
        }
        for (const Earlier& e : earlier) {
            const bool isTiming = e.names.kind.ends_with("-rate") || e.names.kind.starts_with("afterglow");
            if (!e.matched && e.names.scene == name &&
                std::ranges::count(scene.checks, isTiming ? "timing" : "leaks") > 0)
                report.mended.push_back(e.names);
        }
    }
}

}  // namespace lt
