// Finds light that cells have carried through a wall. Cells blur light over their own width, so a surface that is
// brighter than the reference is not yet a leak. It is one if no air that it reaches nearby is that bright either.
#include <fmt/core.h>
#include <tbb/parallel_sort.h>

#include <map>
#include <utility>

#include "base/parallel.h"
#include "geometry/groups.h"
#include "level/solids.h"
#include "level/trace/reference.h"
#include "validation/advice.h"
#include "validation/leaks/checks.h"

namespace lt {
namespace {

/// How far from a surface the cells that it reads may have their air.
constexpr float kReachInCells = 1.5f;

/// A point of a surface that stands for those round it.
struct WallSample {
    vec3 point;
    vec3 normal;
    Place place;
    SurfaceId surface{};
    ivec3 cube{0};
};

struct Spot : WallSample {
    float baked = 0;
    float brightestAir = 0;
    vec3 hiddenAir{0};  ///< air that shares the spot's cells, behind a wall
    Hit wall;
};

/// A tree's crown is dark inside, and its leaves are no wall.
bool isFoliage(const Surface& surface, AreaId area) {
    return surface.isCutOut && area == AreaId::Exterior;
}

/// Keeps one for each cube of an area and way of facing, whatever their order.
void thinOut(std::vector<WallSample>& samples) {
    const auto keyOf = [](const WallSample& sample) {
        const int axis = largestAxis(abs(sample.normal));
        return std::tuple{sample.cube.x, sample.cube.y, sample.cube.z, 2 * axis + int(sample.normal[axis] < 0),
                          sample.place.area};
    };
    tbb::parallel_sort(samples, [&](const WallSample& a, const WallSample& b) {
        if (a.cube != b.cube) return std::tie(a.cube.x, a.cube.y, a.cube.z) < std::tie(b.cube.x, b.cube.y, b.cube.z);
        return std::tuple{keyOf(a), seedAt(a.point), a.surface} < std::tuple{keyOf(b), seedAt(b.point), b.surface};
    });
    samples.erase(std::ranges::unique(samples, {}, keyOf).begin(), samples.end());
}

void addWallSamples(const LeakSearch& search, SurfaceId index, std::vector<WallSample>& samples) {
    constexpr float kMinPatchArea = 0.005f;  // a smaller patch is a bevel or a sliver
    const Surface& surface = search.level.geometry->surfaces[index];
    if (!surface.stopsLight() || search.level.forcedAreas[surface.instance]) return;
    for (int side = 0; side < surface.sideCount(); ++side) {
        search.level.forEachPatch(surface, side, [&](const Triangle& patch, Place place) {
            const float spacing = std::clamp(search.bake.layout->grids[size_t(place.area)].cellSize, 0.7f, 1.5f);
            const vec3 normal = patch.normal();
            if (patch.area() < kMinPatchArea || place.portal != kNoPortal || isFoliage(surface, place.area)) return;
            subdivide(patch, 1.4f * spacing, [&](const Triangle& piece) {
                samples.push_back({piece.centre(), normal, place, index, floor(piece.centre() / spacing + 0.137f)});
            });
        });
    }
}

/// Whether an error that was found before explains any light there.
bool isNearError(const LeakSearch& search, const Spot& spot) {
    const float reach = 2 * kReachInCells * search.bake.layout->grids[size_t(spot.place.area)].cellSize;
    return search.settings.bake.visAreas && std::ranges::any_of(search.earlier, [&](const Finding& f) {
               return f.isError && f.kind != FindingKind::Crack && f.bounds.grown(reach).contains(spot.point);
           });
}

/// About one for each cell and way of facing.
std::vector<WallSample> spreadWallSamples(const LeakSearch& search) {
    constexpr size_t kBlock = 8192;
    const size_t surfaces = search.level.geometry->surfaces.size();
    std::vector<std::vector<WallSample>> blocks((surfaces + kBlock - 1) / kBlock);
    parallelFor(blocks.size(), search.progress, "sampling walls", [&](size_t block) {
        std::vector<WallSample> own;
        for (size_t s = block * kBlock; s < std::min((block + 1) * kBlock, surfaces); ++s)
            addWallSamples(search, SurfaceId(s), own);
        thinOut(own);
        blocks[block] = {own.begin(), own.end()};
    });
    std::vector<WallSample> samples = joined(std::move(blocks));
    thinOut(samples);
    return samples;
}

class WallTest {
public:
    WallTest(const LeakSearch& search, const Reference& reference, Spot& spot)
        : search_{search},
          reference_{reference},
          spot_{spot},
          grid_{search.bake.layout->grids[size_t(spot.place.area)]},
          random_{seedAt(spot.point)},
          from_{spot.point + spot.normal * kLift},
          reach_{kReachInCells * grid_.cellSize},
          limit_{std::min(spot.baked / std::exp2(search.settings.validate.thinWallStops),
                          spot.baked - search.settings.validate.minAmbient)} {}

