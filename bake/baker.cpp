#include "bake/baker.h"

#include <future>
#include <nlohmann/json.hpp>

#include "bake/doors/guessed_terms.h"
#include "bake/doors/term_split.h"
#include "bake/generator_choice.h"
#include "bake/parts/ledges.h"
#include "bake/schedule.h"
#include "base/assert.h"
#include "base/error.h"
#include "level/lights/openings.h"
#include "scene/scene_hash.h"

namespace lt {
namespace {

DoorTerms bakeDoorTerms(const GeneratorInput& whole, const std::vector<uint>& cellWords, GeneratorChoice& choice,
                        const Progress& progress) {
    const BakeSettings& settings = whole.settings;
    if (!settings.visAreas) return {};
    const DoorLight light{cellWords};
    const TermPlan terms = planTerms(whole.level, whole.plan, light);
    if (terms.empty()) return {};
    Generator& generator = choice.make({whole.level, whole.tracer, terms.plan, settings, nullptr, nullptr, &terms});
    const auto show = [&](std::string_view, float done) {
        return !progress || progress("splitting the light by doors", done);
    };
    runSchedule(generator, terms.plan, cellsWorthLines(terms.plan), lineBudgetFor(terms, settings, choice.speed()),
                settings.bounces, settings.seed, {show});
    return splitByDoors(light, terms, generator.cellWords(Filter::Measured));
}

// With a set number of bounces, light from kept cells would have had too many.
bool letsCellsBeKept(const BakeSettings& settings) {
    return settings.bounces == kAuto && settings.visAreas;
}

}  // namespace

BakeSettings settingsOf(const Bake& bake) {
    Json recorded = parseJson(bake.settings, "the bake's settings");
    if (recorded.is_object())
        for (const char* key : {kInferredKey, kLedgesKey}) recorded.erase(key);
    Settings settings;
    applySettings(settings, recorded, "the bake's settings");
    return settings.bake;
}

bool mayKeepCells(const Bake& earlier, const Bake& later) {
    const BakeSettings settings = settingsOf(later);
    return earlier.origin == later.origin && earlier.surfaceHash == later.surfaceHash &&
           settingsOf(earlier) == settings && letsCellsBeKept(settings);
}

BakeResult bakeLevel(const Level& level, const Tracer& tracer, const BakeSettings& settings, const BakeHooks& hooks,
                     const Bake* earlier) try {
    const Stopwatch clock;
    report(hooks.progress, "placing cells", 0);
    auto planning = std::async([&] {
        return hooks.plan ? hooks.plan() : std::make_shared<const CellPlan>(planCells(level, tracer, settings));
    });
    auto hashing = std::async([&] { return level.surfaceHash(); });
    GeneratorChoice choice{settings.generator, hooks};
    // It is slow to free, so after an edit that waits until the new light is on show.
    std::shared_ptr<const CellPlan> earlierPlan = std::move(choice.memory().plan);
    if (!earlier) earlierPlan.reset();
    choice.prepareFor(level, {.hasTerms = settings.visAreas && !level.areas->doors().empty()});
    choice.memory().plan = planning.get();
    const CellPlan& plan = *choice.memory().plan;
    const double placed = clock.seconds();

    // The host finds what it can take from the earlier bake while the generator is set up.
    const bool isLikeEarlier =
        earlier && earlier->origin == level.scene->origin && settingsOf(*earlier).visAreas == settings.visAreas;
    const std::shared_future<std::optional<EarlierLight>> earlierLight = std::async(
        [&] { return isLikeEarlier ? std::make_optional<EarlierLight>(*level.areas, plan, *earlier) : std::nullopt; });
    const std::shared_future<decltype(Bake::layers)> standIns = std::async([&, earlierLight] {
        const std::optional<EarlierLight>& light = earlierLight.get();
        return light && settings.colorLayers ? light->standInLayers() : decltype(Bake::layers){};
    });
    std::future<KeptCells> keptAmbient = std::async([&, earlierLight] {
        const std::optional<EarlierLight>& light = earlierLight.get();
        return light && letsCellsBeKept(settings) ? light->keptAmbient() : KeptCells{};
    });

    Generator& generator = choice.make({level, tracer, plan, settings});
    Settings used{.bake = settings};
    used.bake.generator = choice.kind();

    Json recorded = settingsToJson(used, "bake.");
    if (level.hasUnsavedVolumes) recorded[kInferredKey] = true;
    if (settings.visAreas && settings.splitAtWalls) recorded[kLedgesKey] = hashLedges(*plan.layout, tracer);
    const uint64_t surfaceHash = hashing.get();
    BakeResult result{.bake = {.origin = level.scene->origin,
                               .areas = level.areas,
                               .layout = plan.layout,
                               .sceneHash = surfaceHash + level.savedVolumeHash,
                               .surfaceHash = surfaceHash,
                               .volumeHash = hashVolumes(*level.scene),
                               .settings = recorded.dump()},
                      .generator = used.bake.generator};
    KeptCells kept;
    if (isLikeEarlier && mayKeepCells(*earlier, result.bake)) {
        kept = keptAmbient.get();
        generator.takeOver(kept);
    }
    const double prepared = clock.seconds();

    // A snapshot is only looked at, so it need not wait for a copy of layers that still fit its cells and its doors.
    const bool fitsEarlierLayers = isLikeEarlier && settings.colorLayers && earlier->layout == plan.layout &&
                                   earlier->areas->doors().empty() && level.areas->doors().empty();
    SnapshotPacer snapshots{hooks.passesBeforeSnapshot};
    // Without areas a cell's neighbours may be in the next room, and the filter would add to the leaks on show.
    const auto filtered = [&](bool isEarly) {
        return generator.cellWords(!settings.visAreas ? Filter::None : isEarly ? Filter::Early : Filter::Measured);
    };
    const auto afterPass = [&](std::span<const CellReport> reports) {
        if (!hooks.onSnapshot) return;
        snapshots.afterPass([&] {
            Bake snapshot = result.bake;
            snapshot.cellWords =
                filtered(std::ranges::all_of(reports, [](const CellReport& own) { return own.variance == 0; }));
            snapshot.layers = fitsEarlierLayers ? earlier->layers : standIns.get();
            if (earlier) snapshot.movingRooms = earlier->movingRooms;
            if (settings.visAreas && !level.areas->doors().empty())
                snapshot.doorTerms = std::make_shared<DoorTerms>(guessDoorTerms(snapshot, plan));
            hooks.onSnapshot(std::move(snapshot));
            earlierPlan.reset();
        });
    };
    const ScheduleTotals totals =
        runSchedule(generator, plan, cellsWorthLines(plan, kept), lineBudgetFor(plan, settings, choice.speed()),
                    settings.bounces, settings.seed, {hooks.progress, afterPass});
    result.bake.cellWords = filtered(false);
    result.bake.layers = standIns.get();
    LT_ASSERT(result.bake.cellWords.size() == cellWordCount(plan.layout->cellCount));
    result.keptCells = size_t(std::ranges::count(kept.isKept, 1));
    result.listBytes = generator.listBytes();
    const double refined = clock.seconds();
    if (DoorTerms terms = bakeDoorTerms({level, tracer, plan, settings}, result.bake.cellWords, choice, hooks.progress);
        !terms.empty())
        result.bake.doorTerms = std::make_shared<DoorTerms>(std::move(terms));
    if (earlier && settingsOf(*earlier) == used.bake) result.bake.movingRooms = earlier->movingRooms;
    bakeMovingRooms(result.bake, level, hooks.progress);
    result.bounces = totals.bounces;
    result.lines = totals.lines;
    result.seconds = clock.seconds();
    result.stageSeconds = {{"placing cells", placed},
                           {"preparing", prepared - placed},
                           {"bouncing", totals.convergenceSeconds},
                           {"refining", refined - prepared - totals.convergenceSeconds}};
    if (!level.areas->doors().empty()) result.stageSeconds.emplace_back("the doors' terms", result.seconds - refined);
    return result;
} catch (const std::bad_alloc&) {
    throwOutOfMemory(MemoryUse::Cells);
}

void bakeMovingRooms(Bake& bake, const Level& level, const Progress& progress) {
    std::vector<Bake::Room> rooms;
    for (const MovingRoom& room : level.movingRooms) {
        const Level own = withOpeningsAsDoors(*room.level);
        const uint64_t hash = own.surfaceHash() + own.savedVolumeHash;
        const auto known = std::ranges::find_if(bake.movingRooms, [&](const Bake::Room& stored) {
            const AreaMap& map = *stored.bake->areas;
            return stored.bake->sceneHash == hash && map.names() == own.areas->names() &&
                   map.portals().size() == own.areas->portals().size() && map.doors() == own.areas->doors();
        });
        if (known != bake.movingRooms.end()) {
            rooms.push_back({room.name, known->bake});
            continue;
        }
        BakeSettings settings = settingsOf(bake);
        settings.generator = GeneratorKind::Trace;
        settings.belowHorizon = 1;
        settings.visAreas = true;
        rooms.push_back({room.name, std::make_shared<Bake>(bakeLevel(own, Tracer{own}, settings, {progress}).bake)});
    }
    bake.movingRooms = std::move(rooms);
}

}  // namespace lt
