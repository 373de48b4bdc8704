// Fills index.html.mustache. The template library escapes every value, so a name from a scene stays text.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <kainjow/mustache.hpp>

#include "base/assert.h"
#include "base/files.h"
#include "base/text.h"
#include "render/post/colors.h"
#include "validation/report/report.h"

namespace lt {
namespace {

using PageData = kainjow::mustache::data;
using PageList = kainjow::mustache::list;

/// Empty text is false, so that the template can leave out what goes with it.
PageData fieldsOf(std::initializer_list<std::pair<const char*, std::string>> fields) {
    PageData data;
    for (const auto& [name, text] : fields) data.set(name, text.empty() ? PageData{false} : PageData{markupText(text)});
    return data;
}

/// In base64. As PNG, a textured or noisy picture takes ten times as much.
std::string webpOf(const Image& image) {
    constexpr float kQuality = 85;
    return image.width == 0 ? "" : base64(encodeWebp(image, kQuality));
}

/// What a run, or one of its scenes, has come to.
struct Verdict {
    explicit Verdict(std::span<const SceneReport> scenes) {
        for (const SceneReport& scene : scenes) {
            isWhole = isWhole && !scene.failure;
            for (const Finding& finding : scene.findings) {
                if (finding.failsRun())
                    ++errors;
                else
                    ++others;
            }
        }
    }

    const char* word() const { return !isWhole ? "incomplete" : errors > 0 ? "failed" : "passed"; }
    void addTo(PageData& data) const {
        data.set("verdict", word());
        data.set("style", isWhole && errors == 0 ? "clean" : "error");
        data.set("errors", std::to_string(errors));
        data.set("others", std::to_string(others));
    }

