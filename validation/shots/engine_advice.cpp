#include "validation/shots/engine_advice.h"

#include <fmt/format.h>

#include "validation/advice.h"

namespace lt {
namespace {

/// What to do in one engine's way of lighting.
struct Cures {
    std::string_view engine;
    std::string_view wall, shadow, ambient, bounce;
};

constexpr std::string_view kGodotShadow = "Turn on its Shadow > Enabled.";
constexpr std::string_view kGodotAmbient =
    "Set the Environment's Ambient Light > Source to Disabled, or make the GI cover this room.";
constexpr std::string_view kVoxelGiOfItsOwn =
    "VoxelGI's cones take in the sky and the walls' sunlit outsides however small its voxels are. Give this room a "
    "VoxelGI of its own, with Interior on, whose box ends inside its walls and roof, and shrink the other VoxelGI so "
    "that it does not reach into the room.";
constexpr std::string_view kBlenderShadow = "Turn on its shadow, in the Light tab.";

constexpr std::array<Cures, 10> kCures{{
    {"", "Make the engine's cells smaller than the wall is thick, or thicken the wall.", "Turn its shadow on.",
     "Turn off the engine's constant ambient light, or make its bake cover this room.",
     "Bake the engine's indirect light, with more bounces, and make its volume cover this place."},
    {"godot", "Thicken the wall, or light the scene with a LighttightGI node.", kGodotShadow, kGodotAmbient,
     "Add a LighttightGI, LightmapGI or VoxelGI node, and bake it."},
    {"godot-voxelgi", kVoxelGiOfItsOwn, kGodotShadow, kVoxelGiOfItsOwn,
     "Turn on the VoxelGIData's Use Two Bounces, raise its Propagation, and make the VoxelGI's Size cover this place."},
    {"godot-sdfgi", "Turn on the Environment's SDFGI > Use Occlusion, lower its Min Cell Size, or thicken the wall.",
     kGodotShadow, kGodotAmbient, "Raise the Environment's SDFGI > Bounce Feedback, and turn on its Read Sky Light."},
    {"godot-lightmapgi",
     "Raise the LightmapGI's Texel Scale, split the meshes where the wall meets them, and give the wall the GI Mode "
     "Static.",
     kGodotShadow, "Give this room's meshes a UV2 and the GI Mode Static, and bake the LightmapGI again.",
     "Raise the LightmapGI's Bounces, and set its Environment > Mode to Scene."},
    {"blender-eevee",
     "Raise the volume probe's Resolution until each room has probes of its own, or give this room a volume that ends "
     "inside its walls.",
     kBlenderShadow, "Make a volume probe cover this room, turn on its Capture > World, and bake it.",
     "Make a volume probe cover this place, turn on its Capture > World and Indirect Light, and bake it."},
    {"blender-cycles", "Turn on the wall's Ray Visibility for Diffuse and Shadow, and see that it is rendered.",
     kBlenderShadow, "Turn off Light Paths > Fast GI Approximation.",
     "Raise Light Paths > Max Bounces > Diffuse, and set Clamping > Indirect Light to 0."},
    {"three", "Give the probe grid a finer resolution, or give each room a grid of its own.",
     "Set its castShadow, and the walls' castShadow and receiveShadow.",
     "Remove the AmbientLight, the HemisphereLight and scene.environment, which nothing blocks.",
     "Bake a probe grid with bounces, or light the scene with Lighttight's add-on."},
    {"unity",
     "Lower the Adaptive Probe Volume's Min Probe Spacing, set its Leak Reduction Mode to Quality, or thicken the "
     "wall.",
     "Set its Shadow Type to Soft Shadows.",
     "Turn on Contribute Global Illumination for this room's meshes, and generate the lighting again.",
     "Raise the lightmapper's Max Bounces, and generate the lighting again."},
    {"unreal",
     "Thicken the wall to 10 cm or more, and build the room from a mesh for each wall, so that Lumen's distance fields "
     "hold it.",
     "Turn on its Cast Shadows.", "Turn on the Sky Light's Cast Shadows, and set Lumen's Skylight Leaking to 0.",
     "Set the Dynamic Global Illumination Method to Lumen, or build the lighting."},
}};

std::string adviceOnWall(const LeakCause& cause, const Level& level, const ShotList& list, const Cures& cures) {
    constexpr float kSingleFace = 0.001f;
    const std::string thickness =
        cause.thickness < kSingleFace ? "a single face" : formatLength(cause.thickness) + " thick";
    const std::string cells = list.cellSize ? " of " + formatLength(*list.cellSize) : "";
    return fmt::format(
        "The light of '{}' comes through {}, which is {}: too thin for the engine's cells{}. The wall is tight, so the "
        "baker is at fault. {}",
        level.areas->name(cause.beyond), nameOfPiece(level, cause.culprit, cause.way[0]), thickness, cells, cures.wall);
}

}  // namespace

std::vector<std::string> knownEngines() {
    std::vector<std::string> names;
    for (const Cures& cures : std::span{kCures}.subspan(1)) names.emplace_back(cures.engine);
    return names;
}

std::string adviceOn(const LeakCause& cause, const Level& level, const ShotList& list) {
    const auto* named = std::ranges::find(kCures, list.engine, &Cures::engine);
    const Cures& cures = named == kCures.end() ? kCures[0] : *named;
    const std::string light = cause.culprit.empty() ? "The sun" : fmt::format("The lamp '{}'", cause.culprit);
    switch (cause.kind) {
        case LeakCause::Kind::UnshadowedLamp:
        case LeakCause::Kind::UnshadowedSun:
            return fmt::format(
                "{} has no shadow there, and shines through the walls. The level is tight, so the engine's setting is "
                "at fault. {}",
                light, cures.shadow);
        case LeakCause::Kind::Ambient:
            return fmt::format(
                "The engine adds the same ambient light everywhere, and no wall blocks it. The level is tight, so the "
                "baker is at fault. {}",
                cures.ambient);
        case LeakCause::Kind::Door:
            return fmt::format(
                "The light comes through the shut door '{}', as if it were open. The door is tight, so the baker is at "
                "fault. Bake with the leaf as a static mesh, or use a bake that follows doors.",
                cause.culprit);
        case LeakCause::Kind::Crack:
            return fmt::format(
                "The light comes in at the crack {}, of which the engine makes far more than it lets through. The "
                "level "
                "is at fault: close it, or let 'lighttight plug' do so, and take the shots again.",
                cause.culprit);
        case LeakCause::Kind::ThinWall:
            return adviceOnWall(cause, level, list, cures);
        case LeakCause::Kind::MissingDirect:
            return fmt::format(
                "{} does not reach there in the engine, though nothing in the level shades it. The engine's setting is "
                "at fault: see that it is on, that its range is long enough, and that no glass casts a shadow.",
                light);
        case LeakCause::Kind::MissingBounce:
            return fmt::format("It lacks the light that bounces there, so the baker is at fault. {}", cures.bounce);
        case LeakCause::Kind::Unknown:
            break;
    }
    return "No crack, lamp or wall nearby accounts for it, so the level is not at fault. Look in the engine for a "
           "lamp, "
           "a glow or a reflection probe that the file lacks.";
}

}  // namespace lt
