#include "validation/report/report.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "validation/known/known_faults.h"

namespace lt {
namespace {

std::string shellWord(std::string_view text) {
    std::string quoted;
    for (const char c : text) quoted += c == '\'' ? std::string{"'\\''"} : std::string{c};
    return "'" + quoted + "'";
}

/// Of a finding: where its daylight shows, or else its own.
std::optional<Viewpoint> viewpointOf(const SceneReport& scene, size_t finding) {
    if (const auto day = finding < scene.daylight.size() ? scene.daylight[finding] : std::nullopt)
        return Viewpoint{day->eye, day->target};
    return finding < scene.viewpoints.size() ? scene.viewpoints[finding] : std::nullopt;
}

Json findingJson(const SceneReport& scene, size_t index) {
    const Finding& f = scene.findings[index];
    const auto inFile = [&](vec3 point) { return pointJson(dvec3{point} + scene.origin); };
    Json entry{{"id", f.id},
               {"kind", nameOf(f.kind)},
               {"severity", f.isError && !f.known.accepted ? "error" : "warning"},
               {"scene", scene.scene},
               {"area", f.area},
               {"position", inFile(f.storedPosition())},
               {"nodes", f.nodes},
               {"trail", Json::array()},
               {"message", f.fullMessage()}};
    for (const vec3 point : f.trail) entry["trail"].push_back(inFile(point));
    const auto addGap = [&](Json& owner, const std::vector<Segment>& gap) {
        for (const Segment& line : gap) owner["gap"].push_back(Json::array({inFile(line.from), inFile(line.to)}));
    };
    addGap(entry, f.gap);
    if (!f.bounds.empty()) entry["bounds"] = {{"min", inFile(f.bounds.min)}, {"max", inFile(f.bounds.max)}};
    if (isLeak(f.kind)) entry["onScreen"] = rounded(f.onScreen);
    const Json worst = placeJson(f.kind, f.allPlaces()[0], scene.landmarks);
    for (const char* key : {"stops", "width", "length", "factor", "anchor"})
        if (worst.contains(key)) entry[key] = worst[key];
    for (const Finding::Occurrence& place : f.places) {
        Json& own = entry["places"].emplace_back(placeJson(f.kind, place, scene.landmarks));
        addGap(own, place.gap);
        for (const vec3 point : place.trail) own["trail"].push_back(inFile(point));
    }
    if (f.timing.time) entry["time"] = rounded(*f.timing.time);
    if (f.known.accepted) entry["accepted"] = *f.known.accepted;
    if (f.known.inBaseline) entry["inBaseline"] = true;
    if (const std::optional<Viewpoint> viewpoint = viewpointOf(scene, index)) {
        entry["view"] = viewCommand(scene, index);
        entry["viewpoint"] = {{"eye", inFile(viewpoint->eye)}, {"target", inFile(viewpoint->target)}};
    }
    if (const auto day = index < scene.daylight.size() ? scene.daylight[index] : std::nullopt) {
        entry["daylight"] = {{"eye", inFile(day->eye)}, {"target", inFile(day->target)}};
        if (day->toSun) {
            const RenderSettings sun = withSunFrom(*day->toSun, {});
            entry["daylight"].update(
                {{"sunAzimuth", rounded(sun.sunAzimuth, 100)}, {"sunElevation", rounded(sun.sunElevation, 100)}});
        }
    }
    return entry;
}

}  // namespace

size_t Report::count(bool (*test)(const Finding&)) const {
    size_t total = 0;
    for (const SceneReport& scene : scenes) total += std::ranges::count_if(scene.findings, test);
    return total;
}

bool Report::fails() const {
    return count([](const Finding& f) { return f.failsRun(); }) > 0;
}

std::string standingOf(const Finding& finding) {
    return finding.known.accepted     ? "accepted"
           : !finding.isError         ? "warning"
           : finding.known.inBaseline ? "known"
                                      : "error";
}

std::string markupText(std::string_view text) {
    // Through JSON, which replaces bytes that are not UTF-8. XML also forbids the characters U+FFFE and U+FFFF.
    std::string valid = Json::parse(formatJson(printable(text)));
    for (size_t at = 0; (at = valid.find("\xEF\xBF", at)) != std::string::npos; at += 3)
        if (valid[at + 2] == '\xBE' || valid[at + 2] == '\xBF') valid[at + 2] = '\xBD';
    return valid;
}

std::string sceneArguments(const SceneReport& scene) {
    std::string words = shellWord((scene.scene.starts_with('-') ? "./" : "") + scene.scene);
    for (const std::string& assignment : scene.assignments) words += " --set " + shellWord(assignment);
    return words;
}

std::string viewCommand(const std::vector<CaptureFacts>& captures) {
    std::string command = "lighttight view";
    for (const CaptureFacts& capture : captures) command += " --capture=" + shellWord(capture.argument);
    return command;
}

std::string viewCommand(const SceneReport& scene, const Viewpoint& viewpoint) {
    const auto place = [&](vec3 point) {
        return fmt::format("{:.4f},{:.4f},{:.4f}", point.x + scene.origin.x, point.y + scene.origin.y,
                           point.z + scene.origin.z);
    };
    return fmt::format("lighttight view {} --eye={} --target={}", sceneArguments(scene), place(viewpoint.eye),
                       place(viewpoint.target));
}

std::string viewCommand(const SceneReport& scene, size_t finding) {
    const std::optional<Viewpoint> viewpoint = viewpointOf(scene, finding);
    if (!viewpoint) return "";
    std::string command = viewCommand(scene, *viewpoint);
    if (const auto day = finding < scene.daylight.size() ? scene.daylight[finding] : std::nullopt; day && day->toSun) {
        const RenderSettings sun = withSunFrom(*day->toSun, {});
        command += fmt::format(" --set render.sunAzimuth={:.2f} --set render.sunElevation={:.2f}", sun.sunAzimuth,
                               sun.sunElevation);
    }
    if (scene.shots && isOfShots(scene.findings[finding].kind)) command += " --shots=" + shellWord(scene.shots->folder);
    return command;
}

std::vector<std::pair<const Image*, const char*>> LeakPictures::figures() const {
    std::vector<std::pair<const Image*, const char*>> all{
        {&before, "Before: the baseline"},
        {&after, "After: from the same place, at the same exposure"},
        {&daylight, "Daylight in the gap, from the eye of the command below"},
        {&engine, "The engine's picture"},
        {&bake, "The bake"},
        {&reference, "The physical reference"},
        {&error, "The error: red is too bright, blue too dark"}};
    std::erase_if(all, [](const auto& figure) { return figure.first->width == 0; });
    return all;
}

std::string SceneReport::coverage() const {
    std::vector<std::string> phrases;
    if (searched)
        phrases.push_back(fmt::format("{} searched for gaps down to {:.1f} mm", counted(searched->rooms, "room"),
                                      1000 * searched->minWidth));
    if (shots)
        phrases.push_back(fmt::format("{} of {}, {:.0f} square metres in all", counted(shots->shots, "picture"),
                                      counted(shots->rooms, "room"), shots->surface));
    return fmt::format("{}", fmt::join(phrases, "; "));
}

Json reportJson(const Report& report) {
    Json root{{"version", kReportVersion}};
    for (const char* list : {"findings", "timing", "mended", "scenes"}) root[list] = Json::array();
    for (const SceneReport& scene : report.scenes) {
        for (size_t i = 0; i < scene.findings.size(); ++i) root["findings"].push_back(findingJson(scene, i));
        Json entry{{"scene", scene.scene}, {"checks", scene.checks}, {"unmeasured", Json::array()}};
        for (const Measurement& m : scene.timing) {
            if (!m.value) {
                entry["unmeasured"].push_back(
                    {{"effect", m.effect}, {"box", m.box}, {"rate", m.rate}, {"reason", m.status}});
                continue;
            }
            Json row{{"effect", m.effect}, {"fps", rounded(m.fps)}, {"value", rounded(*m.value)},
                     {"unit", m.unit},     {"scene", scene.scene},  {"box", m.box},
                     {"rate", m.rate}};
            if (m.fps == std::floor(m.fps)) row["fps"] = int(m.fps);
            if (m.expected) row["expected"] = rounded(*m.expected);
            for (const vec2 point : m.curve) row["curve"].push_back({rounded(point.x), rounded(point.y)});
            root["timing"].push_back(row);
        }
        if (scene.failure) entry["failure"] = scene.failure.value_or("");
        if (const auto& searched = scene.searched)
            entry["searched"] = {{"rooms", searched->rooms}, {"minWidth", rounded(searched->minWidth)}};
        if (const auto& shots = scene.shots)
            entry["shots"] = {{"folder", shots->folder},
                              {"pictures", shots->shots},
                              {"rooms", shots->rooms},
                              {"surface", rounded(shots->surface, 10)},
                              {"gains", shots->gains}};
        if (scene.triangles > 0) entry.update({{"triangles", scene.triangles}, {"size", pointJson(scene.size)}});
        for (const CaptureFacts& c : scene.captures) {
            Json& facts = entry["captures"].emplace_back(Json{{"capture", c.argument},
                                                              {"size", {c.size.x, c.size.y}},
                                                              {"fps", rounded(c.fps)},
                                                              {"recordedFps", rounded(c.recordedFps)},
                                                              {"offset", rounded(c.offset)},
                                                              {"dropped", Json::array()}});
            for (const double time : c.dropped) facts["dropped"].push_back(rounded(time));
        }
        entry["settings"] = settingsToJson(scene.settings);
        if (const std::optional<LevelRecord>& record = scene.record) entry["level"] = recordJson(*record);
        root["scenes"].push_back(entry);
    }
    for (const FixedFinding& m : report.fixed)
        root["mended"].push_back({{"id", m.id}, {"kind", m.kind}, {"scene", m.scene}, {"area", m.area}});
    return root;
}

void checkReport(const Json& report, const std::filesystem::path& file) {
    if (!report.is_object() || !report.value("findings", Json{}).is_array())
        throw InputError{file, "it is not a report; give the report.json that 'validate --report' wrote"};
    if (report.value("version", Json{}) != kReportVersion)
        throw InputError{file, fmt::format("it has version {}, and this program reads version {}",
                                           quoteJson(report.value("version", Json{})), kReportVersion)};
}

std::array<std::filesystem::path, 3> reportFiles(const std::filesystem::path& folder) {
    return {folder / "report.json", folder / "junit.xml", folder / "index.html"};
}

void writeReport(const Report& report, const std::filesystem::path& folder) {
    const auto [json, junit, html] = reportFiles(folder);
    writeFileAtomically(json, formatJson(reportJson(report)));
    writeFileAtomically(junit, reportJunit(report));
    writeFileAtomically(html, reportHtml(report));
}

}  // namespace lt
