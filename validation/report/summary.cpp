// What `validate` prints.
#include <fmt/format.h>

#include <map>

#include "base/text.h"
#include "validation/report/report.h"

namespace lt {
namespace {

constexpr size_t kColumns = 100;
/// For the findings and the timings. With the lines round them, that makes a screen of 40.
constexpr size_t kBodyLines = 32;
constexpr size_t kTimingRows = 12;

using TextRow = std::vector<std::string>;

/// Each cell but a row's last is as wide as its column. So a row may end in a remark of any length.
std::string tableOf(const std::vector<TextRow>& rows) {
    std::vector<size_t> widths;
    for (const TextRow& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (size_t i = 0; i + 1 < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
    }
    std::string text;
    for (const TextRow& row : rows) {
        for (size_t i = 0; i < row.size(); ++i)
            text += fmt::format("  {:{}}", row[i], i + 1 < row.size() ? std::max<size_t>(widths[i], 1) : 1);
        text += "\n";
    }
    return text;
}

std::string countsByKind(const std::vector<Finding>& findings) {
    std::map<FindingKind, size_t> counts;
    for (const Finding& finding : findings) ++counts[finding.kind];
    std::vector<std::string> items;
    items.reserve(counts.size());
    for (const auto& [kind, count] : counts) items.push_back(fmt::format("{} {}", count, nameOf(kind)));
    return fmt::format("  by kind: {}\n", fmt::join(items, ", "));
}

/// Each gets a line while there is room, and then the worst get their messages too.
std::string findingLines(const SceneReport& scene, size_t lines) {
    std::vector<const Finding*> listed;
    listed.reserve(scene.findings.size());
    for (const Finding& finding : scene.findings) listed.push_back(&finding);
    std::ranges::stable_sort(listed, {},
                             [](const Finding* f) { return std::pair{!f->failsRun(), f->known.accepted.has_value()}; });
    listed.resize(std::min(listed.size(), std::max<size_t>(lines / 2, 1)));
    size_t spare = lines - listed.size();

    std::string text;
    bool lacksMessages = false;
    for (const Finding* f : listed) {
        const dvec3 at = dvec3{f->position} + scene.origin;
        text += fmt::format("  {} {}{}{}\n", standingOf(*f), f->id,
                            f->area.empty() ? "" : fmt::format(" in '{:.40}'", printable(f->area)),
                            isLeak(f->kind)  ? fmt::format(" at {:.2f}, {:.2f}, {:.2f}", at.x, at.y, at.z)
                            : f->timing.time ? fmt::format(" at {:.2f} s", f->timing.time.value_or(0))
                                             : "");
        const std::string message = "    " + printable(f->fullMessage());
        const size_t needed = message.size() / kColumns + 1;
        if (needed <= spare) text += message + "\n";
        lacksMessages |= needed > spare;
        spare -= std::min(needed, spare);
    }
    if (listed.size() < scene.findings.size())
        text += fmt::format("  and {} more, which --report lists\n", scene.findings.size() - listed.size());
    else if (lacksMessages)
        text += "  --report has every message\n";
    return text;
}

/// A row for each effect and box, and a column for each rate.
std::string timingTable(const SceneReport& scene, size_t maxRows) {
    TextRow rates;
    for (const Measurement& m : scene.timing)
        if (!m.rate.empty() && std::ranges::count(rates, m.rate) == 0) rates.push_back(m.rate);
    const TextRow head{"effect", "unit", "set to"};
    std::vector<std::pair<int, TextRow>> ranked;  // faulty ones, measured ones, and the rest
    for (auto first = scene.timing.begin(), last = first; first != scene.timing.end(); first = last) {
        last = std::find_if(first, scene.timing.end(),
                            [&](const Measurement& m) { return m.effect != first->effect || m.box != first->box; });
        TextRow row{first->effect + (first->box.empty() ? "" : fmt::format(" in '{:.16}'", printable(first->box)))};
        if (std::none_of(first, last, [](const Measurement& m) { return m.value.has_value(); })) {
            row.push_back(first->status);
            ranked.emplace_back(2, std::move(row));
            continue;
        }
        row.insert(row.end(),
                   {first->unit, first->expected ? fmt::format("{:.3g}", first->expected.value_or(0)) : "-"});
        for (const std::string& rate : rates) {
            const auto m = std::ranges::find(first, last, rate, &Measurement::rate);
            row.push_back(m != last && m->value ? fmt::format("{:.3g}", m->value.value_or(0)) : "-");
        }
        const bool isFaulty = std::ranges::any_of(scene.findings, [&](const Finding& f) {
            return !isLeak(f.kind) && f.timing.effect == first->effect && f.area == first->box;
        });
        ranked.emplace_back(isFaulty ? 0 : 1, std::move(row));
    }
    std::ranges::stable_sort(ranked, {}, &std::pair<int, TextRow>::first);

    std::vector<TextRow> rows;
    if (!ranked.empty() && ranked[0].first < 2) std::ranges::copy(rates, std::back_inserter(rows.emplace_back(head)));
    for (size_t i = 0; i < std::min(ranked.size(), maxRows); ++i) rows.push_back(ranked[i].second);
    if (ranked.size() > maxRows)
        rows.push_back({fmt::format("and {} more, which --report lists", ranked.size() - maxRows)});
    return tableOf(rows);
}

}  // namespace

std::string reportSummary(const Report& report) {
    constexpr size_t kMaxFixed = 4;
    const size_t scenes = std::max<size_t>(report.scenes.size(), 1);
    std::string text;
    for (const SceneReport& scene : report.scenes) {
        if (scene.checks.empty()) {
            text += printable(scene.scene) + ": not checked\n";
            continue;
        }
        const auto standing = [&](const char* word) { return std::ranges::count(scene.findings, word, standingOf); };
        text += fmt::format("{}: {}, {}", printable(scene.scene), counted(standing("error"), "error"),
                            counted(standing("warning"), "warning"));
        for (const char* word : {"known", "accepted"})
            if (standing(word) > 0) text += fmt::format(", {} {}", standing(word), word);
        if (const std::string coverage = scene.coverage(); !coverage.empty()) text += "; " + coverage;
        text += scene.failure ? "; not all was checked\n" : "\n";
        if (scene.findings.size() > 1) text += countsByKind(scene.findings);
        const std::string timing = timingTable(scene, std::max<size_t>(kTimingRows / scenes, 2));
        const auto spare = ptrdiff_t(kBodyLines / scenes) - std::ranges::count(timing, '\n');
        text += findingLines(scene, size_t(std::max<ptrdiff_t>(spare, 4))) + timing;
    }
    for (const FixedFinding& m : std::span{report.fixed}.first(std::min(report.fixed.size(), kMaxFixed)))
        text += printable(fmt::format("fixed: {} in '{}' of {}", m.id, m.area, m.scene)) + "\n";
    if (report.fixed.size() > kMaxFixed)
        text += fmt::format("and {} more are fixed\n", report.fixed.size() - kMaxFixed);
    return text;
}

}  // namespace lt