    /// Paths of the reference: enough to sort out bright spots, and then enough to be sure of a dark one.
    static constexpr int kRoughPaths = 256;
    static constexpr int kFinePaths = 2048;

    /// Cheap tests first: nearly every spot fails one of them.
    bool isSuspect() {
        return mayHaveAirInParts() && sharesCellsThroughWall() && isInOpenAir() && isDark(from_, kRoughPaths) &&
               search_.tracer.isAir(from_) && search_.survey.isInView(from_, spot_.normal) && !isBehindShell();
    }

    bool leaks() {
        constexpr int kAirPoints = 40;
        if (!isDark(from_, kFinePaths)) return false;
        for (int i = 0; i < kAirPoints; ++i) {
            // Half go round a corner, as from under a table to above it.
            const float first = reach_ * (i % 2 == 0 ? 1 : random_.between(0.3f, 0.7f));
            vec3 point = stepFrom(from_, randomDirection(spot_.normal, random_), first);
            if (i % 2 == 1) point = stepFrom(point, randomDirection(random_), reach_ - first);
            if (!isDark(point, kRoughPaths)) return false;
        }
        // Those few steps would not find their way through the gap round a door that stands ajar.
        return sharesCellsThroughWall(true) &&
               !search_.survey.reaches(stepFrom(from_, spot_.normal, kGrowth), spot_.hiddenAir, reach_);
    }

private:
    /// Where a level is a shell, what lies outside it is the exterior's, and nobody is there.
    bool isBehindShell() const {
        return spot_.place.area == AreaId::Exterior &&
               search_.survey.isBehindShell(stepFrom(from_, spot_.normal, reach_ / 2));
    }

    vec3 stepFrom(vec3 point, vec3 direction, float length) const {
        return point +
               direction * std::min(length, 0.95f * search_.tracer.trace(point, direction, 0, 2 * length).distance);
    }

    ivec3 firstCell() const { return search_.bake.sampler().lsaoCornersAt(grid_, spot_.point, spot_.normal).first; }

    /// Where cells stop at walls, a brick that has no parts has been found to hold air that all hangs together.
    bool mayHaveAirInParts() const {
        const CellLayout& layout = *search_.bake.layout;
        const std::optional<uint> brick = brickAt(grid_, firstCell() >> 2);
        return layout.splits.empty() || !brick || layout.bricks[*brick].split != 0 ||
               maskOf(layout.bricks[*brick]) == 0;
    }

    /// Those that a point would read in the spot's place.
    std::array<uint, 8> cellsAt(vec3 point) const {
        const CellSampler cells = search_.bake.sampler();
        const auto corners = cells.lsaoCornersAt(grid_, point, spot_.normal);
        std::array<uint, 8> read{};
        for (int i = 0; i < 8; ++i) read[i] = cells.lsaoCornerCell(grid_.bricks, corners, i).x;
        return read;
    }