    bool isWhole = true;
    size_t errors = 0, others = 0;
};

/// For an SVG path.
std::string pathOf(std::span<const std::array<vec2, 2>> lines, int decimals) {
    std::string path;
    for (const auto& [from, to] : lines)
        path += fmt::format("M{1:.{0}f} {2:.{0}f}L{3:.{0}f} {4:.{0}f}", decimals, from.x, from.y, to.x, to.y);
    return path;
}

PageData picturesData(const LeakPictures& drawn) {
    PageData data = fieldsOf({{"width", std::to_string(drawn.workLight.width)},
                              {"height", std::to_string(drawn.workLight.height)},
                              {"workLight", webpOf(drawn.workLight)},
                              {"gap", pathOf(drawn.gap, 1)},
                              {"outline", pathOf(drawn.outline, 1)},
                              {"hiddenOutline", pathOf(drawn.hiddenOutline, 1)},
                              {"x", fmt::format("{:.1f}", drawn.position.x)},
                              {"y", fmt::format("{:.1f}", drawn.position.y)}});
    const auto figure = [](const Image& image, const char* caption) {
        return fieldsOf({{"picture", webpOf(image)},
                         {"width", std::to_string(image.width)},
                         {"height", std::to_string(image.height)},
                         {"caption", caption}});
    };
    PageList figures;
    for (const auto& [image, caption] : drawn.figures()) figures.push_back(figure(*image, caption));
    data.set("light", figures);
    return data;
}

/// `size` is that of text and marks, in metres.
PageData roomData(const Storey::Room& room, float size) {
    constexpr float kLetterWidth = 0.6f;
    std::string path;
    for (const auto& [a, b, c] : room.triangles)
        path += fmt::format("M{:.2f} {:.2f}L{:.2f} {:.2f} {:.2f} {:.2f}Z", a.x, a.y, b.x, b.y, c.x, c.y);
    const ivec3 color{areaColor(uint(room.area)) * 255.0f};
    return fieldsOf(
        {{"name", room.name},
         {"shape", path},
         {"color", fmt::format("#{:02x}{:02x}{:02x}", color.x, color.y, color.z)},
         {"x", fmt::format("{:.2f}", room.label.x)},
         {"y", fmt::format("{:.2f}", room.label.y)},
         {"size", fmt::format("{:.3f}", std::min(size, room.width / (kLetterWidth * float(room.name.size() + 1))))}});
}

PageData storeyData(const SceneReport& scene, size_t index) {
    const Storey& storey = scene.plan[index];
    vec2 low = storey.min;
    vec2 high = storey.max;
    const float size = std::max(high.x - low.x, 1.3f * (high.y - low.y)) / 45;
    PageList marks;
    for (const Finding& finding : scene.findings) {
        for (const Finding::Occurrence& place : finding.allPlaces()) {
            if (!isLeak(finding.kind) || storeyOf(scene.plan, place.area, place.position.y) != index) continue;
            const vec2 at{place.position.x, place.position.z};
            low = min(low, at - size);
            high = max(high, at + size);
            marks.push_back(fieldsOf({{"id", finding.id},
                                      {"standing", standingOf(finding)},
                                      {"area", place.area},
                                      {"title", fmt::format("{} in {}", nameOf(finding.kind), place.area)},
                                      {"x", fmt::format("{:.2f}", at.x)},
                                      {"y", fmt::format("{:.2f}", at.y)},
                                      {"radius", fmt::format("{:.3f}", size / 2)}}));
        }
    }
    PageData data =
        fieldsOf({{"floor", fmt::format("{:.1f}", std::round(10 * (storey.floor + scene.origin.y)) / 10 + 0.0)},
                  {"viewBox", fmt::format("{:.2f} {:.2f} {:.2f} {:.2f}", low.x, low.y, high.x - low.x, high.y - low.y)},
                  {"walls", pathOf(storey.walls, 2)}});
    PageList rooms;
    for (const Storey::Room& room : storey.rooms) rooms.push_back(roomData(room, size));
    data.set("rooms", rooms);
    data.set("marks", marks);
    return data;
}

/// `suffix` tells its anchor from that of a finding with the same ID in another scene.
PageData findingData(const SceneReport& scene, size_t index, const std::string& suffix) {
    const Finding& f = scene.findings[index];
    const auto where = [&](vec3 point) {
        const dvec3 at = dvec3{point} + scene.origin;
        return fmt::format("{:.2f}, {:.2f}, {:.2f}", at.x, at.y, at.z);
    };
    PageData data = fieldsOf({{"id", f.id},
                              {"anchor", f.id + suffix},
                              {"isChange", isChange(f.kind) ? "yes" : ""},
                              {"standing", standingOf(f)},
                              {"kind", std::string{nameOf(f.kind)}},
                              {"area", f.area},
                              {"message", f.fullMessage()},
                              {"accepted", f.known.accepted.value_or("")},
                              {"at", isLeak(f.kind) ? where(f.position) : ""},
                              {"time", f.timing.time ? fmt::format("{:.2f} s", f.timing.time.value_or(0)) : ""},
                              {"nodes", fmt::format("{}", fmt::join(f.nodes, ", "))},
                              {"showsBacks", viewFor(f) == View::BackFaces ? "yes" : ""},
                              {"showsMismatch", isOfShots(f.kind) ? "yes" : ""},
                              {"mesh", f.nodes.empty() ? "" : withoutCopySuffix(f.nodes[0])},
                              {"placeCount", f.places.empty() ? "" : std::to_string(f.places.size())},
                              {"view", viewCommand(scene, index)}});
    PageList places;
    for (const Finding::Occurrence& place : f.places)
        places.push_back(fieldsOf({{"node", place.node}, {"area", place.area}, {"at", where(place.position)}}));
    data.set("places", places);
    if (index < scene.pictures.size() && scene.pictures[index].workLight.width > 0)
        data.set("pictures", picturesData(scene.pictures[index]));
    return data;
}

PageData effectData(std::span<const Measurement> rates) {
    constexpr std::array<const char*, 6> kColors{"#ff6b5e", "#ffb23c", "#7fd66b", "#4fc3e8", "#a58bff", "#e0e0e0"};
    const Measurement& first = rates[0];
    const auto inUnits = [&](double value) { return fmt::format("{:.3g} {}", value, first.unit); };
    vec2 range{0};
    for (const Measurement& m : rates)
        for (const vec2 point : m.curve) range = {std::min(range.x, point.x), std::max(range.y, point.x)};
    const bool hasPlot = range.y > range.x;
    PageData data = fieldsOf({{"effect", first.effect},
                              {"box", first.box},
                              {"expected", first.expected ? inUnits(*first.expected) : ""},
                              {"plotStart", fmt::format("{:.3g}", range.x)},
                              {"plotEnd", hasPlot ? inUnits(range.y) : ""}});
    PageList list;
    for (const Measurement& m : rates) {
        std::string points;  // in the plot's own coordinates
        for (const vec2 p : m.curve)
            points += fmt::format("{:.1f},{:.1f} ", 40 + 585 * (p.x - range.x) / (range.y - range.x),
                                  165 - 150 * std::clamp(p.y, -0.1f, 1.1f));
        const std::string result = m.value ? inUnits(m.value.value_or(0)) : m.status;
        list.push_back(fieldsOf({{"color", kColors[list.size() % kColors.size()]},
                                 {"points", points},
                                 {"picture", webpOf(m.still)},
                                 {"rate", m.rate},
                                 {"result", result}}));
    }
    data.set("rates", list);
    return data;
}

PageData differenceData(const SceneReport& scene, const CaptureDifference& difference) {
    const float start = difference.curve.front().x;
    const float end = std::max(difference.curve.back().x, start + 1e-3f);
    const float top = std::max(std::ceil(std::ranges::max(difference.curve, {}, &vec2::y).y), 4.0f);
    const auto xOf = [&](double time) { return fmt::format("{:.1f}", 40 + 585 * (time - start) / (end - start)); };
    std::string points;
    for (const vec2 p : difference.curve) points += fmt::format("{},{:.1f} ", xOf(p.x), 165 - 150 * p.y / top);
    const auto captionOf = [&](size_t index) {
        const CaptureFacts& capture = scene.captures[index];
        return fmt::format("{:.4g} fps, at {:.2f} s of {}", capture.fps, difference.worstTime + capture.offset,
                           capture.argument);
    };
    PageData data =
        fieldsOf({{"points", points},
                  {"start", fmt::format("{:.2f}", start)},
                  {"end", fmt::format("{:.2f} s", end)},
                  {"top", fmt::format("{:g}", top)},
                  {"worst", xOf(difference.worstTime)},
                  {"slow", webpOf(difference.slowPicture)},
                  {"fast", webpOf(difference.fastPicture)},
                  {"difference", webpOf(difference.difference)},
                  {"slowCaption", captionOf(difference.slow)},
                  {"fastCaption", captionOf(difference.fast)},
                  {"view", viewCommand({scene.captures[difference.slow], scene.captures[difference.fast]})}});
    PageList marks;
    for (const Finding& finding : scene.findings)
        if (finding.timing.time)
            marks.push_back(fieldsOf({{"x", xOf(finding.timing.time.value_or(0))},
                                      {"standing", standingOf(finding)},
                                      {"title", std::string{nameOf(finding.kind)}}}));
    data.set("marks", marks);
    return data;
}

PageData sceneData(const Report& report, size_t index) {
    const SceneReport& scene = report.scenes[index];
    const bool isClean = !scene.failure && scene.findings.empty();
    PageData data = fieldsOf({{"scene", scene.scene},
                              {"anchor", fmt::format("scene-{}", index + 1)},
                              {"argument", sceneArguments(scene)},
                              {"shots", scene.shots ? scene.shots->folder : ""},
                              {"baseline", report.baseline},
                              {"hasPlan", scene.plan.empty() ? "" : "yes"},
                              {"canAccept", scene.findings.empty() || !scene.captures.empty() ? "" : "yes"},
                              {"hasFindings", scene.findings.empty() ? "" : "yes"},
                              {"searched", scene.coverage()},
                              {"failure", scene.failure.value_or("")},
                              {"cleanIn", isClean ? fmt::format("{}", fmt::join(scene.checks, ", ")) : ""}});
    Verdict{{&scene, 1}}.addTo(data);
    const std::string suffix = index == 0 ? "" : fmt::format("-in-{}", index + 1);
    PageList findings;
    for (size_t i = 0; i < scene.findings.size(); ++i) findings.push_back(findingData(scene, i, suffix));
    data.set("findings", findings);
    PageList storeys;
    for (size_t i = 0; i < scene.plan.size(); ++i) storeys.push_back(storeyData(scene, i));
    data.set("storeys", storeys);
    PageList effects;
    for (auto first = scene.timing.begin(), last = first; first != scene.timing.end(); first = last) {
        last = std::find_if(first, scene.timing.end(),
                            [&](const Measurement& m) { return m.effect != first->effect || m.box != first->box; });
        effects.push_back(effectData({first, last}));
    }
    data.set("effects", effects);
    PageList differences;
    for (const CaptureDifference& difference : scene.differences)
        differences.push_back(differenceData(scene, difference));
    data.set("differences", differences);
    return data;
}

constexpr std::string_view kScript{
#include "report_script.inc"
};

/// For the tab, which has room only for its first words.
std::string titleOf(const Report& report, const Verdict& verdict) {
    const std::string errors = fmt::format(", {} error{}", verdict.errors, verdict.errors == 1 ? "" : "s");
    const std::string subject = report.scenes.size() == 1
                                    ? std::filesystem::path{report.scenes[0].scene}.filename().string()
                                    : fmt::format("{} scenes", report.scenes.size());
    return fmt::format("{}{}: {} - Lighttight", verdict.word(), verdict.errors > 0 ? errors : "", subject);
}

/// By which the page's security policy allows its own script, and no other.
std::string scriptHash() {
    const std::string hex = LIGHTTIGHT_SCRIPT_SHA256;
    std::string bytes;
    for (size_t i = 0; i < hex.size(); i += 2) bytes += char(std::stoi(hex.substr(i, 2), nullptr, 16));
    return base64(bytes);
}

}  // namespace

std::string reportHtml(const Report& report) {
    const Verdict verdict{report.scenes};
    PageData page = fieldsOf({{"title", titleOf(report, verdict)},
                              {"sceneCount", std::to_string(report.scenes.size())},
                              {"hasIndex", report.scenes.size() > 1 ? "yes" : ""},
                              {"fixedCount", report.fixed.empty() ? "" : std::to_string(report.fixed.size())}});
    verdict.addTo(page);
    PageList scenes;
    for (size_t i = 0; i < report.scenes.size(); ++i) scenes.push_back(sceneData(report, i));
    page.set("scenes", scenes);
    PageList fixed;
    for (const FixedFinding& m : report.fixed)
        fixed.emplace_back(markupText(fmt::format("{} in '{}' of {}", m.id, m.area, m.scene)));
    page.set("fixed", fixed);
    page.set("css", std::string{embeddedFile("validation/report/page/page.css")});
    page.set("script", std::string{kScript});
    page.set("scriptHash", scriptHash());

    kainjow::mustache::mustache layout{std::string{embeddedFile("validation/report/index.html.mustache")}};
    std::string html = layout.render(page);
    LT_ASSERT(layout.is_valid());
    return html;
}

}  // namespace lt
