// Step 3 of owners.cpp, by Dijkstra's algorithm.
//
// Most of a level's narrow air hangs together, and one queue would flood it on one core. But a link resists by at least
// the inverse of its clearance. So up to a limit on the cost, the narrower links are as good as shut, and the air falls
// into many bodies that are flooded at once. The limit is then raised for the air that is left.
#include "air/flood.h"

#include <tbb/parallel_sort.h>

#include <utility>

#include "air/presorted_queue.h"
#include "base/parallel.h"
#include "geometry/union_find.h"

namespace lt {
namespace {

class Flood {
public:
    /// `left` are the cells that have links and are not done.
    Flood(const AirMap& map, std::vector<uint> left, Owners& owners)
        : air_{map.air},
          regions_{map.regions},
          owners_{owners},
          states_{owners.arrivals},
          left_{std::move(left)},
          firstCell_{left_.front()},
          bodies_{size_t{left_.back()} + 1 - firstCell_} {}

    /// Gives an owner to each cell whose way costs less than the limit.
    void riseTo(float limit) {
        const std::vector<Start> starts = findStarts(limit);
        const std::vector<uint> firsts = parallelCollect<uint>(starts.size() + 1, kBlock, [&](size_t i, auto& list) {
            if (i == 0 || i == starts.size() || starts[i].first != starts[i - 1].first) list.push_back(uint(i));
        });
        std::vector<Entry> entries(starts.size());
        std::ranges::transform(starts, entries.begin(), &Start::second);
        parallelFor(firsts.size() - 1, [&](size_t body) {
            floodBody({entries.data() + firsts[body], entries.data() + firsts[body + 1]}, limit);
        });
        left_ = parallelCollect<uint>(left_.size(), kBlock, [&](size_t i, std::vector<uint>& list) {
            if (!states_[left_[i]].isDone) list.push_back(left_[i]);
        });
    }

private:
    static constexpr size_t kBlock = 4096;

    using Entry = std::pair<float, uint>;  ///< a cost and its cell
    using Start = std::pair<uint, Entry>;  ///< with its body

    /// The cells that are within the limit by one link from those that are done, sorted.
    std::vector<Start> findStarts(float limit) {
        constexpr float kSlack = 1.01f;
        const float minClearance = 1 / (kSlack * limit);
        parallelFor(left_.size(), [&](size_t i) { bodies_.isolate(left_[i] - firstCell_); });
        std::vector<Start> starts = parallelCollect<Start>(left_.size(), kBlock, [&](size_t i, auto& list) {
            const uint cell = left_[i];
            if (!states_[cell].isPinned) states_[cell].cost = limit;
            if (states_[cell].isPinned && states_[cell].cost >= limit) return;
            for (const uint link : air_.linksOf(cell)) {
                if (air_.links[link].clearance < minClearance) continue;
                const uint other = air_.links[link].other(cell);
                if (states_[other].isDone)
                    improves(cell, link, states_[other].cost + resistanceOf(other, link));
                else if (other < cell)
                    bodies_.joinUnderLower(cell - firstCell_, other - firstCell_);
            }
            if (states_[cell].cost < limit) list.push_back({0, {states_[cell].cost, cell}});
        });
        parallelFor(starts.size(),
                    [&](size_t i) { starts[i].first = bodies_.rootOf(starts[i].second.second - firstCell_); });
        tbb::parallel_sort(starts);
        return starts;
    }

    void floodBody(std::span<const Entry> starts, float limit) {
        for (PresortedQueue<Entry> queue{starts}; !queue.empty();) {
            const auto [cost, cell] = queue.pop();
            if (std::exchange(states_[cell].isDone, true)) continue;
            for (const uint link : air_.linksOf(cell)) __builtin_prefetch(&air_.links[link]);
            if (!states_[cell].isPinned) enter(cell);
            for (const uint link : air_.linksOf(cell)) {
                const uint next = air_.links[link].other(cell);
                const float further = cost + resistanceOf(cell, link);
                // Beyond the limit, the next cell may be another thread's.
                if (further < limit && !states_[next].isDone && improves(next, link, further))
                    queue.push({further, next});
            }
        }
    }

