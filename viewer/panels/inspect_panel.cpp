#include <fmt/format.h>
#include "base/text.h"
#include "viewer/panels/panels.h"

namespace lt::viewer {
namespace {

/// Three digits, which a cellar's thousandths need too.
std::string formatAmbient(double value) {
    return value > 0 && value < 1e-4 ? fmt::format("{:.1e}", value) : fmt::format("{:.3g}", value);
}

void drawValues(const Explanation& e, bool hasReferences, float darkest) {
    heading("Ambient");
    fact("Baked", formatAmbient(e.baked), "0 is a sealed room, and 1 is open ground.");
    const auto reference = [&](const char* name, const Estimate& estimate, const char* help) {
        const double error = estimate.mean() > 0 ? 100 * estimate.standardError() / estimate.mean() : 0;
        fact(name, hasReferences ? fmt::format("{}  ±{:.0f}%", formatAmbient(estimate.mean()), error) : "tracing...",
             help);
    };
    reference("Portal reference", e.portalReference, "The light rule, path-traced at this very point, with no cells.");
    reference("Physical reference", e.physicalReference, "Path-traced with no areas and portals.");
    if (!hasReferences) return;
    const auto stops = [&](double a, double b) { return std::log2((a + darkest) / (b + darkest)); };
    const double ofLevel = stops(e.portalReference.mean(), e.physicalReference.mean());
    const double ofCells = stops(e.baked, e.portalReference.mean());
    if (ofLevel < -0.5)
        paragraph(fmt::format("The tags cost it {:.1f} stops: light comes through an opening with no open portal.",
                              -ofLevel));
    if (std::abs(ofCells) > 0.5)
        paragraph(fmt::format("The cells make it {:.1f} stops too {}; smaller ones would follow the light better.",
                              std::abs(ofCells), ofCells > 0 ? "bright" : "dark"));
    if (ofLevel >= -0.5 && std::abs(ofCells) <= 0.5) paragraph("The three agree within half a stop.", true);
}

void drawShare(float fraction, const std::string& name) {
    ImGui::ProgressBar(fraction, {4.5f * ImGui::GetFontSize(), ImGui::GetTextLineHeight()},
                       fmt::format("{:.0f}%", 100 * fraction).c_str());
    ImGui::SameLine();
    paragraph(name);
}

/// A share under this would show as 0%.
constexpr float kMinShare = 0.005f;

void drawLight(const Explanation& e, bool hasReferences) {
    constexpr size_t kMaxLamps = 3;
    heading("Light");
    const auto value = [&](const char* name, vec3 light, const char* help) {
        fact(name,
             hasReferences
                 ? fmt::format("{}, {}, {}", formatAmbient(light.r), formatAmbient(light.g), formatAmbient(light.b))
                 : "tracing...",
             help);
    };
    const Light& light = e.light;
    value("As drawn", light.total(),
          "The linear red, green and blue that a white surface would show here, at exposure 0.");
    value("Portal reference", e.portalLight.mean().baked() + light.sunDirect + light.lampsDirect,
          "The same, path-traced by the light rule.");
    value("Physical reference", e.physicalLight.mean().baked() + e.physicalDirect,
          "Path-traced with no areas and portals.");
    const float total = luminance(light.total());
    if (!hasReferences || total <= 0) return;

    // One layer holds both, so it is shared out as the reference's paths are.
    const float emitted = luminance(vec3{e.portalLight.emissive});
    const float ofEmitters = emitted / std::max(emitted + luminance(vec3{e.portalLight.lampBounce}), 1e-30f);
    std::vector<std::pair<std::string, float>> sources{
        {"the sky", luminance(light.sky)},
        {"the sun", luminance(light.sunDirect)},
        {"the sun's bounce", luminance(light.sunBounce)},
        {"the lamps' bounce", luminance(light.lampLayer) * (1 - ofEmitters)},
        {"emissive surfaces", luminance(light.lampLayer) * ofEmitters},
        {"other lamps", 0}};
    float others = 0;
    for (size_t i = kMaxLamps; i < e.lamps.size(); ++i) others += e.lamps[i].second;
    sources.back().second = others;
    for (size_t i = 0; i < std::min(e.lamps.size(), kMaxLamps); ++i)
        sources.emplace_back("the lamp '" + e.lamps[i].first + "'", e.lamps[i].second);
    std::ranges::stable_sort(sources, std::greater{}, &std::pair<std::string, float>::second);
    for (const auto& [name, part] : sources)
        if (part >= kMinShare * total) drawShare(part / total, name);
}

void drawDoorShares(const Explanation& e, const AreaMap& map) {
    if (e.doors.empty() || e.doors[0].second < kMinShare) return;
    heading("The doors that decide its baked light");
    for (const auto& [door, share] : e.doors) {
        if (share < kMinShare) break;
        drawShare(share, map.portalOf(door).name);
        tooltip("What shutting it takes from the light with it open, while the other doors stay as they are.");
    }
}

void drawPortals(const Explanation& e, const AreaMap& map) {
    constexpr size_t kMaxShown = 6;
    heading("Its skylight came through");
    const auto counting =
        size_t(std::ranges::count_if(e.portals, [](const auto& entry) { return entry.second >= kMinShare; }));
    if (counting == 0) paragraph(e.portalReference.mean() > 0 ? "no portal" : "nothing: no skylight gets here", true);
    for (size_t i = 0; i < std::min(counting, kMaxShown); ++i) {
        const auto& [index, fraction] = e.portals[i];
        const Portal& portal = map.portals()[index];
        drawShare(fraction, portal.name);
        tooltip(printable(
            fmt::format("It joins {} and {}. Light may pass several portals, so the fractions can add up to over 100%.",
                        map.name(portal.back), map.name(portal.front))));
    }
}

void drawCells(const Explanation& e, const AreaMap& map) {
    heading("The cells that it reads");
    if (e.skyWeight > 0.005f)
        paragraph(fmt::format("The open sky, beyond all cells, has {:.0f}%.", 100 * e.skyWeight), true);
    for (size_t i = 0; i < e.cells.size(); ++i) {
        const CellReading& cell = e.cells[i];
        const std::string title =
            fmt::format("{:.0f}% of {}, in {}", 100 * cell.weight, formatAmbient(cell.ambient), map.name(cell.area));
        ImGui::PushID(int(i));
        const bool isOpen = ImGui::TreeNodeEx("cell", i == 0 ? ImGuiTreeNodeFlags_DefaultOpen : 0, "%zu:  %s", i + 1,
                                              printable(title).c_str());
        tooltip(fmt::format("Its weight, and its ambient for this surface's normal. The cell is {} wide.",
                            formatLength(cell.size)));
        if (isOpen && ImGui::BeginTable("faces", 3)) {
            for (const int face : {0, 2, 4, 1, 3, 5}) {
                ImGui::TableNextColumn();
                ImGui::TextDisabled("%c%c", "+-"[face % 2], "XYZ"[face / 2]);
                ImGui::SameLine();
                ImGui::TextUnformatted(formatAmbient(cell.faces[face]).c_str());
            }
            ImGui::EndTable();
        }
        if (isOpen) ImGui::TreePop();
        ImGui::PopID();
    }
}

}  // namespace

void drawInspectPanel(const Inspector& inspector, const Level& level, const ValidateSettings& settings) {
    if (!inspector.explanation) return paragraph("Click a surface to see why it is as bright as it is.", true);
    const Explanation& e = *inspector.explanation;
    const AreaMap& map = *level.areas;
    const dvec3 at = dvec3{e.point} + level.scene->origin;
    fact("Node", e.node);
    fact("Area",
         map.name(e.place.area) + (e.place.portal == kNoPortal ? "" : ", in " + map.portals()[e.place.portal].name));
    fact("Position", fmt::format("{:.2f}, {:.2f}, {:.2f} m", at.x, at.y, at.z));
    drawLight(e, inspector.hasReferences());
    drawDoorShares(e, map);
    drawValues(e, inspector.hasReferences(), settings.minAmbient);
    if (inspector.hasReferences()) drawPortals(e, map);
    drawCells(e, map);
}

}  // namespace lt::viewer
