// Light is linear, so it can be split by the set of doors that each path passes. The light of any state is then the sum
// of those terms, each times the product of its doors' fractions. For open and shut doors that is exact, and doors in a
// row multiply as they should. There are as many sets as states, but few matter in any one brick. This lists those:
//   1. Each way through a portal is an inlet of the area that it leads to. The finished cells tell how bright it is.
//   2. An inlet passes on the light that the other area's inlets give it, by their size and distance, with its own door
//      added. That is repeated until the light has gone round.
//   3. Each brick takes light from its area's inlets in the same way, and keeps the sets that may show.
// Walls are left out, so the estimate is rough. It only chooses the terms, and keeps far fainter ones than are stored.
#include "bake/doors/term_plan.h"

#include <numeric>
#include <set>

#include "base/parallel.h"
#include "lsao/color_layer.h"

namespace lt {
namespace {

/// A set is baked if it may add this much to the sets that are among its own doors.
constexpr float kPlannedShare = 0.002f;
/// The inlets that one point takes light from.
constexpr size_t kMaxFeeders = 32;
/// Light goes on through a portal where the cells are black, as a ray of sun may.
constexpr float kMinInletLight = 1e-12f;

struct Share {
    DoorSet doors;
    float fraction;
};

/// A point of an area, and where its light comes from.
struct Receiver {
    float ownLight = 0;                           ///< from the area's own sources
    std::vector<std::pair<float, uint>> feeders;  ///< light, and the inlet that gives it
};

struct Inlet {
    PortalId portal;
    AreaId from;
    vec3 centre;
    float size;
    float light;
    Receiver receiver;  ///< in the area that it comes from
    std::vector<Share> shares;
};

/// Adds up the shares of equal doors and leaves out those that would not show. Those that stay add up to 1, and the
/// largest comes first.
std::vector<Share> pruned(std::vector<Share> shares) {
    std::ranges::stable_sort(shares, {}, [](const Share& own) { return std::pair{own.doors.size(), own.doors}; });
    std::vector<Share> kept;
    for (size_t i = 0; i < shares.size();) {
        Share own = shares[i];
        for (++i; i < shares.size() && shares[i].doors == own.doors; ++i) own.fraction += shares[i].fraction;
        float beside = 0;
        for (const Share& other : kept) beside += own.doors.includes(other.doors) ? other.fraction : 0;
        if (own.fraction > kPlannedShare * beside) kept.push_back(own);
    }
    std::ranges::stable_sort(kept, std::greater{}, &Share::fraction);
    kept.resize(std::min(kept.size(), kMaxTerms));
    float sum = 0;
    for (const Share& own : kept) sum += own.fraction;
    for (Share& own : kept) own.fraction /= sum;
    return kept;
}

class TermPlanner {
public:
    TermPlanner(const AreaMap& map, const CellPlan& plan, const DoorLight& light)
        : map_{map},
          plan_{plan},
          hasSource_(map.names().size()),
          inletsOf_(map.names().size()),
          brickLights_(plan.layout->bricks.size()) {
        for (const AreaId area : light.sourceAreas) hasSource_[size_t(area)] = true;
        parallelFor(brickLights_.size(), [&](size_t b) {
            const LsaoBrick& brick = plan.layout->bricks[b];
            const size_t faces = size_t{6} * cellCountOf(brick);
            for (size_t i = 0; i < faces; ++i)
                brickLights_[b] += maxOf(light.at(size_t{6} * brick.firstCell + i)) / float(faces);
        });
        findInlets();
        passLightOn();
    }

