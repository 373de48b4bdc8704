#include <fmt/format.h>

#include "base/text.h"
#include "validation/report/report.h"

namespace lt {
namespace {

constexpr const char* kHead = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>Lighttight report</title><style>
body{font:15px/1.5 system-ui,sans-serif;background:#16181c;color:#dde;max-width:1040px;margin:2em auto;padding:0 1em}
h1{font-weight:600;margin-bottom:0}h2{margin-top:2em;border-bottom:1px solid #334;overflow-wrap:anywhere}h3{margin:0;font-size:1.05em}
article{background:#20232a;border-radius:8px;padding:1em 1.2em;margin:1em 0;overflow-wrap:anywhere}
p{margin:.5em 0}.quiet,figcaption{color:#9aa3b2;font-size:.88em}
.tag{border-radius:4px;padding:1px 8px;margin-right:.5em;background:#49505e;color:#fff;font-size:.85em}
.error{background:#c2372e}.warning{background:#8f6a0c}.clean{background:#2b7d46}
.row{display:flex;gap:8px;margin:.7em 0}figure{margin:0;flex:1;min-width:0}img{width:100%;display:block;border-radius:4px}
.marked{position:relative}.marked:after{content:"";position:absolute;left:50%;top:50%;width:30px;height:30px;margin:-17px;border:2px solid #ffd23c;border-radius:50%;box-shadow:0 0 0 1px #000}
code{display:block;background:#121317;padding:.4em .7em;border-radius:4px;user-select:all;font-size:.85em}
svg{width:100%;max-width:640px;background:#121317;border-radius:4px}svg text{fill:#9aa3b2;font-size:11px}polyline{fill:none;stroke-width:1.6}
</style></head><body><h1>Lighttight report</h1>
)";

constexpr std::array<const char*, 6> kRateColors{"#ff6b5e", "#ffb23c", "#7fd66b", "#4fc3e8", "#a58bff", "#e0e0e0"};

std::string figure(const Image& image, const std::string& caption, const char* style = "") {
    const std::string picture =
        image.width == 0 ? ""
                         : fmt::format(R"(<div class="{}"><img alt="" src="data:image/png;base64,{}"></div>)", style,
                                       base64(encodePng(image)));
    return fmt::format("<figure>{}<figcaption>{}</figcaption></figure>", picture, caption);
}

std::string findingHtml(const SceneReport& scene, size_t index) {
    const Finding& f = scene.findings[index];
    const std::string standing = standingOf(f);
    std::string html =
        fmt::format(R"(<article id="{0}"><h3><span class="tag {1}">{1}</span>{2}{3}</h3><p>{4}</p>)", f.id, standing,
                    nameOf(f.kind), f.area.empty() ? "" : " in " + escapeMarkup(f.area), escapeMarkup(f.message));
    if (f.accepted) html += "<p>Accepted: " + escapeMarkup(*f.accepted) + "</p>";
    if (index < scene.pictures.size() && scene.pictures[index].bake.width > 0) {
        const LeakPictures& pictures = scene.pictures[index];
        html += R"(<div class="row">)" + figure(pictures.bake, "The bake", "marked") +
                figure(pictures.reference, "The physical reference", "marked") +
                figure(pictures.error, "The error: red is too bright, blue too dark", "marked") + "</div>";
    }
    const dvec3 at = dvec3{f.position} + scene.origin;
    html += R"(<p class="quiet">)" + f.id;
    if (isLeak(f.kind))
        html += fmt::format(" at {:.2f}, {:.2f}, {:.2f}. Nodes: {}", at.x, at.y, at.z,
                            escapeMarkup(fmt::format("{}", fmt::join(f.nodes, ", "))));
    html += "</p>";
    if (!f.places.empty()) html += fmt::format("<details><summary>Its {} places</summary><ol>", f.places.size());
    for (const Finding::Place& place : f.places) {
        const dvec3 p = dvec3{place.position} + scene.origin;
        html +=
            "<li>" +
            escapeMarkup(fmt::format("{} in {}, at {:.2f}, {:.2f}, {:.2f}", place.node, place.area, p.x, p.y, p.z)) +
            "</li>";
    }
    if (!f.places.empty()) html += "</ol></details>";
    if (const auto viewpoint = index < scene.viewpoints.size() ? scene.viewpoints[index] : std::nullopt)
        html += "<code>" + escapeMarkup(viewCommand(scene, *viewpoint)) + "</code>";
    return html + "</article>\n";
}

/// One line a rate.
std::string plot(std::span<const Measurement> rates) {
    Box range{vec3{0}, vec3{1e-6f, 1, 0}};
    for (const Measurement& m : rates)
        for (const vec2 point : m.curve) range.add(vec3{point.x, 0, 0});
    if (range.size().x <= 1e-6f) return {};
    std::string svg =
        R"(<svg viewBox="0 0 640 190" role="img"><path d="M40 10V165H625" fill="none" stroke="#556"/><text x="24" y="18">1</text><text x="24" y="168">0</text>)";
    svg += fmt::format(R"(<text x="40" y="181">{:.3g}</text><text x="625" y="181" text-anchor="end">{:.3g} {}</text>)",
                       range.min.x, range.max.x, rates[0].unit);
    for (size_t r = 0; r < rates.size(); ++r) {
        svg += fmt::format(R"(<polyline stroke="{}" points=")", kRateColors[r % kRateColors.size()]);
        for (const vec2 p : rates[r].curve)
            svg += fmt::format("{:.1f},{:.1f} ", 40 + 585 * (p.x - range.min.x) / range.size().x,
                               165 - 150 * std::clamp(p.y, -0.1f, 1.1f));
        svg += "\"/>";
    }
    return svg + "</svg>";
}

std::string effectHtml(std::span<const Measurement> rates) {
    const Measurement& first = rates[0];
    std::string html =
        fmt::format("<article><h3>{}{}</h3>", first.effect, first.box.empty() ? "" : " in " + escapeMarkup(first.box));
    if (first.expected)
        html += fmt::format(R"(<p class="quiet">As configured: {:.3g} {}</p>)", *first.expected, first.unit);
    html += plot(rates) + R"(<div class="row">)";
    for (size_t r = 0; r < rates.size(); ++r) {
        const Measurement& m = rates[r];
        html +=
            figure(m.still, fmt::format(R"(<b style="color:{}">{}</b> {})", kRateColors[r % kRateColors.size()],
                                        escapeMarkup(m.rate),
                                        m.value ? fmt::format("{:.3g} {}", *m.value, m.unit) : escapeMarkup(m.status)));
    }
    return html + "</div></article>\n";
}

}  // namespace

std::string reportHtml(const Report& report) {
    const size_t errors = report.count([](const Finding& f) { return f.failsRun(); });
    const auto unchecked =
        std::ranges::count_if(report.scenes, [](const SceneReport& scene) { return scene.failure.has_value(); });
    std::string html = kHead;
    html += fmt::format(R"(<p><span class="tag {}">{}</span>Errors: {}. Other findings: {}. Scenes: {}.</p>)",
                        errors + unchecked > 0 ? "error" : "clean",
                        unchecked > 0 ? "incomplete"
                        : errors > 0  ? "failed"
                                      : "passed",
                        errors, report.count([](const Finding& f) { return !f.failsRun(); }), report.scenes.size());
    for (const SceneReport& scene : report.scenes) {
        html += "<h2>" + escapeMarkup(scene.scene) + "</h2>\n";
        if (scene.failure)
            html += R"(<article><span class="tag error">not checked</span>)" + escapeMarkup(*scene.failure) +
                    "</article>\n";
        if (!scene.failure && scene.findings.empty())
            html += fmt::format("<p>Nothing found. Checked: {}.</p>\n", fmt::join(scene.checks, ", "));
        for (size_t i = 0; i < scene.findings.size(); ++i) html += findingHtml(scene, i);
        for (auto first = scene.timing.begin(), last = first; first != scene.timing.end(); first = last) {
            last = std::find_if(first, scene.timing.end(),
                                [&](const Measurement& m) { return m.effect != first->effect || m.box != first->box; });
            html += effectHtml({first, last});
        }
    }
    if (!report.mended.empty()) html += "<h2>Mended since the baseline</h2>\n";
    for (const Mended& m : report.mended)
        html += "<p>" + escapeMarkup(fmt::format("{} in '{}' of {}", m.id, m.area, m.scene)) + "</p>\n";
    return html + "</body></html>\n";
}

}  // namespace lt
