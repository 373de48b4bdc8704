#include "cli/inputs.h"

#include <fmt/format.h>

#include <charconv>
#include <nlohmann/json.hpp>

#include "bake/bake_memory.h"
#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "cli/console.h"
#include "lsao/bake_file.h"
#include "pipeline/open_level.h"
#include "pipeline/stored_bake.h"
#include "pipeline/volume_order.h"
#include "scene/lamp_groups.h"
#include "scene/lamp_units.h"

namespace lt::cli {
namespace {

void chooseCameraOrBookmark(Player& player, const Scene& scene, const std::string& name) {
    const SideFile side = readSideFile(scene.path);
    if (const std::optional<Bookmark> bookmark = bookmarkOf(side, name))
        return player.moveCamera(cameraAt(*bookmark, scene.origin), true);
    std::vector<std::string> bookmarks;
    for (const auto& [key, value] : side.bookmarks.items()) bookmarks.push_back(key);
    player.chooseCamera(name, bookmarks);
}

/// Its words, without the names in quotes and the numbers.
std::string kindOfWarning(std::string_view warning) {
    std::string kind;
    bool isInName = false;
    for (size_t i = 0; i < warning.size(); ++i) {
        if (warning[i] == '\'') isInName = !isInName && (i == 0 || warning[i - 1] == ' ');
        if (!isInName && std::isalpha(uint8_t(warning[i]))) kind += warning[i];
    }
    return kind;
}

}  // namespace

Settings settingsFor(const std::filesystem::path& scene, const CommonOptions& options, const Settings& defaults) {
    Settings settings = scene.empty() ? defaults : sceneSettings(scene, defaults);
    for (const std::string& file : options.settingsFiles) applySettings(settings, readJsonFile(file), file);
    for (const std::string& assignment : options.assignments) applyAssignment(settings, assignment);
    return settings;
}

std::vector<std::string> choicesIn(const char* flag, const std::string& list, const std::vector<std::string>& choices) {
    std::vector<std::string> items = splitList(list);
    if (items.empty() ||
        !std::ranges::all_of(items, [&](const std::string& item) { return std::ranges::count(choices, item) > 0; }))
        throw InputError{fmt::format("{} is '{}'; give one or more of {}", flag, list, fmt::join(choices, ","))};
    return items;
}

ivec2 pictureSize(const std::string& text) {
    constexpr int kMaxSide = 8192;
    ivec2 size{0};
    const char* last = text.data() + text.size();
    const char* cross = std::from_chars(text.data(), last, size.x).ptr;
    const bool isWellFormed = (*cross == 'x' || *cross == 'X') && std::from_chars(cross + 1, last, size.y).ptr == last;
    if (!isWellFormed || std::min(size.x, size.y) < 1 || std::max(size.x, size.y) > kMaxSide)
        throw InputError{
            fmt::format("--size is '{}'; give a width and a height from 1 to {}, such as 1280x720", text, kMaxSide)};
    return size;
}

CaptureRequest captureRequestOf(const CaptureOptions& options) {
    const std::vector<std::string> effects =
        choicesIn("--effect", options.effects, {"afterglow", "transition", "blur"});
    const auto has = [&](const char* effect) { return std::ranges::count(effects, effect) > 0; };
    CaptureRequest request{.captures = options.captures,
                           .masks = options.masks,
                           .afterglow = has("afterglow"),
                           .transition = has("transition"),
                           .blur = has("blur")};
    if (options.range.empty()) return request;
    const char* last = options.range.data() + options.range.size();
    const char* colon = std::from_chars(options.range.data(), last, request.range.x).ptr;
    if (*colon != ':' || std::from_chars(colon + 1, last, request.range.y).ptr != last ||
        !(request.range.x >= 0 && request.range.y > request.range.x))
        throw InputError{
            fmt::format("--range is '{}'; give two seconds, such as 2:5.5, or leave either out", options.range)};
    return request;
}

View viewNamed(const std::string& name) {
    std::vector<std::string_view> names;
    for (const ViewInfo& view : kViews) {
        if (view.name == name) return View(names.size());
        names.push_back(view.name);
    }
    throw InputError{fmt::format("--view is '{}'; give one of {}", name, fmt::join(names, ", "))};
}

void aimCamera(Player& player, const Scene& scene, const CameraOptions& options) {
    if (!options.name.empty()) chooseCameraOrBookmark(player, scene, options.name);
    if (options.eye.empty()) return;
    const auto local = [&](const std::vector<double>& point) {
        return vec3{dvec3{point[0], point[1], point[2]} - scene.origin};
    };
    const vec3 eye = local(options.eye);
    const vec3 target = local(options.target);
    if (!(length(eye) + length(target) < 1e9f) || eye == target)
        throw InputError{"--eye and --target must be two different points near the scene"};
    player.moveCamera(lookAt(eye, target), true);
}

std::map<size_t, float> chosenDoors(const std::vector<std::string>& assignments, const AreaMap& map,
                                    const Level* level) {
    std::map<size_t, float> chosen;
    for (const std::string& text : assignments) {
        const size_t equals = text.rfind('=');
        const char* last = text.data() + text.size();
        float fraction = -1;
        if (equals == std::string::npos || std::from_chars(text.data() + equals + 1, last, fraction).ptr != last ||
            !(fraction >= 0 && fraction <= 1))
            throw InputError{
                fmt::format("--open is '{}'; give a door's name and a fraction from 0 to 1, such as hatch=0.5", text)};
        for (const size_t door : doorsNamed(map, level, text.substr(0, equals))) chosen[door] = fraction;
    }
    return chosen;
}

LampFactors chosenLamps(const std::vector<std::string>& assignments, const std::vector<std::string>& groups) {
    LampFactors chosen;
    for (const std::string& text : assignments) {
        const size_t equals = text.rfind('=');
        const char* last = text.data() + text.size();
        float factor = -1;
        if (equals == std::string::npos || std::from_chars(text.data() + equals + 1, last, factor).ptr != last ||
            !(factor >= 0 && factor <= kMaxLampFactor))
            throw InputError{
                fmt::format("--lamp is '{}'; give a group's name and a factor from 0 to {}, such as torches=0.5", text,
                            kMaxLampFactor)};
        const std::string name = text.substr(0, equals);
        if (std::ranges::count(groups, name) == 0)
            throw InputError{fmt::format("--lamp: there is no lamp group '{}'; the level has {}", name,
                                         groups.empty() ? "no lamps" : fmt::format("{}", fmt::join(groups, ", ")))};
        chosen[name] = factor;
    }
    return chosen;
}

std::vector<float> lampFactorsFor(const std::vector<std::string>& assignments, const Scene& scene) {
    std::vector<std::string> groups;
    for (const int group : usedLampGroups(scene)) groups.push_back(scene.lampGroups[group]);
    std::vector<float> factors = scene.lampFactors;
    for (const auto& [name, factor] : chosenLamps(assignments, groups))
        factors[std::ranges::find(scene.lampGroups, name) - scene.lampGroups.begin()] = factor;
    return factors;
}

void protectInputs(const std::filesystem::path& output, const SceneFile& file, const CommonOptions& options) {
    checkOutput(output, file.files());
    checkOutput(output, sideFilePaths(file.path()));
    checkOutput(output, std::vector<std::filesystem::path>{options.settingsFiles.begin(), options.settingsFiles.end()});
}

void warnOfEachKind(const std::filesystem::path& scene, std::span<const std::string> warnings) {
    std::vector<std::string> kinds;
    std::map<std::string, size_t> counts;
    for (const std::string& warning : warnings) ++counts[kinds.emplace_back(kindOfWarning(warning))];
    for (size_t i = 0; i < warnings.size(); ++i)
        if (const size_t count = std::exchange(counts[kinds[i]], 0); count > 0)
            warn(fmt::format("{}: {}{}", scene.string(), warnings[i],
                             count > 1 ? fmt::format(" (and {} more like it, which 'info' lists)", count - 1) : ""));
}

Scene tagScene(const SceneFile& file, const SideFile& side) {
    Scene scene = file.tagged(side);
    warnOfEachKind(scene.path, scene.warnings);
    return scene;
}

void announce(const Level& level, const std::optional<Inference>& inference, size_t told) {
    const std::string scene = level.scene->path.string();
    if (inference)
        say(fmt::format("{}: Lighttight {} (--set scene.infer=false turns that off)", scene, describe(*inference)));
    warnOfEachKind(scene, std::span{level.warnings}.subspan(std::min(told, level.warnings.size())));
}

OpenedLevel openLevel(Scene tagged, const SideFile& side, const Settings& settings, LevelCache cache,
                      const std::filesystem::path& bake) {
    if (!settings.render.sky.empty()) loadSkyImage(settings.render.sky);  // to refuse a bad one
    const size_t told = tagged.warnings.size();
    if (const auto hint = lampUnitHint(tagged, settings.render.lampIntensity))
        warn(tagged.path.string() + ": " + *hint);
    OpenedLevel opened = [&] {
        if (bake.empty())
            return lt::openLevel(tagged, side, scopeFor(settings.scene), progressLine(), std::move(cache));
        return openWithBake(std::move(tagged), bake, progressLine(), warn);
    }();
    announce(*opened.level, opened.inference, told);
    return opened;
}

OpenedLevel openLevel(const SceneFile& file, const Settings& settings, const std::filesystem::path& bake) {
    const SideFile side = readSideFile(file.path());
    return openLevel(tagScene(file, side), side, settings, {Cache{settings.cache}, file, side}, bake);
}

ColorTotals bakeColorWithProgress(Bake& bake, const Level& level, const Tracer& tracer, const Settings& settings,
                                  LayerChoice layers, double time) {
    return bakeColorLayers(bake, level, tracer, settings, {.progress = progressLine()}, {layers, time});
}

Bake bakeFor(const OpenedLevel& opened, const Settings& settings, const std::filesystem::path& stored,
             std::optional<LayerChoice> layers, std::string* summary, double time) {
    const Level& level = *opened.level;
    std::optional<Bake> bake;
    if (stored.empty())
        bake = opened.cache.findBake(level, settings.bake);
    else if (!haveSameNumbers(*bake.emplace(readBake(stored)).areas, *level.areas))
        throw InputError{stored, "its areas and portals are not the scene's; bake it again"};
    bool isNew = !bake;
    BakeMemory memory;
    const BakeHooks hooks{.progress = progressLine(), .warn = warn, .memory = &memory};
    std::string story = "from the cache";
    if (!bake) {
        BakeResult result = bakeLevel(level, opened.tracer, settings.bake, hooks);
        story = fmt::format("{} bounces, {:.2f} s with the {} generator", result.bounces, result.seconds,
                            result.generator == GeneratorKind::Sweep ? "sweep" : "trace");
        bake = std::move(result.bake);
    }
    const ColorTotals colors =
        layers ? bakeColorLayers(*bake, level, opened.tracer, settings, hooks, {*layers, time}) : ColorTotals{};
    for (const auto& [name, seconds] : colors.layerSeconds) {
        isNew = true;
        story += fmt::format(", {:.2f} s for {}", seconds, name);
        if (!stored.empty() && time == 0)
            say(fmt::format(
                "{}: it does not hold {} as that now is, which took {:.1f} s to bake; bake it again to keep that",
                stored.string(), name, seconds));
    }
    if (isNew && stored.empty()) opened.cache.keep(level, *bake);
    if (summary) *summary = story;
    return std::move(*bake);
}

}  // namespace lt::cli