    bool improves(uint cell, uint link, float cost) {
        if (cost >= states_[cell].cost || states_[cell].isPinned) return false;
        states_[cell].cost = cost;
        owners_.ways[cell] = link;
        return true;
    }

    float resistanceOf(uint from, uint index) const {
        constexpr float kThroughGlass = 1e10f;  // more than any gap's
        constexpr float kThroughPortal = 2000;  // more than any wide air's, and less than a crack's
        // A gap's sides are seen from both its ends, and must not glow in the room.
        constexpr float kExteriorInGaps = 8;
        // A sliver of air beside a portal belongs to the open air that it lies in.
        constexpr float kPastPortal = 100;
        const AirLink& link = air_.links[index];
        if (link.isGlass()) return kThroughGlass;
        const uint way = owners_.ways[from];
        const float length = way == kNoLink ? 0 : distance(air_.links[way].point, link.point);
        float resistance = (length + link.clearance) / (link.clearance * link.clearance);
        if (link.clearance < kWideClearance) {
            if (owners_.ofCell[from] == Owner(AreaId::Exterior)) resistance *= kExteriorInGaps;
            if (states_[from].isPastPortal) resistance *= kPastPortal;
        }
        return resistance + (owners_.isInPortal[index] ? kThroughPortal : 0);
    }

    void enter(uint cell) {
        using enum Owners::Space;
        const AirLink& way = air_.links[owners_.ways[cell]];
        const uint from = way.other(cell);
        Owners::Arrival& state = states_[cell];
        owners_.ofCell[cell] = owners_.ofCell[from];
        state.isPastPortal = states_[from].isPastPortal || owners_.isInPortal[owners_.ways[cell]];
        if (owners_.spaces[cell] == Open) return;
        state.isGlimpsed = states_[from].isGlimpsed || (!way.isGlass() && way.clearance < kMinPeephole);
        const bool isHidden =
            owners_.spaces[from] == Hidden || (state.isGlimpsed && regions_.ofCell[cell] != kNoRegion);
        owners_.spaces[cell] = isHidden ? Hidden : Narrow;
    }

    const AirCells& air_;
    const Regions& regions_;
    Owners& owners_;
    std::span<Owners::Arrival> states_;  ///< by cell
    std::vector<uint> left_;             ///< the cells that have links and are not done
    uint firstCell_;                     ///< of those
    UnionFind bodies_;                   ///< numbered from that one
};

}  // namespace

// The rim is flooded again too, each cell at its old cost. So ties fall just as in a flood of all the air.
void floodOwners(const AirMap& map, std::span<const uint> cells, std::span<const uint> rim, Owners& owners,
                 const Progress& progress) {
    std::vector<uint> left = parallelCollect<uint>(cells.size(), 4096, [&](size_t i, std::vector<uint>& list) {
        const uint cell = cells[i];
        if (std::exchange(owners.ways[cell], kNoLink) != kNoLink) {  // an earlier flood gave it its owner
            owners.ofCell[cell] = kNobody;
            if (owners.spaces[cell] != Owners::Space::Open) owners.spaces[cell] = Owners::Space::Hidden;
        }
        owners.arrivals[cell] = {.isDone = owners.ofCell[cell] != kNobody};
        if (!owners.arrivals[cell].isDone && !map.air.linksOf(cell).empty()) list.push_back(cell);
    });
    const auto unpinned = std::ssize(left);
    for (const uint cell : rim) {
        if (owners.isNamed(cell)) continue;
        owners.arrivals[cell].isDone = false;
        owners.arrivals[cell].isPinned = true;
        left.push_back(cell);
    }
    if (left.empty()) return;
    std::ranges::inplace_merge(left, left.begin() + unpinned);

    Flood flood{map, std::move(left), owners};
    constexpr std::array kLimits{60.0f, 300.0f, 1500.0f, 7500.0f, kInfinity};
    for (size_t i = 0; i < kLimits.size(); ++i) {
        report(progress, kFindingAreas, float(i) / float(kLimits.size()));
        flood.riseTo(kLimits[i]);
    }
    for (const uint cell : rim) owners.arrivals[cell].isPinned = false;
}

}  // namespace lt
