// Bakes the colour layers, each in a run of its own over the ambient's cells:
//   1. The direct light of emissive surfaces goes into the cells, with lines that are aimed at them.
//   2. The direct light of the lamps, or of the sun, is found on the surfaces.
//   3. A generator bounces both, as it bounces the sky's light.
//   4. The layer is 1 and 3, with their noise filtered. The light of 2 is left out, as it is drawn with shadows.
//   5. Round lit ledges, the lamps' cells are fitted to the surfaces.
// A sky image's light goes into the sun's layer in step 3, where the lines that leave the scene see it.
#include "bake/color/color_baker.h"

#include <xxhash.h>

#include <set>

#include "bake/cells/denoise.h"
#include "bake/color/emitter_generator.h"
#include "bake/color/layer_slots.h"
#include "bake/color/lit_surfaces.h"
#include "bake/color/surface_fit.h"
#include "bake/doors/guessed_terms.h"
#include "bake/doors/term_baker.h"
#include "bake/generator_choice.h"
#include "bake/schedule.h"
#include "geometry/union_find.h"
#include "level/lights/daylight.h"
#include "level/lights/direct_light.h"

namespace lt {
namespace {

/// A layer gets this part of the ambient's lines, and the emitters this part again, as their lines cost more. The
/// filter makes up for it, so that all the layers together take no longer than the ambient. A layer with a sky image
/// stands in for the ambient, and gets all its lines.
constexpr uint kLayerPart = 4;
constexpr uint kEmitterPart = 3;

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

CellColors sumOf(CellColors a, const CellColors& b) {
    parallelFor(b.size(), [&](size_t i) {
        if (b[i] != 0) a[i] = encodeColor(lsaoDecodeColor(a[i]) + lsaoDecodeColor(b[i]));
    });
    return a;
}

class LayerBaker {
public:
    LayerBaker(const GeneratorInput& input, const Bake& bake, LayerSources sources, const BakeHooks& hooks)
        : input_{input},
          bake_{bake},
          sources_{std::move(sources)},
          hooks_{hooks},
          areas_{areasInReach(input.level, sources_, input.settings.visAreas)},
          cells_{cellsWorthLines(input.plan)} {
        std::erase_if(cells_, [&](uint cell) { return !areas_[input.plan.sites[cell].area]; });
    }

    /// `show` is given the layer's words so far, if it is set.
    ColorLayer bake(const std::function<void(std::vector<uint>)>& show) {
        const std::vector<AreaId> sourceAreas = sources_.areas();
        const EmitterTree emitters{std::move(sources_.emitters)};
        const CellColors emitted = lightFrom(emitters);
        const SurfaceLight direct = lightSurfaces(input_, sources_.lamps, areas_, partOf(hooks_.progress, 0.25f, 0.3f));
        const BakeSettings& settings = input_.settings;
        // With a set number of bounces, the fit would add one.
        const bool fits =
            sources_.lightsLedges && settings.visAreas && settings.splitAtWalls && settings.bounces == kAuto;
        const LedgeZone ledges{input_, fits ? sourceAreas : std::span<const AreaId>{}};
        CellColors bounced(direct.colors.size());
        if (settings.bounces != 0)
            bounced = bounce(sumOf(direct.colors, emittedOnSurfaces(emitted, input_, ledges, emitters)), emitted, show);
        else if (input_.sky)
            bounced = bounce(CellColors(direct.colors.size()), emitted, show);
        CellColors colors = sumOf(bounced, emitted);
        fitToSurfaces(colors, input_, ledges, {sources_.lamps, emitters, bounced},
                      partOf(hooks_.progress, 0.9f * bounced_, bounced_));
        ColorLayer layer{pack(std::move(colors))};
        if (layer.isDark() || bake_.areas->doors().empty()) return layer;
        layer.doorTerms = bakeDoorTerms(input_, {unpackLayer(*bake_.layout, layer), sourceAreas, &direct, &emitters},
                                        partOf(hooks_.progress, bounced_, 1));
        return layer;
    }

private:
    CellColors bounce(const CellColors& sources, const CellColors& emitted,
                      const std::function<void(std::vector<uint>)>& show) {
        GeneratorInput bouncing = input_;
        bouncing.sources = &sources;
        GeneratorChoice choice{bouncing.settings.generator, hooks_};
        Generator& generator = choice.make(bouncing);
        SnapshotPacer snapshots{std::max(hooks_.passesBeforeSnapshot, 3)};
        const int bounces = input_.settings.bounces;
        reports_ = LastReports{input_.plan.sites.size()};
        run(generator, cells_, budget(choice.speed()), bounces == kAuto || input_.sky ? bounces : bounces - 1,
            partOf(hooks_.progress, 0.3f, 0.9f * bounced_), [&] {
                if (show) snapshots.afterPass([&] { show(pack(sumOf(filtered(generator), emitted))); });
            });
        return filtered(generator);
    }

