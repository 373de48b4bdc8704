#pragma once

#include "bake/cells/cell_plan.h"
#include "bake/kept/kept_cells.h"
#include "bake/lines.h"
#include "level/lights/sky_image.h"

namespace lt {

struct BakeMemory;

/// This many rough passes have lines of their own. After them, a generator may use their rays again in turn.
constexpr uint kDistinctRoughPasses = 4;

struct Pass {
    uint number;                  ///< from 1
    std::span<const uint> cells;  ///< in rising order
    std::vector<Line> lines;      ///< a multiple of 8
    float keep;                   ///< the fraction of each cell's total so far that stays
    bool isRough = false;         ///< it only lights the next pass, and is no part of the result
};

/// For Generator::feedBack: every pass, and not one alone.
constexpr uint kAllPasses = ~0u;

/// How a result's noise is filtered. In an early one the noise is not known yet, and all the rooms count as noisy.
enum class Filter { None, Early, Measured };
/// For each round of the filter, the fraction of the variance that the earlier ones leave.
inline constexpr std::array<float, 3> kVarianceLeft{1.0f, 0.1f, 0.03f};

/// Sends lines through cells. The baker decides which, and how many.
class Generator {
public:
    Generator() = default;
    Generator(const Generator&) = delete;
    Generator& operator=(const Generator&) = delete;
    virtual ~Generator() = default;

    /// Gives a report for each of the pass's cells. Calls `tick` with the fraction done, which may throw to cancel.
    /// They last until the next pass.
    virtual std::span<const CellReport> run(const Pass& pass, const std::function<void(float)>& tick) = 0;
    /// Before the first pass.
    virtual void takeOver(const KeptCells& kept) = 0;

    /// From now on surfaces take their brightness from the result of that pass: one more bounce.
    virtual void feedBack(uint pass) = 0;

    /// The mean of the passes: the ambient as a bake stores it, or CellColors.
    virtual std::vector<uint> cellWords(Filter filter) = 0;
    /// How many it has traced against the surfaces.
    virtual double rays() const { return 0; }
    /// The most that its lists have taken.
    virtual size_t listBytes() const { return 0; }
};

/// What a generator works on. All of it must outlive the generator.
struct GeneratorInput {
    const Level& level;
    const Tracer& tracer;
    const CellPlan& plan;
    const BakeSettings& settings;
    /// With these it bakes a colour layer, and not the ambient: the sky is `sky`, and each surface also reflects the
    /// light that its cells have here.
    const CellColors* sources = nullptr;
    const SkyRadiance* sky = nullptr;  ///< null for a black one
    /// With these it bakes door terms, and `plan` is theirs: each "cell" above is then a term cell.
    const TermPlan* terms = nullptr;

    const CellPlan& wholePlan() const { return terms ? *terms->whole : plan; }
    /// The mask of the doors that a ray from area `start` passes to get to area `end`, or nothing if it has no route.
    std::optional<uvec2> route(vec3 from, vec3 direction, float reach, AreaId start, AreaId end) const {
        if (!terms) {
            const bool passes = !settings.visAreas || tracer.hasRoute(from, direction, reach, start, end);
            return passes ? std::optional{uvec2{0}} : std::nullopt;
        }
        const std::optional<DoorSet> doors = tracer.doorsOnRoute(from, direction, reach, start, end);
        return doors ? std::optional{terms->maskOf(*doors)} : std::nullopt;
    }
};

/// Embree on all cores.
std::unique_ptr<Generator> makeTraceGenerator(const GeneratorInput& input);

/// Per-pixel linked lists in OpenGL compute, on this thread's context.
std::unique_ptr<Generator> makeSweepGenerator(const GeneratorInput& input, BakeMemory& memory);

}  // namespace lt
