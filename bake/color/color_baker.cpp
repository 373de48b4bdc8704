// Bakes the colour layers, each in a run of its own over the ambient's cells:
//   1. The direct light of emissive surfaces goes into the cells, with lines that are aimed at them.
//   2. The direct light of the lamps, or of the sun, is found on the surfaces.
//   3. A generator bounces both, as it bounces the sky's light.
//   4. The layer is 1 and 3, with their noise filtered. The light of 2 is left out, as it is drawn with shadows.
//   5. Round lit ledges, the lamps' cells are fitted to the surfaces.
// A sky image's light goes into the sun's layer in step 3, where the lines that leave the scene see it.
// In a level with doors, steps 1 to 4 then run again over the layer's term cells.
#include "bake/color/color_baker.h"

#include <xxhash.h>

#include <set>

#include "bake/color/layer_packing.h"
#include "bake/color/layer_run.h"
#include "bake/color/layer_slots.h"
#include "bake/color/surface_fit.h"
#include "bake/doors/guessed_terms.h"
#include "bake/doors/term_split.h"
#include "geometry/union_find.h"
#include "level/lights/daylight.h"
#include "level/lights/direct_light.h"
#include "level/lights/openings.h"

namespace lt {
namespace {

/// Less light than this is not refined, and a brick with a tenth of it is stored as dark. A room's exposure stops well
/// short of showing it.
constexpr float kFaintLight = 1e-5f;

struct LayerSources {
    std::vector<PlacedLamp> lamps;
    std::vector<Emitter> emitters;
    /// Times a cell's ambient, the light that is always there with this layer's.
    float skyBeside = 0;
    std::optional<Daylight> skyImageOf;  ///< if the layer is to hold a sky image's light
    bool lightsLedges = false;           ///< the sun and the sky make no hot spots there

    bool empty() const { return lamps.empty() && emitters.empty() && !skyImageOf; }
    LayerSources ofGroup(int group) const {
        LayerSources some = *this;
        std::erase_if(some.lamps, [&](const PlacedLamp& lamp) { return lamp.group != group; });
        std::erase_if(some.emitters, [&](const Emitter& emitter) { return emitter.group != group; });
        return some;
    }
    std::vector<AreaId> areas() const {
        std::set<AreaId> all;
        if (skyImageOf) all.insert(AreaId::Exterior);
        for (const PlacedLamp& lamp : lamps) all.insert(lamp.area);
        for (const Emitter& emitter : emitters) all.insert(emitter.area);
        return {all.begin(), all.end()};
    }
};

/// A sum, so that an export that only reorders the nodes has the same.
uint64_t hashOf(const LayerSources& sources, const Geometry& geometry) {
    uint64_t sum = 1;
    const auto add = [&](const auto& shape, vec3 color) {
        sum += XXH64(&shape, sizeof shape, XXH64(&color, sizeof color, 0));
    };
    if (sources.skyImageOf)
        sum += sources.skyImageOf->sunLayerHash();
    else
        for (const PlacedLamp& lamp : sources.lamps) add(lamp.shape, lamp.castsShadow ? lamp.color : -lamp.color);
    for (const Emitter& emitter : sources.emitters) add(emitter.triangle, emitter.radiance);
    for (const Surface& surface : geometry.hasShadowlessSurfaces ? geometry.surfaces : std::span<const Surface>{})
        if (!geometry.scene->instances[surface.instance].castsShadow) add(surface.triangle, vec3{0});
    return sum;
}

/// Those of the sources, and those that a sun shines into through a roof that casts no shadow.
std::vector<AreaId> areasLitAtFirst(const Level& level, const LayerSources& sources) {
    std::vector<AreaId> areas = sources.areas();
    const Geometry& geometry = *level.geometry;
    if (!geometry.hasShadowlessSurfaces || std::ranges::none_of(sources.lamps, &PlacedLamp::isDirectional))
        return areas;
    std::set<AreaId> all{areas.begin(), areas.end()};
    for (const Surface& surface : geometry.surfaces)
        for (int side = 0; side < 2 && !geometry.scene->instances[surface.instance].castsShadow; ++side)
            level.forEachPatch(surface, side, [&](const Triangle&, Place place) { all.insert(place.area); });
    return {all.begin(), all.end()};
}

/// By area, whether open portals lead there from a source.
std::vector<bool> areasInReach(const Level& level, const LayerSources& sources, bool visAreas) {
    const AreaMap& map = *level.areas;
    UnionFind joined{map.names().size()};
    for (const Portal& portal : map.portals())
        if (portal.passesLight()) joined.join(uint(portal.back), uint(portal.front));
    const bool passesWalls =
        level.geometry->hasShadowlessSurfaces && std::ranges::any_of(sources.lamps, &PlacedLamp::isDirectional);
    std::vector<bool> reached(map.names().size(), !visAreas || passesWalls);
    for (const AreaId area : sources.areas()) reached[joined.rootOf(uint(area))] = true;
    for (uint area = 0; area < reached.size(); ++area) reached[area] = reached[joined.rootOf(area)];
    return reached;
}

/// By brick, the other light that hides a layer's noise.
std::vector<float> noiseFloorsOf(const Bake& bake, float skyBeside) {
    const CellSampler ambient = bake.sampler();
    std::vector<float> floors(bake.layout->bricks.size(), kFaintLight);
    parallelFor(floors.size(), [&](size_t b) {
        const LsaoBrick& brick = bake.layout->bricks[b];
        for (uint i = 0; i < cellCountOf(brick); ++i)
            for (const float face : ambient.faces(brick.firstCell + i))
                floors[b] += skyBeside * face / float(6 * cellCountOf(brick));
    });
    return floors;
}

/// A kept cell has all its light already, the emitters' too. `colors` may be empty.
CellColors withoutKept(CellColors colors, const KeptCells& kept) {
    parallelFor(std::min(colors.size() / 6, kept.isKept.size()), [&](size_t cell) {
        if (kept.has(cell)) std::fill_n(&colors[6 * cell], 6, 0);
    });
    return colors;
}

class LayerBaker {
public:
    LayerBaker(const GeneratorInput& input, const Bake& bake, const LayerSources& sources, GeneratorChoice& choice,
               const BakeHooks& hooks)
        : input_{input},
          bake_{bake},
          sources_{sources},
          choice_{choice},
          hooks_{hooks},
          emitters_{sources.emitters},
          areas_{areasInReach(input.level, sources_, input.settings.visAreas)} {}

