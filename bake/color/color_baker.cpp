// Bakes the colour layers, each in a run of its own over the ambient's cells:
//   1. The direct light of emissive surfaces goes into the cells, with lines that are aimed at them.
//   2. The direct light of the lamps, or of the sun, is found on the surfaces.
//   3. A generator bounces both, as it bounces the sky's light.
//   4. The layer is 1 and 3, with their noise filtered. The light of 2 is left out, as it is drawn with shadows.
#include "bake/color/color_baker.h"

#include <xxhash.h>

#include "bake/cells/denoise.h"
#include "bake/color/emitter_generator.h"
#include "bake/color/lit_surfaces.h"
#include "bake/doors/term_baker.h"
#include "bake/generator_choice.h"
#include "bake/schedule.h"
#include "geometry/union_find.h"
#include "level/lights/daylight.h"
#include "level/lights/direct_light.h"

namespace lt {
namespace {

/// A layer gets this part of the ambient's lines, and the emitters this part again, as their lines cost more. The
/// filter makes up for it, so that all the layers together take no longer than the ambient.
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

    bool empty() const { return lamps.empty() && emitters.empty(); }
};

/// A sum, so that an export that only reorders the nodes has the same.
uint64_t hashOf(const LayerSources& sources) {
    uint64_t sum = 1;
    const auto add = [&](const auto& shape, vec3 color) {
        sum += XXH64(&shape, sizeof shape, XXH64(&color, sizeof color, 0));
    };
    for (const PlacedLamp& lamp : sources.lamps) add(lamp.shape, lamp.color);
    for (const Emitter& emitter : sources.emitters) add(emitter.triangle, emitter.radiance);
    return sum;
}

/// By area, whether open portals lead there from a source.
std::vector<bool> areasInReach(const AreaMap& map, const LayerSources& sources, bool visAreas) {
    UnionFind joined{map.names().size()};
    for (const Portal& portal : map.portals())
        if (portal.passesLight()) joined.join(uint(portal.back), uint(portal.front));
    std::vector<bool> reached(map.names().size(), !visAreas);
    for (const PlacedLamp& lamp : sources.lamps) reached[joined.rootOf(uint(lamp.area))] = true;
    for (const Emitter& emitter : sources.emitters) reached[joined.rootOf(uint(emitter.area))] = true;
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
          areas_{areasInReach(*bake.areas, sources_, input.settings.visAreas)},
          cells_{cellsWorthLines(input.plan)} {
        std::erase_if(cells_, [&](uint cell) { return !areas_[input.plan.sites[cell].area]; });
    }

    /// `show` is given the layer's words so far, if it is set.
    ColorLayer bake(const std::function<void(std::vector<uint>)>& show) {
        std::vector<AreaId> sourceAreas;
        sourceAreas.reserve(sources_.lamps.size() + sources_.emitters.size());
        for (const PlacedLamp& lamp : sources_.lamps) sourceAreas.push_back(lamp.area);
        for (const Emitter& emitter : sources_.emitters) sourceAreas.push_back(emitter.area);
        const EmitterTree emitters{std::move(sources_.emitters)};
        const CellColors emitted = lightFrom(emitters);
        const SurfaceLight direct = lightSurfaces(input_, sources_.lamps, areas_, partOf(hooks_.progress, 0.25f, 0.3f));
        ColorLayer layer{input_.settings.bounces == 0 ? pack(sumOf(CellColors(direct.colors.size()), emitted))
                                                      : bounce(sumOf(direct.colors, emitted), emitted, show)};
        if (layer.isDark() || bake_.areas->doors().empty()) return layer;
        layer.doorTerms = bakeDoorTerms(input_, {unpackLayer(*bake_.layout, layer), sourceAreas, &direct, &emitters},
                                        partOf(hooks_.progress, bounced_, 1));
        return layer;
    }

private:
    std::vector<uint> bounce(const CellColors& sources, const CellColors& emitted,
                             const std::function<void(std::vector<uint>)>& show) {
        GeneratorInput bouncing = input_;
        bouncing.sources = &sources;
        GeneratorChoice choice{bouncing.settings.generator, hooks_};
        Generator& generator = choice.make(bouncing);
        SnapshotPacer snapshots{std::max(hooks_.passesBeforeSnapshot, 3)};
        const auto finish = [&] { return pack(sumOf(filtered(generator), emitted)); };
        const int bounces = input_.settings.bounces;
        run(generator, budget(choice.speed()), bounces == kAuto ? kAuto : bounces - 1,
            partOf(hooks_.progress, 0.3f, bounced_), [&] {
                if (show) snapshots.afterPass([&] { show(finish()); });
            });
        return finish();
    }

    LineBudget budget(LineSpeed speed) const {
        LineBudget lines = lineBudgetFor(input_.plan, input_.settings, speed).dividedBy(kLayerPart);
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

    void run(Generator& generator, const LineBudget& lines, int bounces, const Progress& progress,
             const std::function<void()>& afterPass) {
        reports_ = LastReports{input_.plan.sites.size()};
        const auto keepReports = [&](std::span<const uint> cells, std::span<const CellReport> reports) {
            reports_.add(cells, reports);
            afterPass();
        };
        runSchedule(generator, input_.plan, cells_, lines, bounces, input_.settings.seed, {progress, keepReports});
    }

    CellColors filtered(Generator& generator) const {
        return denoiseColors(input_.plan, generator.cellWords(), reports_);
    }

    /// Empty if there are none.
    CellColors lightFrom(const EmitterTree& tree) {
        if (tree.empty()) return {};
        const std::unique_ptr<Generator> generator = makeEmitterGenerator(input_, tree);
        run(*generator, budget(LineSpeed::Aimed).dividedBy(kEmitterPart), 0, partOf(hooks_.progress, 0, 0.25f), [] {});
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

LayerSources sourcesOf(uint layer, const Level& level, const RenderSettings& settings) {
    // The sky is about a third as bright as the sun. Lamps must look right at night too, when little of it is left.
    constexpr float kSkyBesideSun = 0.35f;
    constexpr float kSkyBesideLamps = 0.005f;
    if (layer == kLsaoLampLayer)
        return {fixedLamps(level, settings.lampIntensity), findEmitters(level), kSkyBesideLamps};
    const Daylight day = daylightOf(settings);
    return day.hasSun() ? LayerSources{{day.unitSun()}, {}, kSkyBesideSun} : LayerSources{};
}

}  // namespace

ColorTotals bakeColorLayers(Bake& bake, const Level& level, const Tracer& tracer, const Settings& settings,
                            const BakeHooks& hooks, LayerChoice choice) {
    BakeSettings used = settingsOf(bake);
    used.generator = settings.bake.generator;
    std::optional<CellPlan> plan;
    ColorTotals totals;
    for (const uint index : {kLsaoLampLayer, kLsaoSunLayer}) {
        const bool isSun = index == kLsaoSunLayer;
        if (isSun && choice == LayerChoice::Lamps) break;
        const Stopwatch clock;
        LayerSources sources =
            used.colorLayers && settings.bake.colorLayers ? sourcesOf(index, level, settings.render) : LayerSources{};
        if (sources.empty()) bake.layers[index] = nullptr;
        const uint64_t hash = hashOf(sources);
        if (sources.empty() || bake.layer(index).sourceHash == hash) continue;

        const char* name = isSun ? "the sun's bounce" : "the lamps' light";
        BakeHooks own = hooks;
        own.warn = nullptr;  // the ambient's bake has said which generator it is
        if (hooks.progress)
            own.progress = [&](std::string_view, float done) {
                return hooks.progress(std::string{"baking "} + name, done);
            };
        const vec3 toSun = isSun ? daylightOf(settings.render).toSun : vec3{0};
        std::function<void(std::vector<uint>)> show;
        // A snapshot has no terms, so it would shine through doors that are shut.
        if (hooks.onSnapshot && bake.areas->doors().empty())
            show = [&](std::vector<uint> words) {
                Bake snapshot = bake;
                snapshot.layers[index] = std::make_shared<ColorLayer>(ColorLayer{std::move(words), 0, toSun});
                hooks.onSnapshot(std::move(snapshot));
            };
        report(own.progress, name, 0);
        if (!plan) {
            plan = planOf(bake.layout, level, tracer, used);
        }
        const GeneratorInput input{level, tracer, *plan, used};
        ColorLayer layer = LayerBaker{input, bake, std::move(sources), own}.bake(show);
        std::tie(layer.sourceHash, layer.toSun) = std::tie(hash, toSun);
        bake.layers[index] = std::make_shared<ColorLayer>(std::move(layer));
        totals.layerSeconds.emplace_back(name, clock.seconds());
    }
    return totals;
}

}  // namespace lt