    /// Those with the most doors first; none if no door matters.
    std::vector<DoorSet> termsOf(size_t index) const {
        const float light = brickLights_[index];
        if (light == 0) return {};
        const LsaoBrick& brick = plan_.layout->bricks[index];
        const auto sites = std::span{plan_.sites}.subspan(brick.firstCell, cellCountOf(brick));
        Box bounds;
        for (const CellSite& site : sites) bounds.add(site.centre);
        std::vector<DoorSet> terms;
        for (const Share& share : sharesAt(receiverIn(AreaId(sites[0].area), bounds, light)))
            if (terms.empty() || share.fraction * light > kPlannedShare * kFaintTerm) terms.push_back(share.doors);
        if (std::ranges::all_of(terms, &DoorSet::empty)) return {};
        std::ranges::stable_sort(terms, std::greater{}, &DoorSet::size);
        return terms;
    }

private:
    void findInlets() {
        const CellLayout& layout = *plan_.layout;
        for (size_t p = 0; p < map_.portals().size(); ++p) {
            const Portal& portal = map_.portals()[p];
            if (!portal.passesLight()) continue;
            for (const auto& [from, to] : {std::pair{portal.back, portal.front}, {portal.front, portal.back}}) {
                const LsaoGrid& grid = layout.grids[size_t(from)];
                const vec3 position = CellSampler{layout, {}}.lsaoGridPosition(grid, portal.centre);
                float light = kMinInletLight;
                for (const uint brick : bricksAround(layout, grid, position))
                    light = std::max(light, brickLights_[brick]);
                inletsOf_[size_t(to)].push_back(uint(inlets_.size()));
                inlets_.push_back({PortalId(p), from, portal.centre, 4 * portal.halfSize.x * portal.halfSize.y, light});
            }
        }
        parallelFor(inlets_.size(), [&](size_t i) {
            Inlet& inlet = inlets_[i];
            inlet.receiver = receiverIn(inlet.from, {inlet.centre, inlet.centre}, inlet.light);
        });
    }

    /// `light` is all that the finished cells have there.
    Receiver receiverIn(AreaId area, const Box& bounds, float light) const {
        constexpr float kNearWalls = 20;  // square metres, over which an inlet's light spreads even right beside it
        Receiver receiver{hasSource_[size_t(area)] ? light : 0};
        for (const uint i : inletsOf_[size_t(area)]) {
            const Inlet& inlet = inlets_[i];
            const vec3 away = inlet.centre - clamp(inlet.centre, bounds.min, bounds.max);
            const float given = inlet.light * inlet.size / (inlet.size + kNearWalls + kPi * dot(away, away));
            if (given > kPlannedShare / 4 * receiver.ownLight) receiver.feeders.emplace_back(given, i);
        }
        const auto last = receiver.feeders.begin() + ptrdiff_t(std::min(receiver.feeders.size(), kMaxFeeders));
        std::ranges::partial_sort(receiver.feeders, last, std::greater{});
        receiver.feeders = {receiver.feeders.begin(), last};
        return receiver;
    }

    std::vector<Share> sharesAt(const Receiver& receiver) const {
        std::vector<Share> shares;
        if (receiver.ownLight > 0) shares.push_back({{}, receiver.ownLight});
        for (const auto& [light, inlet] : receiver.feeders)
            for (const Share& share : inlets_[inlet].shares) shares.push_back({share.doors, share.fraction * light});
        return pruned(std::move(shares));
    }

    void passLightOn() {
        constexpr int kFurtherRounds = 8;  // once it has reached every inlet that it will, for the longer ways
        for (int left = kFurtherRounds; left > 0; --left) {
            std::vector<std::vector<Share>> next(inlets_.size());
            parallelFor(inlets_.size(), [&](size_t i) {
                next[i] = sharesAt(inlets_[i].receiver);
                if (const std::optional<uint16_t> door = map_.doorOf(inlets_[i].portal))
                    for (Share& share : next[i]) share.doors.add(*door);
            });
            for (size_t i = 0; i < inlets_.size(); ++i) {
                if (next[i].empty()) continue;
                if (inlets_[i].shares.empty()) left = kFurtherRounds + 1;
                inlets_[i].shares = std::move(next[i]);
            }
        }
    }

