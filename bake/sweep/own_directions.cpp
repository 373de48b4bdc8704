// A room's skylight comes through its portals. So some of the lines are spread as the directions to those are, and the
// rest evenly, for the light that the walls reflect: a defensive mixture (Hesterberg, 1995). Lines are moved by
// inverting the mixture's distribution, which keeps them stratified.
#include "bake/sweep/own_directions.h"

#include <numeric>

namespace lt {
namespace {

/// Of a room's lines. No direction is left with less than the rest of its even share.
constexpr float kAimedShare = 0.5f;
constexpr size_t kSampledCells = 128;
constexpr int kPicksACell = 16;

/// The angle round the vertical, and y, each from 0 to 1.
vec2 squareOf(vec3 direction) {
    if (direction.y < 0) direction = -direction;
    return {glm::fract(std::atan2(direction.z, direction.x) / (2 * kPi)), direction.y};
}

/// Where, from 0 to the number of shares, they have added up to that fraction of their total.
float placeAmong(std::span<const float> shares, float fraction) {
    float left = fraction * std::reduce(shares.begin(), shares.end());
    size_t i = 0;
    for (; i + 1 < shares.size() && left >= shares[i]; ++i) left -= shares[i];
    return float(i) + std::min(left / shares[i], 0.9999f);
}

}  // namespace

OwnDirections::OwnDirections(const Aims& aims, const CellPlan& plan, std::span<const uint> cells) {
    const size_t count = std::min(cells.size(), kSampledCells);
    float even = 1;
    for (size_t i = 0; i < count; ++i) {
        const CellSite& site = plan.sites[cells[i * cells.size() / count]];
        const auto area = AreaId(site.area);
        if (!aims.has(area)) continue;
        // Each pick stands for the solid angle round it, so a portal counts by how large it looks.
        Random random{uint(i)};
        std::vector<std::pair<ivec2, float>> picks;
        float total = 0;
        for (int k = 0; k < kPicksACell; ++k) {
            const vec3 point = site.centre + (vec3{random.unit(), random.unit(), random.unit()} - 0.5f) * site.size;
            const auto way = aims.pick(area, point, {random.unit(), random.unit(), (float(k) + 0.5f) / kPicksACell});
            if (!way) continue;
            const float density = aims.density(area, point, *way);
            if (!(density > 0)) continue;
            const ivec2 pieces{kSectors, kRings};
            total += picks.emplace_back(min(ivec2{squareOf(*way) * vec2{pieces}}, pieces - 1), 1 / density).second;
        }
        if (!(total > 0)) continue;
        for (const auto& [at, angle] : picks) shares_[at.y][at.x] += kAimedShare / float(count) * angle / total;
        even -= kAimedShare / float(count);
    }
    for (int ring = 0; ring < kRings; ++ring) {
        for (float& share : shares_[ring]) share += even / (kRings * kSectors);
        ringShares_[ring] = std::reduce(shares_[ring].begin(), shares_[ring].end());
    }
}

std::vector<Line> OwnDirections::applyTo(std::vector<Line> lines) const {
    for (Line& line : lines) {
        const vec2 at = squareOf(line.direction);
        const float ring = placeAmong(ringShares_, at.y);
        const float sector = placeAmong(shares_[int(ring)], at.x);
        line.direction = directionAt(ring / kRings, sector / kSectors);
        line.weight = 1 / (shares_[int(ring)][int(sector)] * kRings * kSectors);
    }
    return lines;
}

}  // namespace lt