    /// `show` is given the layer's words so far, if it is set.
    ColorLayer bake(const KeptCells& kept, const std::function<void(std::vector<uint>)>& show) {
        const BakeSettings& settings = input_.settings;
        const bool hasTerms = settings.visAreas && !bake_.areas->doors().empty();
        const float finished = hasTerms ? 0.7f : 1;  // of the progress bar
        const Progress progress = partOf(hooks_.progress, 0, 0.9f * finished);
        LayerRun run{input_, choice_, areas_, noiseFloorsOf(bake_, sources_.skyBeside), progress, kept};
        const CellColors emitted = withoutKept(run.emitted(emitters_), kept);
        CellColors direct = run.direct(sources_.lamps);
        const CellColors firstLight = hasTerms ? direct : CellColors{};

        // With a set number of bounces, the fit would add one.
        const bool fits =
            sources_.lightsLedges && settings.visAreas && settings.splitAtWalls && settings.bounces == kAuto;
        const LedgeZone ledges{input_, fits ? sources_.areas() : std::vector<AreaId>{}};
        SnapshotPacer snapshots{std::max(hooks_.passesBeforeSnapshot, 3)};
        CellColors colors = run.bounced(
            sumOf(std::move(direct), withoutKept(emittedOnSurfaces(emitted, input_, ledges, emitters_), kept)),
            [&](Generator& generator) {
                if (show)
                    snapshots.afterPass([&] { show(pack(sumOf(generator.cellWords(Filter::Measured), emitted))); });
            });
        const CellColors bounced = ledges.patches().empty() ? CellColors{} : colors;
        colors = sumOf(std::move(colors), emitted);
        fitToSurfaces(colors, input_, ledges, {sources_.lamps, emitters_, bounced},
                      partOf(hooks_.progress, 0.9f * finished, finished));
        ColorLayer layer{pack(sumOf(withoutKept(std::move(colors), kept), kept.cellWords))};
        if (hasTerms && !layer.isDark())
            layer.doorTerms =
                bakeTerms(unpackLayer(*bake_.layout, layer), firstLight, partOf(hooks_.progress, finished, 1));
        return layer;
    }

private:
    DoorTerms bakeTerms(const CellColors& finished, const CellColors& direct, const Progress& progress) {
        const DoorLight light{finished, true, areasLitAtFirst(input_.level, sources_)};
        TermPlan terms = planTerms(input_.level, input_.plan, light);
        if (terms.empty()) return {};
        terms.unsplit = sumOf(std::move(terms.unsplit), direct);
        const GeneratorInput input{input_.level, input_.tracer, terms.plan, input_.settings,
                                   nullptr,      input_.sky,    &terms};
        const KeptCells none;
        LayerRun run{input, choice_, areas_, {}, progress, none};
        const CellColors emitted = run.emitted(emitters_);
        return splitByDoors(light, terms, sumOf(run.bounced(sumOf(run.direct(sources_.lamps), emitted)), emitted));
    }