    /// With `brightest`, it goes on to find the wall that the most light is behind. If the air there is dark too,
    /// nothing came through it, and the spot is only a noisy bake's.
    bool sharesCellsThroughWall(bool brightest = false) {
        // Where cells stop at walls, the air behind one has parts of its own, unless the bake has failed to tell the
        // two.
        const bool hasParts = search_.bake.sampler().hasTree(grid_, firstCell());
        const std::array<uint, 8> own = cellsAt(spot_.point);
        const auto readsSameCell = [&](vec3 point) {
            const auto isOwn = [&](uint cell) { return cell != kLsaoNoCell && std::ranges::count(own, cell) > 0; };
            return !hasParts || std::ranges::any_of(cellsAt(point), isOwn);
        };
        double most = -1;
        for (int i = 0; i < (brightest ? 96 : 14) && (brightest || most < 0); ++i) {
            const vec3 direction = i == 0 ? -spot_.normal : randomDirection(random_);
            const Hit wall = search_.tracer.trace(from_, direction, 0, reach_);
            if (wall.kind == Hit::Kind::Sky || isFoliage(search_.surfaceHit(wall), spot_.place.area)) continue;
            const vec3 beyond = from_ + direction * glm::mix(wall.distance, reach_, random_.between(0.3f, 1));
            if ((search_.settings.bake.visAreas && search_.map.placeAt(beyond).area != spot_.place.area) ||
                !readsSameCell(beyond) || !search_.tracer.isAir(beyond))
                continue;
            const double light = brightest ? reference_
                                                 .estimate(beyond, spot_.normal, search_.map.placeAt(beyond).area,
                                                           kRoughPaths, random_.bits())
                                                 .mean()
                                           : 0;
            if (light <= most) continue;
            most = light;
            spot_.hiddenAir = beyond;
            spot_.wall = search_.tracer.trace(beyond, -direction);
            if (spot_.wall.kind == Hit::Kind::Sky) spot_.wall = wall;
        }
        return brightest ? most > limit_ : most >= 0;
    }

    /// Nobody sees the inside of a cupboard, a wall or a crawl space.
    bool isInOpenAir() {
        constexpr float kMinOpenDistance = 0.7f;  // deeper than a cupboard
        const vec3 before = stepFrom(from_, spot_.normal, 0.2f);
        const std::optional<AreaId> owner = search_.survey.openAirAt(before);
        if (!owner || (search_.settings.bake.visAreas && owner != spot_.place.area)) return false;
        constexpr int kRays = 12;
        int open = 0;
        for (int i = 0; i < kRays; ++i) {
            const Hit hit = search_.tracer.trace(from_, randomDirection(spot_.normal, random_));
            if (hit.kind == Hit::Kind::SolidBack) return false;
            open += int(hit.distance > kMinOpenDistance && hit.hasPlace());
        }
        return 2 * open >= kRays;
    }

    /// The air's ambient as a cell would give it to the spot: a mix of three faces, which also see what lies behind a
    /// slanted surface.
    Estimate asCellsHoldIt(vec3 point, int paths) {
        const mat3 axes = axesOf(grid_);
        const vec3 cosines = spot_.normal * axes;
        const AreaId area = search_.map.placeAt(point).area;
        Estimate estimate;
        for (int axis = 0; axis < 3; ++axis) {
            const vec3 face = axes[axis] * glm::sign(cosines[axis]);
            if (const auto own = int(std::lround(float(paths) * cosines[axis] * cosines[axis])); own > 0)
                estimate.add(reference_.estimate(point - face * kLift, face, area, own, random_.bits()));
        }
        return estimate;
    }

    /// Whether the reference's ambient there, for the spot, is under the limit by more than its noise.
    bool isDark(vec3 point, int minPaths) {
        constexpr int kMaxPaths = 4096;
        Estimate estimate;
        for (int paths = 16; estimate.paths < kMaxPaths; paths = int(estimate.paths)) {
            estimate.add(point == from_
                             ? reference_.estimate(spot_.point, spot_.normal, spot_.place.area, paths, random_.bits())
                             : asCellsHoldIt(point, paths));
            if (estimate.mean() > limit_) return false;
            if (estimate.paths >= minPaths && estimate.mean() + 2 * estimate.standardError() < limit_) break;
        }
        spot_.brightestAir = std::max(spot_.brightestAir, float(estimate.mean()));
        return true;
    }

