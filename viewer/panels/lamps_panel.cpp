#include <fmt/core.h>

#include <glm/gtc/color_space.hpp>

#include "scene/lamp_groups.h"
#include "viewer/panels/panels.h"

namespace lt::viewer {
namespace {

void drawGroups(LampTuner& lamps, const Scene& scene) {
    const std::vector<int> groups = usedLampGroups(scene);
    if (!groups.empty()) heading("Groups");
    for (const int group : groups) {
        const std::string& name = scene.lampGroups[group];
        float percent = 100 * lamps.factorOf(name);
        ImGui::PushID(group);
        if (bool isOn = percent > 0; ImGui::Checkbox("##on", &isOn)) lamps.dim(name, float(isOn));
        noteWidget("switch " + name);
        tooltip("Switches its lamps and emissive materials, bounce and all, with no new bake.");
        ImGui::SameLine();
        ImGui::PushItemWidth(ImGui::CalcItemWidth() - ImGui::GetFrameHeight() - ImGui::GetStyle().ItemSpacing.x);
        if (ImGui::SliderFloat(asLabel(name).c_str(), &percent, 0, 200, "%.0f%%"))
            lamps.dim(name, std::clamp(percent / 100, 0.0f, kMaxLampFactor));
        explainField(("dim " + name).c_str(), "Dims the group, with no new bake.");
        ImGui::PopItemWidth();
        ImGui::PopID();
    }
}

void drawList(LampTuner& lamps, const Picture& picture) {
    const Scene& scene = picture.ready().scene();
    const float em = ImGui::GetFontSize();
    const float below = lamps.values() ? 21 * em : 3 * em;
    ImGui::BeginChild("lamps", {0, std::max(ImGui::GetContentRegionAvail().y - below, 5 * em)}, true);
    ImGuiListClipper clipper;
    for (clipper.Begin(int(scene.lamps.size())); clipper.Step();) {
        for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; ++i) {
            drawLampRow(lamps, scene.lamps[i], picture);
            ImGui::SameLine(ImGui::GetContentRegionAvail().x - 5 * em);
            ImGui::TextDisabled("%s", asLabel(scene.lampGroups[scene.lamps[i].group]).c_str());
        }
    }
    ImGui::EndChild();
}

void drawColor(LampValues& lamp) {
    vec3 shown = convertLinearToSRGB(lamp.color);
    if (ImGui::ColorButton("colour", {shown.r, shown.g, shown.b, 1}, ImGuiColorEditFlags_NoTooltip,
                           {ImGui::CalcItemWidth(), 0}))
        ImGui::OpenPopup("lamp colour");
    explainField("Colour", "Click to pick one.");
    ImGui::SameLine(0, ImGui::GetStyle().ItemInnerSpacing.x);
    ImGui::TextUnformatted("Colour");
    if (!ImGui::BeginPopup("lamp colour")) return;
    if (ImGui::ColorPicker3("##picker", &shown.x, ImGuiColorEditFlags_NoSidePreview | ImGuiColorEditFlags_DisplayHex))
        lamp.color = clamp(convertSRGBToLinear(shown), 0.0f, 1.0f);
    noteWidget("colour picker");
    ImGui::EndPopup();
}

void drawShape(LampValues& lamp) {
    constexpr ImGuiSliderFlags kWide = ImGuiSliderFlags_AlwaysClamp | ImGuiSliderFlags_Logarithmic;
    ImGui::SliderFloat("Radius", &lamp.radius, 0, kMaxLampRadius, "%.2f m", kWide);
    explainField("Radius", "A larger lamp has softer shadows.");
    ImGui::SliderFloat("Range", &lamp.range, 0, 1000, lamp.range > 0 ? "%.1f m" : "endless", kWide);
    explainField("Range", "The distance at which its light has faded out.");
    ImGui::DragScalarN("Position", ImGuiDataType_Double, &lamp.position.x, 3, 0.01f, nullptr, nullptr, "%.2f");
    explainField("Position", "In metres. Drag a number or an arrow in the picture, or double-click to type.");
    if (bool isSpot = lamp.kind == Lamp::Kind::Spot;
        checkbox("Spot", isSpot, "It shines in a cone. Drag its dot in the picture to aim it."))
        lamp.kind = isSpot ? Lamp::Kind::Spot : Lamp::Kind::Point;
    ImGui::SameLine();
}

void drawCone(LampValues& lamp) {
    float width = 2 * glm::degrees(lamp.cone.y);
    float blend = 100 * std::clamp(1 - lamp.cone.x / std::max(lamp.cone.y, 1e-4f), 0.0f, 1.0f);
    bool changed = ImGui::SliderFloat("Cone", &width, 2, 180, "%.0f°", ImGuiSliderFlags_AlwaysClamp);
    explainField("Cone", "Degrees from edge to edge.");
    changed |= ImGui::SliderFloat("Edge", &blend, 0, 100, "%.0f%% soft", ImGuiSliderFlags_AlwaysClamp);
    explainField("Edge", "The part of the cone over which its light fades.");
    if (changed) lamp.cone = glm::radians(width / 2) * vec2{1 - blend / 100, 1};
}

void drawGroupChoice(LampValues& lamp, const Scene& scene, std::string& typed) {
    if (!ImGui::BeginCombo("Group", asLabel(lamp.group).c_str(), ImGuiComboFlags_HeightLarge))
        return explainField("Group", "Lamps of one group are dimmed together. Each group takes its own time to bake.");
    if (const int picked = listNames(lamp.group, scene.lampGroups); picked >= 0) lamp.group = scene.lampGroups[picked];
    if (scene.lampGroups.size() < kMaxLampGroups) {
        textField("a new group", typed, "Type its name, and press Enter.");
        if (ImGui::IsItemDeactivatedAfterEdit() && !typed.empty()) {
            lamp.group = std::exchange(typed, {});
            ImGui::CloseCurrentPopup();
        }
    }
    ImGui::EndCombo();
}

}  // namespace