    const AreaMap& map_;
    const CellPlan& plan_;
    std::vector<bool> hasSource_;              ///< by area
    std::vector<std::vector<uint>> inletsOf_;  ///< by area
    std::vector<float> brickLights_;
    std::vector<Inlet> inlets_;
};

/// Gives each door the bit that the fewest of the doors have that it meets: in a room's terms, or in a brick's
/// outdoors.
std::vector<uvec2> doorMasksFor(const TermPlan& terms, const AreaMap& map) {
    constexpr size_t kBits = 64;
    std::vector<std::set<uint16_t>> rooms(map.names().size());
    std::set<std::set<uint16_t>> groups;
    for (size_t b = 0; b < terms.brickTerms.size(); ++b) {
        if (terms.brickTerms[b].empty()) continue;
        std::set<uint16_t> outdoors;
        const uint area = terms.whole->sites[terms.whole->layout->bricks[b].firstCell].area;
        for (const DoorSet& doors : terms.brickTerms[b])
            (area == 0 ? outdoors : rooms[area]).insert(doors.begin(), doors.end());
        groups.insert(std::move(outdoors));
    }
    groups.insert(rooms.begin(), rooms.end());
    std::vector<std::vector<const std::set<uint16_t>*>> groupsOfDoor(map.doors().size());
    for (const std::set<uint16_t>& group : groups)
        for (const uint16_t door : group) groupsOfDoor[door].push_back(&group);

    std::vector<size_t> bits;
    std::vector<uvec2> masks(groupsOfDoor.size(), uvec2{0});
    for (size_t door = 0; door < masks.size(); ++door) {
        std::array<int, kBits> uses{};
        for (const std::set<uint16_t>* group : groupsOfDoor[door])
            for (const uint16_t other : *group)
                if (other < door) ++uses[bits[other]];
        size_t bit = door % kBits;
        for (size_t i = door + 1; i < door + kBits; ++i)
            if (uses[i % kBits] < uses[bit]) bit = i % kBits;
        bits.push_back(bit);
        masks[door][int(bit / 32)] = 1u << bit % 32;
    }
    return masks;
}

void addTermCells(TermPlan& terms) {
    const Table<LsaoBrick>& bricks = terms.whole->layout->bricks;
    terms.termStarts.resize(terms.whole->sites.size() + 1);
    for (size_t b = 0; b < bricks.size(); ++b)
        std::fill_n(terms.termStarts.begin() + bricks[b].firstCell, cellCountOf(bricks[b]), terms.brickTerms[b].size());
    std::exclusive_scan(terms.termStarts.begin(), terms.termStarts.end(), terms.termStarts.begin(), 0u);
    terms.termCells.resize(terms.termStarts.back());
    Table<CellSite> sites(terms.termStarts.back());
    parallelFor(bricks.size(), [&](size_t b) {
        for (size_t term = 0; term < terms.brickTerms[b].size(); ++term) {
            const uvec2 mask = terms.maskOf(terms.brickTerms[b][term]);
            for (uint cell = bricks[b].firstCell; cell < bricks[b].firstCell + cellCountOf(bricks[b]); ++cell) {
                const uint first = terms.termStarts[cell];
                terms.termCells[first + term] = {mask, first, terms.termStarts[cell + 1]};
                sites[first + term] = terms.whole->sites[cell];
            }
        }
    });
    terms.plan.sites = SharedList{std::move(sites)};
}

}  // namespace

vec3 DoorLight::at(size_t face) const {
    if (inColor) return lsaoDecodeColor(words[face]);
    const float root = float(words[face / 4] >> (face % 4 * 8) & 255u) / 255;
    return vec3{root * root * root * root};
}

TermPlan planTerms(const Level& level, const CellPlan& plan, const DoorLight& light) {
    const AreaMap& map = *level.areas;
    if (map.doors().empty()) return {};
    TermPlan terms{.whole = &plan, .plan = {plan.layout}, .unsplit = light.words};
    const TermPlanner planner{map, plan, light};
    terms.brickTerms.resize(plan.layout->bricks.size());
    parallelFor(terms.brickTerms.size(), [&](size_t b) { terms.brickTerms[b] = planner.termsOf(b); });
    terms.doorMasks = doorMasksFor(terms, map);
    terms.portalMasks.resize(map.portals().size(), uvec2{0});
    for (size_t door = 0; door < map.doors().size(); ++door)
        terms.portalMasks[map.doors()[door]] = terms.doorMasks[door];
    addTermCells(terms);
    return terms;
}

}  // namespace lt