    LineBudget budget(LineSpeed speed) const {
        LineBudget lines = lineBudgetFor(input_.plan, input_.settings, speed).dividedBy(input_.sky ? 1 : kLayerPart);
        const CellSampler ambient = bake_.sampler();
        lines.floors.resize(bake_.layout->bricks.size(), kFaintLight);
        parallelFor(lines.floors.size(), [&](size_t b) {
            const LsaoBrick& brick = bake_.layout->bricks[b];
            for (uint i = 0; i < cellCountOf(brick); ++i)
                for (const float face : ambient.faces(brick.firstCell + i))
                    lines.floors[b] += sources_.skyBeside * face / float(6 * cellCountOf(brick));
        });
        return lines;
    }

    void run(Generator& generator, const std::vector<uint>& some, const LineBudget& lines, int bounces,
             const Progress& progress, const std::function<void()>& afterPass) {
        const auto keepReports = [&](std::span<const uint> cells, std::span<const CellReport> reports) {
            reports_.add(cells, reports);
            afterPass();
        };
        runSchedule(generator, input_.plan, some, lines, bounces, input_.settings.seed, {progress, keepReports});
    }

    CellColors filtered(Generator& generator) const {
        return denoiseColors(input_.plan, generator.cellWords(), reports_);
    }

    std::vector<uint> cellsBeside(const std::vector<Emitter>& emitters) const {
        std::vector<Box> boxes;
        boxes.reserve(emitters.size());
        for (const Emitter& emitter : emitters) boxes.push_back(emitter.triangle.bounds());
        const BoxTree tree{boxes};
        return parallelCollect<uint>(cells_.size(), 4096, [&](size_t i, std::vector<uint>& cells) {
            const CellSite& site = input_.plan.sites[cells_[i]];
            if (tree.any(Box{site.centre, site.centre}.grown(1.5f * site.size))) cells.push_back(cells_[i]);
        });
    }

    /// Empty if there are none.
    CellColors lightFrom(const EmitterTree& tree) {
        if (tree.empty()) return {};
        const std::unique_ptr<Generator> generator = makeEmitterGenerator(input_, tree);
        const LineBudget usual = budget(LineSpeed::Aimed).dividedBy(kEmitterPart);
        reports_ = LastReports{input_.plan.sites.size()};
        run(*generator, cells_, usual, 0, partOf(hooks_.progress, 0, 0.2f), [] {});
        // Beside an emitter, a small corner of a cell may have nearly all its light. A cell whose points all miss that
        // seems quiet, so these get many points whatever their noise.
        constexpr size_t kNearBudget = 2'000'000;
        constexpr size_t kMaxNearLines = 2048;
        const std::vector<uint> near = cellsBeside(tree.emitters());
        if (const auto lines = uint(std::min(kNearBudget / (near.size() + 1), kMaxNearLines)); lines > 4 * usual.least)
            run(*generator, near, {usual.bouncing, usual.refining, lines, lines, usual.total, 0}, 0,
                partOf(hooks_.progress, 0.2f, 0.25f), [] {});
        return filtered(*generator);
    }

