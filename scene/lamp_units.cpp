#include "scene/lamp_units.h"

#include <fmt/core.h>

namespace lt {
namespace {

/// The most that a colour layer's words and the renderer's half floats hold.
constexpr float kMaxLight = 65000;

/// The light of the brightest, from a metre away.
float brightestOf(std::span<const Lamp> lamps) {
    float most = 0;
    for (const Lamp& lamp : lamps) most = std::max(most, maxOf(lamp.intensity) / kLuxOfWhite);
    return most;
}

}  // namespace

void convertLampUnits(const std::string& generator, Scene& scene) {
    // From Unity's HDRP, glTFast writes candela and lux, of which even a faint lamp has more than this.
    constexpr float kMaxUnityIntensity = 40;
    const auto names = [&](const char* exporter) { return generator.find(exporter) != std::string::npos; };
    const auto convert = [&](const char* exporter, float factor, const char* more = "") {
        scene.lampUnit = factor;
        if (scene.lamps.empty()) return;
        for (Lamp& lamp : scene.lamps) lamp.intensity *= factor;
        scene.hasKnownLampUnits = true;
        scene.warnings.push_back(fmt::format(
            "{} writes lamps in its engine's units, so they were converted: times {:.0f}{}", exporter, factor, more));
    };
    if (generator.starts_with("Godot"))
        convert("Godot", kLuxOfWhite);
    else if (names("UnityGLTF"))
        convert("UnityGLTF", kLuxOfWhite / kPi);
    else if (names("glTFast") && brightestOf(scene.lamps) * kLuxOfWhite <= kMaxUnityIntensity)
        convert("glTFast", kLuxOfWhite, ", as for URP; for the built-in pipeline, set render.lampIntensity=0.318");
}

void warnOfTooMuchLight(Scene& scene) {
    const auto warn = [&](const char* kind, const std::string& name, float light) {
        scene.warnings.push_back(
            fmt::format("{} '{}': its light of {:.3g} is over the limit of {:.0f}, at which the bake and the picture "
                        "are cut off; lower it",
                        kind, name, light, kMaxLight));
    };
    const auto material =
        std::ranges::max_element(scene.materials, {}, [](const Material& m) { return maxOf(m.emissive); });
    if (maxOf(material->emissive) > kMaxLight) warn("material", material->name, maxOf(material->emissive));
    const auto lamp = std::ranges::max_element(scene.lamps, {}, [](const Lamp& l) { return maxOf(l.intensity); });
    if (const float light = brightestOf(scene.lamps); light > kMaxLight)
        warn("lamp", scene.nodeName(lamp->node), light);
}

std::optional<std::string> lampUnitHint(const Scene& scene, float lampIntensity) {
    // The sky gives about 0.5. Blender's default lamp gives 0.25, and its default sun 0.32.
    constexpr float kDim = 0.005f;  // 11 candela, which the weakest household bulb has
    constexpr float kBrightSun = 20;
    constexpr float kBrightLamp = 5000;
    constexpr float kUsual = 1;
    const float sun = scene.sun ? brightestOf({&*scene.sun, 1}) : 0;
    const float lamp = brightestOf(scene.lamps);
    const float light = std::max(sun, lamp);
    if (scene.hasKnownLampUnits || light == 0 || lampIntensity != 1) return {};
    const bool isDim = light < kDim;
    if (!isDim && sun < kBrightSun && lamp < kBrightLamp) return {};
    const float factor = kUsual / (sun >= kBrightSun ? sun : light);
    return fmt::format(
        "its lamps are very {} beside the sky, as the brightest has {:.3g} {}; if its exporter has other units than "
        "glTF's, set render.lampIntensity={:.4g}",
        isDim ? "dim" : "bright", light * kLuxOfWhite, sun > lamp ? "lux" : "candela", factor);
}

}  // namespace lt
