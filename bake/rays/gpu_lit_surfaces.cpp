#include <numeric>

#include "bake/color/lit_surfaces.h"
#include "bake/gpu/fill.h"
#include "bake/rays/gpu_first_light.h"
#include "bake/rays/gpu_rays.h"
#include "base/gl/pass_timer.h"

namespace lt {
namespace {

/// As light_surfaces.comp has it.
struct GpuLamp {
    LampShape shape;
    alignas(16) vec3 color;
    uint area;
    uint fitting;
    uint castsShadow;
    uint portal;
};
static_assert(sizeof(GpuLamp) == 80);

/// The directional ones first.
std::vector<GpuLamp> gpuLampsOf(std::span<const PlacedLamp> lamps, const AreaMap& map) {
    std::vector<GpuLamp> all;
    for (const PlacedLamp& lamp : lamps) {
        PortalId portal = lamp.isDirectional() ? kNoPortal : map.portalAt(lamp.shape.position);
        if (portal != kNoPortal && !map.portals()[portal].open) portal = kNoPortal;
        all.push_back({lamp.shape, lamp.color, uint(lamp.area), lamp.fitting, uint{lamp.castsShadow}, portal});
    }
    std::ranges::stable_partition(all, [](const GpuLamp& lamp) { return lamp.shape.isDirectional != 0; });
    return all;
}

/// By facet and side, and one more.
std::vector<uint> firstPointsOf(const GeneratorInput& input, const GpuLevel& level, const std::vector<bool>& areas) {
    const SmallFacets small{input.level, level.pixels};
    std::vector<uint> firsts(2 * small.size() + 1);
    small.forEach([&](size_t index, const SmallFacets::Piece& piece) {
        const Facet& facet = piece.facet;
        const uint kind = SideCodes::facetKind(facet.bits);
        if (kind == kPane || SideCodes::facetCoverage(facet.bits) == 0) return;
        firsts[2 * index] = pointsOnSide(input, areas, triangleOf(facet), facet.front);
        if (kind == kSheet || kind == kReflectingSheet)
            firsts[2 * index + 1] = pointsOnSide(input, areas, triangleOf(facet), facet.back);
    });
    std::exclusive_scan(firsts.begin(), firsts.end(), firsts.begin(), 0u);
    return firsts;
}

void dispatchInSteps(const gl::Program& program, size_t threads, const Progress& progress) {
    constexpr size_t kThreadsADispatch = 1 << 21;  // far under the 2 s after which a driver resets the GPU
    const gl::PassScope scope{"rays/lamps"};
    for (size_t first = 0; first < threads; first += kThreadsADispatch) {
        report(progress, "lighting surfaces", float(first) / float(threads));
        const size_t count = std::min(kThreadsADispatch, threads - first);
        program.set("firstThread", uint(first));
        program.set("threadCount", uint(count));
        program.dispatchThreads(count);
        glFlush();
    }
}

}  // namespace

CellColors lightSurfacesOnGpu(const GeneratorInput& input, std::span<const PlacedLamp> lamps,
                              const std::vector<bool>& areas, BakeMemory& memory, const Progress& progress) {
    gl::requireLimit(GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS, kSlotCount, "storage buffers in a compute shader");
    const std::string defines = kernelDefines(false, input.terms != nullptr);
    GpuLevel& level = gpuLevelFor(input, memory);
    const GpuTerms terms{input.terms};
    const gl::Buffer gpuLamps{"the lamps", gpuLampsOf(lamps, *input.level.areas)};
    const auto directional = size_t(std::ranges::count_if(lamps, &PlacedLamp::isDirectional));
    float brightest = 1e-20f;
    for (const PlacedLamp& lamp : lamps) brightest = std::max(brightest, maxOf(lamp.color));

    // The sums borrow the largest buffers of the generator that comes next.
    constexpr size_t kValuesACell = 18;
    static_assert(2 * kValuesACell * sizeof(uint) <= sizeof(ColorCells::CellState));
    const size_t cells = input.wholePlan().sites.size();
    const size_t sites = input.plan.sites.size();
    fillByShader(withAtLeast(memory.states, "the cells' sums", sites * sizeof(ColorCells::CellState)),
                 2 * kValuesACell * sites * sizeof(uint));
    fillByShader(withAtLeast(memory.sums, "a pass's sums", cells * sizeof(ColorCells::CellSums)),
                 kValuesACell * cells * sizeof(uint));
    memory.states.bindStorage(kActualSlot);
    memory.sums.bindStorage(kUnitSlot);
    terms.bind();

    const auto kernel = [&](const char* kind) {
        const gl::Program program{"bake/rays/light_surfaces.comp", defines + kind};
        bindForRays(input, level, program);
        level.hierarchy.shadows.bindStorage(kShadowSlot);
        gpuLamps.bindStorage(kLampSlot);
        program.set("directionalCount", uint(directional));
        program.set("brightest", brightest);
        program.set("maxAlbedo", input.settings.maxAlbedo);
        return program;
    };
    if (const size_t local = lamps.size() - directional; local > 0) {
        const gl::Program photons = kernel(kPhotonsDefine);
        photons.set("photonsALamp", photonsALamp(input, local));
        dispatchInSteps(photons, local * photonsALamp(input, local), partOf(progress, 0, 0.5f));
    }
    const std::vector<uint> firstPoints = firstPointsOf(input, level, areas);
    const gl::Buffer gpuFirstPoints{"each side's first point", firstPoints};
    const gl::Program points = kernel("");
    gpuFirstPoints.bindStorage(kFirstPointSlot);
    points.set("sideCount", uint(firstPoints.size() - 1));
    dispatchInSteps(points, firstPoints.back(), partOf(progress, 0.5f, 1));

    const gl::Buffer words{"the surfaces' light", ColorCells::wordCount(sites) * sizeof(uint)};
    const gl::Program divide{"bake/rays/surface_light.comp", defines};
    level.sites.bindStorage(kSiteSlot);
    words.bindStorage(kOutputSlot);
    divide.set("cellCount", uint(cells));
    divide.set("brightest", brightest);
    divide.set("minSurface", kMinLitSurface);
    divide.dispatchThreads(cells);
    gl::checkErrors("lighting surfaces");
    return words.read<uint>(ColorCells::wordCount(sites));
}

}  // namespace lt
