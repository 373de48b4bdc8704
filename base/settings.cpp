#include "base/settings.h"

#include <fmt/format.h>

#include <charconv>
#include <cstring>
#include <nlohmann/json.hpp>
#include <optional>

#include "base/color_text.h"
#include "base/error.h"
#include "base/text.h"

namespace lt {

std::vector<Setting> describe(Settings& s) {
    using Number = Setting::Number;
    using Integer = Setting::Integer;
    using Choice = Setting::Choice;
    return {
        {"scene.ignore", &s.scene.ignore,
         "Nodes that are neither drawn nor baked: name patterns with * ? and [], between commas, in any letter case."},
        {"scene.characters", &s.scene.characters, "Nodes that have the role character: patterns, as in scene.ignore."},
        {"scene.scale", Number{&s.scene.scale, 0.0001f, 1000}, "Metres per unit of the file."},
        {"scene.animation", &s.scene.animation,
         "The clip to play, where several move the same nodes. By default the first."},
        {"scene.infer", &s.scene.infer,
         "Find the rooms that the scene has no areas for, and their portals, from its geometry."},
        {"scene.clearGlass", &s.scene.clearGlass,
         "Let every see-through surface pass all light, as many engines' bakers do."},
        {"scene.outsideFiles", &s.scene.outsideFiles,
         "Let the scene read buffers and images outside its folder. A side file cannot allow this."},
        {"scene.textureMemory", Integer{&s.scene.textureMemory, 1, 1 << 20},
         "Megabytes for the textures that are drawn. The largest are halved until all fit."},
        {"bake.generator", Choice{&s.bake.generator, {"auto", "sweep", "trace"}},
         "sweep uses linked lists on the GPU and trace uses Embree on the CPU; auto takes sweep where there is a GPU."},
        {"bake.cellSize", Number{&s.bake.cellSize, 0.25f, 8, true},
         "Metres between cell centres, for areas with no cellSize of their own; auto is 1, or finer in the rooms of a "
         "small level and in those with a lit ledge."},
        {"bake.maxAreaCells", Integer{&s.bake.maxAreaCells, 0, 48'000'000},
         "For a quick draft: an area that would have more cells than about this gets larger ones, of up to 8 m. 0 is "
         "no limit."},
        {"bake.bounces", Integer{&s.bake.bounces, 0, 64, true},
         "0 is sky visibility alone; auto goes on until no area's mean moves 1%, at most 64."},
        {"bake.maxAlbedo", Number{&s.bake.maxAlbedo, 0, 1}, "The most that a surface reflects in the bake."},
        {"bake.belowHorizon", Number{&s.bake.belowHorizon, 0, 1},
         "What a ray sees that leaves the scene going down. Lower it for a level with no ground."},
        {"bake.visAreas", &s.bake.visAreas,
         "Give each area its own cells, with light crossing only at portals. false is one leaky set of cells."},
        {"bake.splitAtWalls", &s.bake.splitAtWalls,
         "Store a cell once for each side of a wall in it. false gives the article's one set of cells for each area."},
        {"bake.colorLayers", &s.bake.colorLayers,
         "Also bake the lamps' bounce, emissive surfaces and the sun's bounce, in colour, where the level has them."},
        {"bake.lines", Integer{&s.bake.lines, 128, 1 << 20, true},
         "The most lines through a cell once the bounces have converged; auto is 512 to 65,536, by the level's "
         "size."},
        {"bake.noise", Number{&s.bake.noise, 0, 0.5f},
         "Cells get no more lines once their relative standard error is under this."},
        {"bake.memoryBudget", Integer{&s.bake.memoryBudget, 1, 16384},
         "Megabytes for the sweep's lists. Less makes more tiles and the same light."},
        {"bake.seed", Integer{&s.bake.seed, 0, 1'000'000'000},
         "Picks the lines of a bake and the paths of a reference."},
        {"render.normalPush", Number{&s.render.normalPush, 0, 2},
         "Cells by which a surface's reading is pushed along its normal."},
        {"render.exposure", Number{&s.render.exposure, -20, 20}, "Stops added to the picture."},
        {"render.sunAzimuth", Number{&s.render.sunAzimuth, -360, 360, true, kAutoSun},
         "Degrees from -Z towards +X at which the sun stands; auto is as the scene's own sun, or else 145."},
        {"render.sunElevation", Number{&s.render.sunElevation, -10, 90, true, kAutoSun},
         "Degrees of the sun above the horizon; auto is as the scene's own sun, or else 38."},
        {"render.sunIntensity", Number{&s.render.sunIntensity, 0, 100, true, kAutoSun},
         "The brightness that the sun gives a white surface facing it; auto is as the scene's own sun, or else 1.5."},
        {"render.sunColor", &s.render.sunColor, "The sun's colour, in place of its own. render.sunIntensity scales it.",
         Setting::Form::Color},
        {"render.sky", &s.render.sky,
         "An equirectangular .hdr or .exr picture, whose middle is towards +X. It is drawn as the sky and lights the "
         "level, and a sun in it becomes the sun.",
         Setting::Form::Path},
        {"render.skyRotation", Number{&s.render.skyRotation, -360, 360},
         "Degrees by which render.sky is turned, from -Z towards +X."},
        {"render.skyColor", &s.render.skyColor,
         "An even colour for the sky, in place of the painted one. render.sky wins over it.", Setting::Form::Color},
        {"render.skyIntensity", Number{&s.render.skyIntensity, 0, 100}, "Scales the sky and the ambient light."},
        {"render.clouds", Number{&s.render.clouds, 0, 1}, "How much of the sky has clouds. They cast no shadows."},
        {"render.haze", Number{&s.render.haze, 0, 50}, "How thick the open air is, in optical depths a kilometre."},
        {"render.lampIntensity", Number{&s.render.lampIntensity, 0, 1000000},
         "Scales the scene's lamps and its own sun. At 1, 683 lux is what a sun of strength 1 is in Blender."},
        {"render.reflections", &s.render.reflections,
         "Glossy surfaces mirror their room. Without it they reflect only the cells' blur."},
        {"render.contactShadows", &s.render.contactShadows,
         "Darken the baked light in creases and under objects, at a smaller scale than cells can."},
        {"render.portalCulling", &s.render.portalCulling, "Skip the rooms over 30 m away that no portal shows."},
        {"render.occlusionCulling", &s.render.occlusionCulling, "In a large level, skip what nearer surfaces hide."},
        {"render.antiAliasing", &s.render.antiAliasing, "Four samples a pixel at edges."},
        {"render.shadowSize", Integer{&s.render.shadowSize, 256, 8192},
         "Texels along each of the sun's four cascades. The lamps' shadow maps grow and shrink with it."},
        {"render.areaLooks", &s.render.areaLooks,
         "Outside every scene box, take a look from the area's light. In a scene with no boxes, it starts on "
         "in the viewer, and in render if the areas are inferred."},
        {"render.timing", Choice{&s.render.timing, {"seconds", "frames"}},
         "frames is the PS2 way: each blend is applied once a frame as tuned for 30 fps, and a blur spans one frame's "
         "motion."},
        {"render.history", Choice{&s.render.history, {"float", "8-bit"}},
         "How the afterglow's history is stored. In 8 bits it stops fading, the sooner the higher the frame rate."},
        {"render.shutterTime", Number{&s.render.shutterTime, 0, 0.5f}, "The seconds of motion that a blur spans."},
        {"render.cameraBlur", &s.render.cameraBlur, "Blur all but characters by the camera's motion."},
        {"render.boneBlur", &s.render.boneBlur, "Trail characters behind their moving bones."},
        {"render.cameraGuard", &s.render.cameraGuard,
         "Hold the follow camera still while its character is flung about."},
        {"reference.probePaths", Integer{&s.reference.probePaths, 16, 1 << 28}, "Paths a point for probe --reference."},
        {"reference.pixelPaths", Integer{&s.reference.pixelPaths, 1, 1 << 16},
         "Paths a pixel for the reference and error views."},
        {"validate.minGap", Number{&s.validate.minGap, 0, 1},
         "The width in metres from which a crack to the exterior is an error."},
        {"validate.crackStops", Number{&s.validate.crackStops, 0.01f, 32},
         "The stops by which any other crack must brighten a room to be an error."},
        {"validate.wrongAreaStops", Number{&s.validate.wrongAreaStops, 0.01f, 32},
         "The stops by which a surface in the wrong area must be off to be an error."},
        {"validate.thinWallStops", Number{&s.validate.thinWallStops, 1, 16},
         "Stops above the brightest air nearby at which a surface is a thin-wall error."},
        {"validate.minAmbient", Number{&s.validate.minAmbient, 0.00001f, 1},
         "The least excess of ambient that counts as a leak."},
        {"validate.units", &s.validate.units, "Refuse to check a level for leaks if it seems not to be in metres."},
        {"validate.pictures", Integer{&s.validate.pictures, 0, 1000},
         "How many of a scene's findings get pictures in the report, worst first."},
        {"validate.blurPolicy", Choice{&s.validate.blurPolicy, {"exposure-time", "shutter-angle", "capped-shutter"}},
         "shutter-angle accepts blur that grows with the frame time, and capped-shutter blur that stops growing at "
         "validate.referenceRate."},
        {"validate.referenceRate", Number{&s.validate.referenceRate, 1, 1000},
         "For capped-shutter: the frame rate below which the engine's blur grows no longer."},
        {"validate.rateTolerance", Number{&s.validate.rateTolerance, 0.01f, 10},
         "The fraction by which an effect may differ between frame rates, or from its setting."},
        {"cache.enabled", &s.cache.enabled,
         "Keep what took long, such as inferred volumes and bakes, and use it again while the level is unchanged."},
        {"cache.size", Integer{&s.cache.size, 1, 1 << 20},
         "Megabytes for the cache. The entries that were used longest ago go first."},
    };
}

namespace {

template <class... Visitors>
struct Overloaded : Visitors... {
    using Visitors::operator()...;
};
template <class... Visitors>
Overloaded(Visitors...) -> Overloaded<Visitors...>;

std::optional<double> numberIn(const std::string& text, double min, double max) {
    if (const size_t slash = text.find('/'); slash != std::string::npos && slash == text.rfind('/')) {  // such as 1/30
        const auto over = numberIn(text.substr(0, slash), -1e9, 1e9);
        const auto under = numberIn(text.substr(slash + 1), 1e-9, 1e9);
        return over && under ? numberIn(fmt::format("{}", *over / *under), min, max) : std::nullopt;
    }
    double value = 0;
    const char* last = text.data() + text.size();
    const auto [end, error] = std::from_chars(text.data() + (text.starts_with('+') ? 1 : 0), last, value);
    if (error != std::errc{} || end != last || !(float(value) >= float(min) && float(value) <= float(max))) return {};
    return value;
}

std::string asText(const Json& value) {
    if (value.is_string()) return value.get<std::string>();
    if (!value.is_array() || !std::ranges::all_of(value, &Json::is_string)) return value.dump();
    return fmt::format("{}", fmt::join(value.get<std::vector<std::string>>(), ", "));
}

void setByKey(Settings& settings, const std::string& key, const Json& value, const std::filesystem::path& folder) {
    std::vector<std::string> keys;
    for (const Setting& setting : describe(settings)) {
        const bool isPath = setting.form == Setting::Form::Path && value.is_string() && !asText(value).empty();
        if (setting.key == key)
            return setting.set(isPath ? Json(absolute(folder / asText(value)).lexically_normal().string()) : value);
        keys.push_back(setting.key);
    }
    const std::string guess = didYouMean(key, keys);
    throw InputError{fmt::format("there is no setting '{}'{}", key,
                                 guess.empty() ? "; 'lighttight settings' lists them all" : guess)};
}

void applyGroup(Settings& settings, const Json& values, const std::string& prefix,
                const std::filesystem::path& folder) {
    for (const auto& [key, value] : values.items()) {
        if (value.is_object() && prefix.empty() && key.find('.') == std::string::npos)
            applyGroup(settings, value, key + ".", folder);
        else if (key != "$schema")
            setByKey(settings, prefix + key, value, folder);
    }
}

}  // namespace

int Setting::Choice::index() const {
    int result = 0;
    std::memcpy(&result, value, sizeof result);
    return result;
}

void Setting::Choice::choose(int index) const {
    std::memcpy(value, &index, sizeof index);
}

Json Setting::get() const {
    return std::visit(
        Overloaded{
            // Through text, so that 0.9f is stored as 0.9 and not as 0.899999976.
            [](const Number& n) {
                return n.allowsAuto && *n.value == n.autoValue ? Json("auto")
                                                               : Json::parse(fmt::format("{}", *n.value));
            },
            [](const Integer& w) { return w.allowsAuto && *w.value == kAuto ? Json("auto") : Json(*w.value); },
            [](const Choice& c) { return Json(c.names[c.index()]); },
            [](const auto* value) { return Json(*value); },
        },
        binding);
}

void Setting::set(const Json& value) const {
    const std::string text = asText(value);
    const std::string word = lowerCase(text);
    const auto number = [&](const Number& n) {
        const auto parsed = n.allowsAuto && word == "auto" ? double{n.autoValue} : numberIn(text, n.min, n.max);
        if (parsed) *n.value = float(*parsed);
        return parsed.has_value();
    };
    const auto integer = [&](const Integer& w) {
        const auto parsed = w.allowsAuto && word == "auto" ? kAuto : numberIn(text, w.min, w.max);
        if (!parsed || *parsed != std::floor(*parsed)) return false;
        *w.value = int(*parsed);
        return true;
    };
    const auto choice = [&](const Choice& c) {
        const auto found = std::ranges::find(c.names, word);
        if (found != c.names.end()) c.choose(int(found - c.names.begin()));
        return found != c.names.end();
    };
    const auto flag = [&](bool* target) {
        const bool on = word == "true" || word == "1";
        if (!on && word != "false" && word != "0") return false;
        *target = on;
        return true;
    };
    const auto string = [&](std::string* target) {
        if (!value.is_string() && !value.is_array()) return false;
        if (form == Form::Color && !text.empty() && !parseColor(text)) return false;
        *target = text;
        return true;
    };
    if (!std::visit(Overloaded{number, integer, choice, flag, string}, binding))
        throw InputError{fmt::format("{} cannot be {}; give {}", key, quoteJson(value), range())};
}

std::string Setting::range() const {
    return std::visit(
        Overloaded{
            [](const Number& n) {
                return fmt::format("a number from {} to {}{}", n.min, n.max, n.allowsAuto ? ", or auto" : "");
            },
            [](const Integer& w) {
                return fmt::format("an integer from {} to {}{}", w.min, w.max, w.allowsAuto ? ", or auto" : "");
            },
            [](const Choice& c) { return fmt::format("one of {}", fmt::join(c.names, ", ")); },
            [](bool*) { return std::string{"true or false"}; },
            [&](std::string*) {
                return std::string{form == Form::Color  ? "three linear numbers, or #rrggbb"
                                   : form == Form::Path ? "a file's path"
                                                        : "text"};
            },
        },
        binding);
}

void applySettings(Settings& settings, const Json& values, const std::filesystem::path& file) {
    if (!values.is_object()) throw InputError{file, R"(settings must be an object, such as {"bake.cellSize": 0.5})"};
    try {
        applyGroup(settings, values, "", file.parent_path());
    } catch (const InputError& error) {
        throw InputError{file, error.what()};
    }
}

void applyAssignment(Settings& settings, std::string_view assignment) {
    const size_t equals = assignment.find('=');
    if (equals == std::string_view::npos)
        throw InputError{fmt::format("--set {} has no value; write --set key=value", assignment)};
    setByKey(settings, std::string{assignment.substr(0, equals)}, assignment.substr(equals + 1), {});
}

Json settingsToJson(Settings settings, std::string_view prefix) {
    Json values = Json::object();
    for (const Setting& setting : describe(settings))
        if (setting.key.starts_with(prefix)) values[setting.key] = setting.get();
    return values;
}

std::string settingsTable() {
    Settings defaults;
    std::string table = "| Key | Default | Takes | Meaning |\n|---|---|---|---|\n";
    for (const Setting& setting : describe(defaults))
        table += fmt::format("| `{}` | `{}` | {} | {} |\n", setting.key, asText(setting.get()), setting.range(),
                             setting.help);
    return table;
}

}  // namespace lt
