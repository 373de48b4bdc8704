#include "assets/demos.h"
#include "assets/shrine/parts.h"
#include "base/files.h"

namespace lt::demos {

void writeShrine(const std::filesystem::path& folder) {
    using namespace shrine;
    GltfWriter out;
    const auto paint = [&](const char* name, float metres, const Pattern& pattern) {
        return out.material(textured(out, {.name = name, .mapMetres = metres}, pattern, 512));
    };
    const Stones stones{
        paint("ashlar", 6, masonry({{4, 8}, {0.41f, 0.36f, 0.26f}, {0.14f, 0.14f, 0.1f}, 0.004f, 0.45f, 0.5f})),
        paint("paving", 6, masonry({{4, 4}, {0.37f, 0.335f, 0.25f}, {0.1f, 0.12f, 0.06f}, 0.005f, 0.45f, 0.3f})),
        paint("rock", 5, mottled({0.25f, 0.24f, 0.16f}, {0.48f, 0.43f, 0.32f}, 4, 0.09f))};
    addTour(out);
    addBuilding(out, stones);
    addLandscape(out, stones);
    addCast(out, stones);

    out.sceneBox(
        "valley", {{-400, -80, -450}, {400, 200, 300}},
        R"({"exposure": -0.3, "farDistance": 260, "bloom": 0.05, "veil": 0.3, "tint": [1, 0.97, 0.85], "transition": 2})");
    out.sceneBox(
        "plain", {{-120, -20, -220}, {120, 80, kBridgeEnd + 6}},
        R"({"exposure": -0.3, "farDistance": 260, "bloom": 0.2, "veil": 0.3, "tint": [1, 0.97, 0.8], "afterglow": 0.3, "transition": 1.5})");
    out.sceneBox(
        "hall", {{-10.5f, -0.5f, 0}, {10.5f, 15, 39}},
        R"({"exposure": 3.1, "farDistance": 42, "glare": 0.7, "bloom": 0.15, "tint": [1, 0.95, 0.8], "veil": 0.25, "haze": 4, "transition": 1})");
    out.sceneBox("crypt", {{-9.5f, -7, 11}, {9.5f, -0.5f, 39}},
                 R"({"exposure": 5.9, "farDistance": 42, "bloom": 0.1, "veil": 0.2, "haze": 5, "transition": 1.5})");
    out.camera("hall", {1.2f, 1.7f, 27}, {-0.6f, 4.2f, 0});
    out.camera("crypt", {-2.2f, -4.3f, 35.5f}, {2.5f, -3.6f, 20});
    out.camera("canyon", {-62, 9, -84}, {0, 0, -28}, 0.9f);
    out.write(folder / "shrine.glb");

    writeFileAtomically(folder / "shrine.lighttight.json", R"({
  "settings": {
    "scene.infer": false,
    "bake.cellSize": 6,
    "bake.belowHorizon": 0.3,
    "render.sunAzimuth": -104,
    "render.sunElevation": 29,
    "render.sunIntensity": 2.3,
    "render.skyIntensity": 0.8,
    "render.clouds": 0.6,
    "render.haze": 1.1
  }
}
)");
}

}  // namespace lt::demos