void drawLampRow(LampTuner& lamps, const Lamp& lamp, const Picture& picture) {
    const float side = ImGui::GetFontSize();
    const vec2 corner{ImGui::GetCursorScreenPos().x, ImGui::GetCursorScreenPos().y};
    const vec3 color = lamp.intensity / std::max(maxOf(lamp.intensity), 1e-9f);
    ImGui::GetWindowDrawList()->AddCircleFilled(im(corner + side / 2), 0.3f * side,
                                                colorOf(convertLinearToSRGB(color)));
    ImGui::Dummy({side, side});
    ImGui::SameLine(0, side / 5);
    if (ImGui::Selectable(asLabel(lamp.name).c_str(), lamp.name == lamps.selected(),
                          ImGuiSelectableFlags_AllowDoubleClick)) {
        lamps.select(lamp.name);
        if (ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)) frameLamp(lamps, picture);
    }
    noteWidget("lamp " + lamp.name);
}

void drawLampsPanel(LampTuner& lamps, const Picture& picture, std::string& groupName) {
    const Scene& scene = picture.ready().scene();
    constexpr const char* kWhere = "In front of the surface in the middle of the picture.";
    if (button("Add lamp", kWhere)) lamps.add(Lamp::Kind::Point, picture.pickAt(picture.middle()));
    ImGui::SameLine();
    if (button("Add spot", kWhere)) lamps.add(Lamp::Kind::Spot, picture.pickAt(picture.middle()));
    drawGroups(lamps, scene);
    heading("Lamps");
    drawList(lamps, picture);
    const std::optional<LampValues> before = lamps.values();
    if (!before)
        return paragraph("Pick a lamp here, or click its dot in the picture. The sun is in the Light panel.", true);

    LampValues lamp = *before;
    const bool isLocal = lamp.kind != Lamp::Kind::Directional;
    if (button("Go there", "A double click in the list does it too, and so does F.")) frameLamp(lamps, picture);
    ImGui::SameLine();
    if (button("Duplicate", "Puts a copy beside it.", isLocal)) lamps.duplicate();
    ImGui::SameLine();
    if (button("Delete", "Ctrl+Z brings it back.")) return lamps.remove();
    drawColor(lamp);
    const char* format = lamp.intensity < 100 ? (isLocal ? "%.2f cd" : "%.2f lx") : (isLocal ? "%.0f cd" : "%.0f lx");
    if (ImGui::SliderFloat("Intensity", &lamp.intensity, 0.1f, 1e6f, format, ImGuiSliderFlags_Logarithmic))
        lamp.intensity = std::clamp(lamp.intensity, 0.0f, 1e9f);
    explainField("Intensity", "2,146 candela give a light of 1 from a metre away, and the open sky gives about 0.5.");
    drawGroupChoice(lamp, scene, groupName);
    if (isLocal) drawShape(lamp);
    checkbox("Shadow", lamp.castsShadow,
             "With none, it shines through what is in its room, and still keeps to the portals.");
    if (lamp.kind == Lamp::Kind::Spot) drawCone(lamp);
    if (lamp != *before) lamps.change(lamp);
}

}  // namespace lt::viewer