    const LeakSearch& search_;
    const Reference& reference_;
    Spot& spot_;
    const LsaoGrid& grid_;
    Random random_;
    vec3 from_;
    float reach_;
    float limit_;
};

std::vector<Spot> findSuspects(const LeakSearch& search, const Reference& reference) {
    const std::vector<WallSample> samples = spreadWallSamples(search);
    const CellSampler cells = search.bake.sampler();
    constexpr size_t kBlock = 64;
    std::vector<std::vector<Spot>> blocks((samples.size() + kBlock - 1) / kBlock);
    parallelFor(blocks.size(), search.progress, "checking walls", [&](size_t block) {
        for (size_t i = block * kBlock; i < std::min((block + 1) * kBlock, samples.size()); ++i) {
            Spot spot{samples[i]};
            spot.baked = cells.ambient(spot.place, spot.point, spot.normal, search.settings.render.normalPush);
            if (spot.baked > search.settings.validate.minAmbient && !isNearError(search, spot) &&
                WallTest{search, reference, spot}.isSuspect())
                blocks[block].push_back(spot);
        }
    });
    return joined(std::move(blocks));
}

Finding describe(const LeakSearch& search, const Spot& worst, const Box& bounds) {
    const BakeSettings& bake = search.settings.bake;
    const float stops = search.stopsBetween(worst.baked, worst.brightestAir);
    const std::string surface = search.nodeOfSurface(worst.surface);
    const std::string wall = search.nodeHit(worst.wall);
    const char* fix = !bake.visAreas ? "Turn bake.visAreas on"
                      : !bake.splitAtWalls
                          ? "Turn bake.splitAtWalls on, or give each side of the wall an area of its own"
                          : "Lower the area's cellSize";
    const vec3 before =
        worst.point +
        worst.normal *
            std::min(1.5f, 0.8f * search.tracer.trace(worst.point + worst.normal * kLift, worst.normal).distance);
    return {
        .kind = FindingKind::ThinWall,
        .isError = true,
        .area = search.map.name(worst.place.area),
        .position = worst.wall.point,
        .bounds = bounds,
        .stops = stops,
        .nodes = commonestNames({wall, surface}),
        .trail = {before, worst.point, worst.hiddenAir},
        .message = fmt::format("Cells of {} carry light through {}: {} bakes to {:.2g}, and the "
                               "brightest air that it reaches has {:.2g}. {}.",
                               formatLength(search.bake.layout->grids[size_t(worst.place.area)].cellSize),
                               nameOfPiece(search.level, wall, worst.wall.point),
                               nameOfPiece(search.level, surface, worst.point), worst.baked, worst.brightestAir, fix),
        .onScreen = onScreenForArea(std::max(length(bounds.size()), 1.0f))};
}

}  // namespace

std::vector<Finding> findThinWalls(const LeakSearch& search) {
    const Reference reference{search.level, search.tracer,
                              search.settings.bake.visAreas ? ReferenceKind::Portal : ReferenceKind::Physical,
                              search.settings.bake};
    const std::vector<Spot> suspects = findSuspects(search, reference);

    // A room is one finding; where there are no rooms, spots that see each other are. The worst few stand for the rest.
    std::map<std::pair<AreaId, size_t>, std::vector<Spot>> faults;
    const auto groups = groupPoints(pointsOf(suspects), 3, [&](uint a, uint b) {
        return suspects[a].place.area == suspects[b].place.area &&
               search.survey.isClear(suspects[a].point + suspects[a].normal * 0.05f,
                                     suspects[b].point + suspects[b].normal * 0.05f);
    });
    for (size_t g = 0; g < groups.size(); ++g)
        for (const uint i : groups[g])
            faults[{suspects[i].place.area, suspects[i].place.area == AreaId::Exterior ? g : 0}].push_back(suspects[i]);
    std::vector<std::vector<Spot>*> list;
    list.reserve(faults.size());
    for (auto& [key, fault] : faults) list.push_back(&fault);
    std::vector<std::optional<Finding>> findings(list.size());
    parallelFor(list.size(), [&](size_t f) {
        constexpr size_t kMaxTried = 10;
        std::vector<Spot>& fault = *list[f];
        std::ranges::stable_sort(fault, {},
                                 [&](const Spot& spot) { return -search.stopsBetween(spot.baked, spot.brightestAir); });
        for (size_t i = 0; i < std::min(fault.size(), kMaxTried) && !findings[f]; ++i) {
            Spot& spot = fault[i < kMaxTried / 2 || fault.size() <= kMaxTried
                                   ? i
                                   : (i - kMaxTried / 2 + 1) * fault.size() / kMaxTried];
            if (WallTest{search, reference, spot}.leaks())
                findings[f] = describe(search, spot, boundsOf(pointsOf(fault)));
        }
    });
    return presentOf(std::move(findings));
}

}  // namespace lt
