#include "validation/leaks/leaks.h"

#include <fmt/core.h>

#include <map>

#include "bake/baker.h"
#include "base/assert.h"
#include "lsao/door_state.h"
#include "scene/hints.h"
#include "validation/leaks/checks.h"
#include "validation/leaks/moving_leaks.h"

namespace lt {
namespace {

/// Adds one check's findings to those of the checks before it, so that a fault that two checks see is one finding.
void merge(std::vector<Finding>& findings, std::vector<Finding> fresh) {
    constexpr float kMaxStray = 0.6f;  // from a portal to the opening that it was meant for
    std::vector<Finding> added;
    for (Finding& finding : fresh) {
        // A portal that has strayed from its opening, or joins the wrong areas, is the cause of the hole that it
        // leaves.
        const bool isOpening = finding.kind == FindingKind::MissingPortal || finding.kind == FindingKind::BadPortal;
        const auto cause = std::ranges::find_if(findings, [&](const Finding& f) {
            return isOpening && f.kind == FindingKind::BadPortal && f.bounds.grown(kMaxStray).overlaps(finding.bounds);
        });
        if (cause != findings.end()) {
            cause->stops = std::max(cause->stops, finding.stops);
            cause->onScreen = std::max(cause->onScreen, finding.onScreen);
            cause->bounds.add(finding.bounds);
            continue;
        }
        LT_ASSERT(isLeak(finding.kind) && !finding.message.empty() && std::isfinite(finding.stops));
        added.push_back(std::move(finding));
    }
    std::ranges::move(added, std::back_inserter(findings));
}

/// With its moving rooms, each of which is a level of its own.
std::vector<Finding> searchLevel(const Level& level, const Tracer& openTracer, const Bake& openBake,
                                 const Settings& settings, const Progress& progress) {
    const std::vector<float> shut(level.areas->doors().size());
    const Tracer tracer = openTracer.withDoors(shut);
    Bake bake = withDoors(openBake, shut);
    bake.movingRooms = openBake.movingRooms;
    bakeMovingRooms(bake, level, progress);  // an old stored bake has none
    Settings asBaked = settings;             // a stored bake is judged by the light rule that made it
    asBaked.bake = settingsOf(bake);
    const Survey survey{level, tracer, bake, progress};
    std::vector<Finding> findings;
    const Lamplight lamplight{level, tracer, bake, settings.render.lampIntensity};
    const LeakSearch search{tracer,  level,  *level.areas, bake,     lamplight,
                            asBaked, survey, progress,     findings, openBake};
    for (const auto check : {findBadVolumes, findIntrusions, findFlippedFaces, findBadPortals, findHoles,
                             findWrongAreas, findThinWalls, findDoorGaps, findLampFaults})
        merge(findings, check(search));
    for (size_t i = 0; i < level.movingRooms.size(); ++i) {
        const MovingRoom& room = level.movingRooms[i];
        std::vector<Finding> own =
            searchLevel(*room.level, Tracer{*room.level}, *bake.movingRooms[i].bake, settings, progress);
        std::ranges::move(findingsOnItsWay(std::move(own), room, search), std::back_inserter(findings));
    }
    return findings;
}

}  // namespace

std::vector<Finding> presentOf(std::vector<std::optional<Finding>> findings) {
    std::vector<Finding> present;
    for (std::optional<Finding>& finding : findings)
        if (finding) present.push_back(std::move(*finding));
    return present;
}

std::vector<std::string> commonestNames(const std::vector<std::string>& names) {
    constexpr size_t kMaxCount = 6;
    std::map<std::string, int> counts;
    for (const std::string& name : names) ++counts[name];
    std::vector<std::string> common;
    common.reserve(counts.size());
    for (const auto& [name, count] : counts) common.push_back(name);
    std::ranges::stable_sort(common, {}, [&](const std::string& name) { return -counts[name]; });
    common.resize(std::min(common.size(), kMaxCount));
    return common;
}

std::string LeakSearch::shapeOfInstance(InstanceId instance) const {
    const auto [first, last] = level.geometry->surfacesOf(instance);
    double area = 0;
    for (size_t s = first; s < last; ++s) area += level.geometry->surfaces[s].triangle.area();
    return fmt::format("{} triangles, {:.3g} square metres", last - first, area);
}

std::optional<std::string> whyNothingToCheck(const Scene& scene, const ValidateSettings& settings) {
    const auto hasTriangles = [](const Mesh& mesh) {
        return std::ranges::any_of(mesh.primitives, [](const Primitive& p) { return !p.indices.empty(); });
    };
    if (std::ranges::none_of(scene.meshes, hasTriangles)) return "it has no triangles; export the level's meshes";
    if (scene.triangleCount() == 0)
        return "each of its meshes is ignored, hidden, a volume or in no scene; see scene.ignore and the nodes' roles";
    bool isAnyStatic = false;
    bool stopsLight = false;
    for (const Instance& instance : scene.instances) {
        for (const Primitive& primitive : scene.meshes[instance.mesh].primitives) {
            if (instance.role != Role::Static || primitive.indices.empty()) continue;
            isAnyStatic = true;
            stopsLight |= !scene.materials[primitive.material].isSeeThrough;
        }
    }
    if (!isAnyStatic)
        return "each of its meshes is dynamic or a sky, so none is baked; give the walls the role 'static'";
    if (!stopsLight) return "each of its static surfaces is clear; see the materials' alpha and transmission";
    if (isFlat(scene)) return "it is flat, so it has no room";
    const std::optional<std::string> hint = settings.units ? scaleHint(scene) : std::nullopt;
    return hint ? std::optional{*hint + ". If its size is right, add --set validate.units=false"} : std::nullopt;
}

std::vector<Finding> findLeaks(const Level& level, const Tracer& openTracer, const Bake& openBake,
                               const Settings& settings, const Progress& progress) {
    std::vector<Finding> findings = searchLevel(level, openTracer, openBake, settings, progress);
    rankAndName(findings, level.scene->origin);
    return findings;
}

}  // namespace lt