    std::vector<uint> pack(const CellColors& colors) const {
        const CellLayout& layout = *bake_.layout;
        const auto colorsOf = [&](size_t b) { return unpackedColorsOf(layout.bricks[b], colors); };
        const auto shows = [](uint color) { return maxOf(lsaoDecodeColor(color)) >= kFaintLight / 10; };
        return packLayer(
            layout, [&](size_t b) { return std::ranges::any_of(colorsOf(b), shows); },
            [&](size_t b, std::span<uint> own) { std::ranges::copy(colorsOf(b), own.begin()); });
    }

    const GeneratorInput& input_;
    const Bake& bake_;
    const LayerSources& sources_;
    GeneratorChoice& choice_;
    const BakeHooks& hooks_;
    EmitterTree emitters_;
    std::vector<bool> areas_;
};

LayerSources sourcesOf(uint layer, const Level& level, const Pose& pose, const RenderSettings& settings) {
    // The sky is about a third as bright as the sun. Lamps must look right at night too, when little of it is left.
    constexpr float kSkyBesideSun = 0.35f;
    constexpr float kSkyBesideLamps = 0.005f;
    if (layer == kLsaoLampLayer)
        return {bakedLamps(level, pose, settings.lampIntensity), findEmitters(level, pose), kSkyBesideLamps, {}, true};
    const Daylight day = daylightOf(settings, sunIn(*level.scene, pose));
    LayerSources sources{.skyBeside = day.skyImage ? 0 : kSkyBesideSun};
    if (day.hasSun()) sources.lamps = {day.layerSun()};
    if (day.skyImage) sources.skyImageOf = day;
    return sources;
}

void bakeLayersOfMovingRooms(Bake& bake, const Level& level, const Pose& pose, const Settings& settings,
                             LayerChoice choice, const Progress& progress, ColorTotals& totals) {
    const Stopwatch clock;
    const std::vector<Bake::Room> before = bake.movingRooms;
    bakeMovingRooms(bake, level, progress);
    Settings traced = settings;
    traced.bake.generator = GeneratorKind::Trace;
    const std::vector<Ride> rides = ridesIn(level, pose);
    for (size_t i = 0; i < bake.movingRooms.size(); ++i) {
        const Level own = withOpeningsAsDoors(*level.movingRooms[i].level);
        traced.render =
            daylightAtRest(settings.render, daylightOf(settings.render, sunIn(*level.scene, pose)), rides[i]);
        Bake colored = *bake.movingRooms[i].bake;
        bakeColorLayers(colored, own, Tracer{own}, traced, {progress}, {choice});
        if (colored.layers != bake.movingRooms[i].bake->layers)
            bake.movingRooms[i].bake = std::make_shared<Bake>(std::move(colored));
    }
    if (bake.movingRooms != before) totals.layerSeconds.emplace_back("the moving rooms' light", clock.seconds());
}

}  // namespace

ColorTotals bakeColorLayers(Bake& bake, const Level& level, const Tracer& tracer, const Settings& settings,
                            const BakeHooks& hooks, const LayerOptions& options) {
    const auto [choice, time, emitters, earlier] = options;
    BakeSettings used = settingsOf(bake);
    used.generator = settings.bake.generator;
    BakeHooks own = hooks;
    own.warn = nullptr;  // the ambient's bake has said which generator it is
    std::optional<GeneratorChoice> generators;
    std::optional<EarlierLight> earlierLight;
    ColorTotals totals;
    const Pose pose = poseAt(*level.scene, time);
    bakeLayersOfMovingRooms(bake, level, pose, settings, choice, hooks.progress, totals);
    dropLostGroups(bake, *level.scene);
    const bool hasColor = used.colorLayers && settings.bake.colorLayers;
    LayerSources lamps = hasColor ? sourcesOf(kLsaoLampLayer, level, pose, settings.render) : LayerSources{};
    if (hasColor && emitters) lamps.emitters = *emitters;
    for (const LayerSlot& slot : layerSlotsOf(*level.scene)) {
        const uint index = slot.layer;
        const bool isSun = index == kLsaoSunLayer;
        if (isSun && choice == LayerChoice::Lamps) break;
        const Stopwatch clock;
        const LayerSources sources =
            hasColor && isSun ? sourcesOf(index, level, pose, settings.render) : lamps.ofGroup(slot.group);
        if (sources.empty()) slot.clear(bake);
        const uint64_t hash = hashOf(sources, *level.geometry);
        if (sources.empty() || slot.findIn(bake, hash)) continue;

        const char* name = sources.skyImageOf ? "the sky's light" : isSun ? "the sun's bounce" : "the lamps' light";
        if (hooks.progress)
            own.progress = [&hooks, name](std::string_view, float done) {
                return hooks.progress(std::string{"baking "} + name, done);
            };
        const vec3 toSun = isSun && !sources.skyImageOf ? -sources.lamps[0].shape.direction : vec3{0};
        report(own.progress, name, 0);
        if (!generators) {
            generators.emplace(used.generator, own);
            generators->prepareFor(level, {true, used.visAreas && !bake.areas->doors().empty(), !lamps.lamps.empty(),
                                           !lamps.emitters.empty()});
        }
        std::shared_ptr<const CellPlan>& plan = generators->memory().plan;
        if (!plan || plan->layout != bake.layout)
            plan = std::make_shared<CellPlan>(planOf(bake.layout, level, tracer, used));
        std::function<void(std::vector<uint>)> show;
        if (hooks.onSnapshot)
            show = [&, areas = sources.areas()](std::vector<uint> words) {
                ColorLayer layer{std::move(words), 0, toSun};
                if (used.visAreas && !bake.areas->doors().empty())
                    layer.doorTerms = guessDoorTerms(bake, *plan, layer, areas);
                Bake snapshot = bake;
                slot.put(snapshot, std::move(layer));
                hooks.onSnapshot(std::move(snapshot));
            };
        // All cells share a pass's few directions, so a finer sky would only add noise.
        constexpr int kSkyWidth = 64;
        std::optional<SkyRadiance> sky;
        if (const std::optional<Daylight>& day = sources.skyImageOf)
            sky.emplace(*day->skyImage, day->skyRotation, used.belowHorizon, kSkyWidth);
        const GeneratorInput input{level, tracer, *plan, used, nullptr, sky ? &*sky : nullptr};
        KeptCells kept;
        if (const ColorLayer* old = earlier && mayKeepCells(*earlier, bake) ? slot.findIn(*earlier, hash) : nullptr) {
            if (!earlierLight) earlierLight.emplace(*level.areas, *plan, *earlier);
            kept = earlierLight->keptColors(*old, sources.skyBeside);
        }
        ColorLayer layer = LayerBaker{input, bake, sources, *generators, own}.bake(kept, show);
        std::tie(layer.sourceHash, layer.toSun) = std::tie(hash, toSun);
        slot.put(bake, std::move(layer));
        if (totals.layerSeconds.empty() || std::string_view{totals.layerSeconds.back().first} != name)
            totals.layerSeconds.emplace_back(name, 0);
        totals.layerSeconds.back().second += clock.seconds();
    }
    return totals;
}

}  // namespace lt
