// Fills index.html.mustache. The template library escapes every value, so a name from a scene stays text.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <kainjow/mustache.hpp>

#include "base/assert.h"
#include "base/files.h"
#include "base/text.h"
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

std::string pngOf(const Image& image) {
    return image.width == 0 ? "" : base64(encodePng(image));
}

PageData findingData(const SceneReport& scene, size_t index) {
    const Finding& f = scene.findings[index];
    const auto where = [&](vec3 point) {
        const dvec3 at = dvec3{point} + scene.origin;
        return fmt::format("{:.2f}, {:.2f}, {:.2f}", at.x, at.y, at.z);
    };
    const auto viewpoint = index < scene.viewpoints.size() ? scene.viewpoints[index] : std::nullopt;
    PageData data = fieldsOf({{"id", f.id},
                              {"standing", standingOf(f)},
                              {"kind", std::string{nameOf(f.kind)}},
                              {"area", f.area},
                              {"message", f.message},
                              {"accepted", f.accepted.value_or("")},
                              {"at", isLeak(f.kind) ? where(f.position) : ""},
                              {"nodes", fmt::format("{}", fmt::join(f.nodes, ", "))},
                              {"placeCount", f.places.empty() ? "" : std::to_string(f.places.size())},
                              {"view", viewpoint ? viewCommand(scene, *viewpoint) : ""}});
    PageList places;
    for (const Finding::Place& place : f.places)
        places.emplace_back(markupText(fmt::format("{} in {}, at {}", place.node, place.area, where(place.position))));
    data.set("places", places);
    if (index < scene.pictures.size() && scene.pictures[index].bake.width > 0) {
        const LeakPictures& drawn = scene.pictures[index];
        const auto figure = [](const Image& image, const char* caption) {
            return fieldsOf({{"png", pngOf(image)}, {"caption", caption}});
        };
        data.set("pictures", PageList{figure(drawn.bake, "The bake"), figure(drawn.reference, "The physical reference"),
                                      figure(drawn.error, "The error: red is too bright, blue too dark")});
    }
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
                                 {"png", pngOf(m.still)},
                                 {"rate", m.rate},
                                 {"result", result}}));
    }
    data.set("rates", list);
    return data;
}

PageData sceneData(const SceneReport& scene) {
    const bool isClean = !scene.failure && scene.findings.empty();
    PageData data = fieldsOf({{"scene", scene.scene},
                              {"failure", scene.failure.value_or("")},
                              {"cleanIn", isClean ? fmt::format("{}", fmt::join(scene.checks, ", ")) : ""}});
    PageList findings;
    for (size_t i = 0; i < scene.findings.size(); ++i) findings.push_back(findingData(scene, i));
    data.set("findings", findings);
    PageList effects;
    for (auto first = scene.timing.begin(), last = first; first != scene.timing.end(); first = last) {
        last = std::find_if(first, scene.timing.end(),
                            [&](const Measurement& m) { return m.effect != first->effect || m.box != first->box; });
        effects.push_back(effectData({first, last}));
    }
    data.set("effects", effects);
    return data;
}

}  // namespace

std::string reportHtml(const Report& report) {
    const size_t errors = report.count([](const Finding& f) { return f.failsRun(); });
    const bool isWhole =
        std::ranges::none_of(report.scenes, [](const SceneReport& scene) { return scene.failure.has_value(); });
    PageData page = fieldsOf({{"style", isWhole && errors == 0 ? "clean" : "error"},
                              {"verdict", !isWhole     ? "incomplete"
                                          : errors > 0 ? "failed"
                                                       : "passed"},
                              {"errors", std::to_string(errors)},
                              {"others", std::to_string(report.count([](const Finding& f) { return !f.failsRun(); }))},
                              {"sceneCount", std::to_string(report.scenes.size())}});
    PageList scenes;
    std::ranges::transform(report.scenes, std::back_inserter(scenes), sceneData);
    page.set("scenes", scenes);
    PageList fixed;
    for (const FixedFinding& m : report.fixed)
        fixed.emplace_back(markupText(fmt::format("{} in '{}' of {}", m.id, m.area, m.scene)));
    page.set("fixed", fixed);
    page.set("hasFixed", PageData{!fixed.empty()});

    kainjow::mustache::mustache layout{std::string{embeddedFile("validation/report/index.html.mustache")}};
    std::string html = layout.render(page);
    LT_ASSERT(layout.is_valid());
    return html;
}

}  // namespace lt