    std::vector<uint> pack(CellColors colors) const {
        const CellLayout& layout = *bake_.layout;
        parallelFor(layout.bricks.size(), [&](size_t b) {
            const auto own = std::span{colors}.subspan(size_t{6} * layout.bricks[b].firstCell,
                                                       size_t{6} * cellCountOf(layout.bricks[b]));
            if (std::ranges::all_of(own, [](uint color) { return maxOf(lsaoDecodeColor(color)) < kFaintLight / 10; }))
                std::ranges::fill(own, 0);
        });
        return packLayer(layout, colors);
    }

    const GeneratorInput& input_;
    const Bake& bake_;
    LayerSources sources_;
    const BakeHooks& hooks_;
    float bounced_ = bake_.areas->doors().empty() ? 1 : 0.7f;  ///< of the progress bar
    std::vector<bool> areas_;
    std::vector<uint> cells_;
    LastReports reports_{0};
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

void bakeLampsOfMovingRooms(Bake& bake, const Level& level, const Settings& settings, const Progress& progress,
                            ColorTotals& totals) {
    const Stopwatch clock;
    const std::vector<Bake::Room> before = bake.movingRooms;
    bakeMovingRooms(bake, level, progress);
    Settings traced = settings;
    traced.bake.generator = GeneratorKind::Trace;
    for (size_t i = 0; i < bake.movingRooms.size(); ++i) {
        const Level& own = *level.movingRooms[i].level;
        Bake colored = *bake.movingRooms[i].bake;
        bakeColorLayers(colored, own, Tracer{own}, traced, {progress}, LayerChoice::Lamps);
        if (colored.layers != bake.movingRooms[i].bake->layers)
            bake.movingRooms[i].bake = std::make_shared<Bake>(std::move(colored));
    }
    if (bake.movingRooms != before) totals.layerSeconds.emplace_back("the moving rooms' light", clock.seconds());
}

}  // namespace

ColorTotals bakeColorLayers(Bake& bake, const Level& level, const Tracer& tracer, const Settings& settings,
                            const BakeHooks& hooks, LayerChoice choice, double time) {
    BakeSettings used = settingsOf(bake);
    used.generator = settings.bake.generator;
    std::optional<CellPlan> plan;
    ColorTotals totals;
    bakeLampsOfMovingRooms(bake, level, settings, hooks.progress, totals);
    const Pose pose = poseAt(*level.scene, time);
    dropLostGroups(bake, *level.scene);
    const bool hasColor = used.colorLayers && settings.bake.colorLayers;
    const LayerSources lamps = hasColor ? sourcesOf(kLsaoLampLayer, level, pose, settings.render) : LayerSources{};
    for (const LayerSlot& slot : layerSlotsOf(*level.scene)) {
        const uint index = slot.layer;
        const bool isSun = index == kLsaoSunLayer;
        if (isSun && choice == LayerChoice::Lamps) break;
        const Stopwatch clock;
        LayerSources sources =
            hasColor && isSun ? sourcesOf(index, level, pose, settings.render) : lamps.ofGroup(slot.group);
        if (sources.empty()) slot.clear(bake);
        const uint64_t hash = hashOf(sources, *level.geometry);
        if (sources.empty() || slot.sourceHashIn(bake) == hash) continue;

        const char* name = sources.skyImageOf ? "the sky's light" : isSun ? "the sun's bounce" : "the lamps' light";
        BakeHooks own = hooks;
        own.warn = nullptr;  // the ambient's bake has said which generator it is
        if (hooks.progress)
            own.progress = [&](std::string_view, float done) {
                return hooks.progress(std::string{"baking "} + name, done);
            };
        const vec3 toSun = isSun && !sources.skyImageOf ? -sources.lamps[0].shape.direction : vec3{0};
        report(own.progress, name, 0);
        if (!plan) plan = planOf(bake.layout, level, tracer, used);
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
        ColorLayer layer = LayerBaker{input, bake, std::move(sources), own}.bake(show);
        std::tie(layer.sourceHash, layer.toSun) = std::tie(hash, toSun);
        slot.put(bake, std::move(layer));
        if (totals.layerSeconds.empty() || std::string_view{totals.layerSeconds.back().first} != name)
            totals.layerSeconds.emplace_back(name, 0);
        totals.layerSeconds.back().second += clock.seconds();
    }
    return totals;
}

}  // namespace lt
