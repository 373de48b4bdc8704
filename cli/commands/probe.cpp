#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/text.h"
#include "cli/console.h"
#include "cli/inputs.h"
#include "level/lights/prober.h"
#include "pipeline/stored_bake.h"
#include "scene/load.h"

namespace lt::cli {
namespace {

struct Point {
    dvec3 position;
    vec3 normal;
};

std::vector<Point> readPoints(const std::filesystem::path& file) {
    const Json list = readJsonFile(file);
    if (!list.is_array())
        throw InputError{file, R"(must be an array, such as [{"position": [0, 1, 0], "normal": [0, 1, 0]}])"};
    std::vector<Point> points;
    for (const Json& item : list) {
        const auto vector = [&](const char* key) {
            const Json value = item.is_object() ? item.value(key, Json{}) : Json{};
            const auto isFit = [](const Json& part) { return part.is_number() && std::abs(part.get<double>()) < 1e12; };
            if (!value.is_array() || value.size() != 3 || !std::ranges::all_of(value, isFit))
                throw InputError{file, fmt::format("point {} needs a '{}' of three numbers, and is {}",
                                                   points.size() + 1, key, quoteJson(item))};
            return dvec3{value[0].get<double>(), value[1].get<double>(), value[2].get<double>()};
        };
        const dvec3 position = vector("position");
        const dvec3 normal = vector("normal");
        if (length(normal) == 0)
            throw InputError{
                file, fmt::format("point {} has a normal of no length; give the way that it faces", points.size() + 1)};
        points.push_back({position, normalize(normal)});
    }
    return points;
}

/// Prints a float with the digits that it has.
double shortened(double value) {
    return Json::parse(fmt::format("{:.6g}", value)).get<double>();
}

Json jsonOf(const ProbeReading& reading) {
    const vec3 light = reading.light.total();
    Json result{{"ambient", shortened(reading.ambient)},
                {"light", {shortened(light.r), shortened(light.g), shortened(light.b)}},
                {"area", reading.area}};
    if (reading.standardError) result["standardError"] = shortened(*reading.standardError);
    return result;
}

/// With no level, the light is the baked part alone.
Json probeBakeAlone(const Bake& bake, const RenderSettings& settings, const std::vector<Point>& points) {
    const Daylight day = daylightOf(settings, {});
    Json results = Json::array();
    for (const Point& point : points) {
        const Bake::Reading reading = bake.read(point.position, point.normal, settings.normalPush);
        const vec3 local{point.position - bake.origin};
        const Place place = bake.areas->placeBefore(local, point.normal);
        results.push_back(
            jsonOf({reading.ambient, readLight(bake, day, settings.normalPush, place, local, point.normal),
                    bake.areas->name(reading.area)}));
    }
    return results;
}

/// Whether the scene is there, and the bake was made from it. If not, it says why.
bool matchesScene(const Bake& bake, const std::filesystem::path& stored, const std::filesystem::path& scene,
                  const Settings& settings) {
    if (scene.empty()) return false;
    if (std::error_code unreadable; !exists(scene, unreadable)) {
        warn(fmt::format("{}: there is no such file, so the bake was not checked against it", scene.string()));
        return false;
    }
    const Scene loaded = loadScene(scene, settings.scene);
    const std::optional<std::string> stale = staleness(bake, stored, loaded, [](const std::string&) {});
    if (stale) warn(*stale);
    return !stale;
}

}  // namespace

int runProbe(const ProbeOptions& options) {
    std::filesystem::path scene = options.scene;
    std::filesystem::path stored = options.bake;
    if (stored.empty() && options.reference.empty() && lowerCase(scene.extension().string()) == ".lsao")
        std::swap(scene, stored);
    if (scene.empty() && stored.empty())
        throw InputError{"probe needs a scene, or a bake: lighttight probe house.glb --points points.json"};
    const Settings settings = settingsFor(scene, options);
    const std::vector<Point> points = readPoints(options.points);

    if (!stored.empty()) {
        if (const Bake bake = readBake(stored); !matchesScene(bake, stored, scene, settings)) {
            say(fmt::format("{}: without its scene, 'light' leaves out the direct light of the sun and the lamps",
                            stored.string()));
            if (options.time > 0) throw InputError{stored, "--time needs the scene whose animations move the doors"};
            std::vector<float> doors = bake.areas->firstOpenings();
            for (const auto& [door, fraction] : chosenDoors(options.open, *bake.areas, nullptr)) doors[door] = fraction;
            std::vector<std::string> groups;
            for (const auto& layer : groupsOf(bake.layers[kLsaoLampLayer])) groups.push_back(layer->group);
            const LampFactors lamps = chosenLamps(options.lamps, groups);
            print(formatJson(probeBakeAlone(withDoors(bake, doors, lamps), settings.render, points)));
            return kClean;
        }
    }
    const OpenedLevel opened = openLevel(SceneFile{scene, settings.scene}, settings, stored);
    const Level& level = *opened.level;
    Prober prober{level,
                  opened.tracer,
                  settings,
                  options.time,
                  chosenDoors(options.open, *level.areas, &level),
                  lampFactorsFor(options.lamps, *level.scene)};
    const bool isTraced = !options.reference.empty() && stored.empty();
    if (isTraced)
        prober.use(options.reference == "portal" ? ReferenceKind::Portal : ReferenceKind::Physical);
    else
        prober.use(bakeFor(opened, settings, stored, LayerChoice::All, nullptr, options.time));
    const Progress progress = isTraced ? progressLine() : Progress{};
    Json results = Json::array();
    for (const Point& point : points) {
        report(progress, "tracing", float(results.size()) / float(points.size()));
        results.push_back(
            jsonOf(prober.read(point.position - level.scene->origin, point.normal, uint(results.size()))));
    }
    print(formatJson(results));
    return kClean;
}

}  // namespace lt::cli
