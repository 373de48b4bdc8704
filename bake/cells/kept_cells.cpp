#include "bake/cells/kept_cells.h"

#include <xxhash.h>

#include <cstring>
#include <map>
#include <unordered_set>

#include "base/parallel.h"

namespace lt {
namespace {

/// The fraction of its light that a change may be worth to a cell outdoors, which then stays as it is. It is well under
/// the noise; and the estimate takes no wall in between into account.
constexpr float kNegligible = 0.01f;
/// The same for the outside of another area's portal.
constexpr float kNegligibleAtPortal = 0.05f;
/// The most by which the skylight that is seen in an opening can change: a wall's brightness.
constexpr float kWallBrightness = 0.5f;
/// It stands in for an ambient of 0.
constexpr float kDarkest = 1e-10f;

uint64_t keyOf(const Polyhedron& shape, uint64_t seed) {
    return XXH64(shape.triangles().data(), shape.triangles().size() * sizeof(Triangle), seed);
}

uint64_t keyOf(const AreaMap& map, AreaId area, uint64_t seed) {
    return XXH64(map.name(area).data(), map.name(area).size(), seed);
}

uint64_t keyOf(const AreaMap& map, const AreaPart& part) {
    return keyOf(part.shape, keyOf(map, part.area, 0));
}

uint64_t keyOf(const AreaMap& map, const Portal& portal) {
    uint64_t key = keyOf(map, portal.back, keyOf(map, portal.front, portal.open ? 1 : 2));
    for (const Polyhedron& part : portal.parts) key = keyOf(part, key);
    return key;
}

/// The areas that a change reaches, and the places from which it spreads into the exterior.
class Reach {
public:
    /// What is seen in an opening may change by `brightness`, as a multiple of the open sky's.
    Reach(const AreaMap& map, const Bake& earlier, float brightness)
        : map_{map},
          earlier_{earlier},
          brightness_{brightness},
          reached_(map.names().size()),
          portalsOf_(map.names().size()) {
        for (size_t area = 0; area < map.names().size(); ++area) ids_[map.names()[area]] = AreaId(area);
        for (const Portal& portal : map.portals())
            for (const AreaId area : {portal.back, portal.front})
                if (portal.passesLight()) portalsOf_[size_t(area)].push_back(&portal);
        addChanges(map, *earlier.areas);
        addChanges(*earlier.areas, map);
    }

    void addArea(AreaId first) { addArea(first, brightness_); }
    /// With the rooms that it opens to. Their light changes by at most `brightness`.
    void addArea(AreaId first, float brightness) {
        for (std::vector<AreaId> open{first}; !open.empty();) {
            const AreaId area = open.back();
            open.pop_back();
            if (area == AreaId::Exterior || has(area)) continue;
            reached_[size_t(area)] = true;
            for (const Portal* portal : portalsOf_[size_t(area)]) {
                open.push_back(portal->back == area ? portal->front : portal->back);
                if (open.back() == AreaId::Exterior) addOpening(*portal, brightness);
            }
        }
    }

    /// As in a cave that has no area, and that a room lights.
    void spreadThroughExterior() {
        for (size_t known = 0; known < sources_.size();) {
            known = sources_.size();
            for (const Portal* portal : portalsOf_[0]) {
                const auto [outside, ambient] = outsideOf(*portal);
                if (const float change = changeAt(outside, 0, ambient); change > kNegligibleAtPortal * ambient)
                    addArea(std::max(portal->back, portal->front), std::min(change, brightness_));
            }
        }
    }

    bool has(AreaId area) const { return reached_[size_t(area)]; }

    /// The most by which the light can change within `radius` of a point outdoors that has this ambient. A point that
    /// is far darker than the air before an opening must be screened from there, and gets as much less of the change.
    float changeAt(vec3 point, float radius, float ambient) const {
        float sum = 0;
        for (const Source& source : sources_) {
            const vec3 away = point - clamp(point, source.bounds.min - radius, source.bounds.max + radius);
            const float unscreened = ambient / std::max(ambient, source.ambient);
            sum += unscreened * source.brightness * source.area / (kPi * dot(away, away) + source.area);
        }
        return sum;
    }

private:
    struct Source {
        Box bounds;
        float area;
        float brightness;
        float ambient;  ///< outdoors, before it
    };

    /// Of a portal to the exterior: the middle of its outer end, and the ambient that comes in there.
    std::pair<vec3, float> outsideOf(const Portal& portal) const {
        const vec3 out = portal.axes[2] * (portal.back == AreaId::Exterior ? -1.0f : 1.0f);
        const vec3 outside = portal.centre + out * portal.halfSize.z;
        return {outside, std::max(earlier_.sampler().ambient({}, outside, out), kDarkest)};
    }

    void addOpening(const Portal& portal, float brightness) {
        sources_.push_back(
            {portal.bounds(), 4 * portal.halfSize.x * portal.halfSize.y, brightness, outsideOf(portal).second});
    }

    /// What `map` has and `other` lacks.
    void addChanges(const AreaMap& map, const AreaMap& other) {
        std::unordered_set<uint64_t> known;
        for (const AreaPart& part : other.parts()) known.insert(keyOf(other, part));
        for (const Portal& portal : other.portals()) known.insert(keyOf(other, portal));
        const auto addByName = [&](AreaId area) {
            if (const auto found = ids_.find(map.name(area)); found != ids_.end()) addArea(found->second);
        };
        for (const AreaPart& part : map.parts()) {
            if (known.contains(keyOf(map, part))) continue;
            const Box bounds = part.shape.bounds().grown(kGrowth);
            addByName(part.area);
            map_.partTree().forEach(bounds, [&](uint i) { addArea(map_.parts()[i].area); });
            sources_.push_back({bounds, maxOf(bounds.size()) * bounds.size().y, brightness_,
                                earlier_.sampler().ambient({}, bounds.centre(), {0, 1, 0})});
        }
        for (const Portal& portal : map.portals()) {
            if (known.contains(keyOf(map, portal))) continue;
            addByName(portal.back);
            addByName(portal.front);
            if (std::min(portal.back, portal.front) == AreaId::Exterior) addOpening(portal, brightness_);
        }
    }

    const AreaMap& map_;
    const Bake& earlier_;
    float brightness_;
    std::map<std::string, AreaId> ids_;
    std::vector<bool> reached_;
    std::vector<std::vector<const Portal*>> portalsOf_;
    std::vector<Source> sources_;
};

CellColors colorsOfTwins(const ColorLayer& layer, const CellLayout& earlier, std::span<const uint> twins) {
    std::vector<const uint*> colorsOf;  // by earlier cell; null where it is dark
    resizeInParallel(colorsOf, earlier.cellCount);
    parallelFor(earlier.bricks.size(), [&](size_t b) {
        const std::span<const uint> own = colorsOfBrick(earlier, layer, b);
        for (size_t i = 0; i < own.size() / 6; ++i) colorsOf[earlier.bricks[b].firstCell + i] = &own[6 * i];
    });
    CellColors colors;
    resizeInParallel(colors, 6 * twins.size());
    parallelFor(twins.size(), [&](size_t cell) {
        if (twins[cell] != kLsaoNoCell && colorsOf[twins[cell]])
            std::copy_n(colorsOf[twins[cell]], 6, &colors[6 * cell]);
    });
    return colors;
}

/// By cell, whether it has a twin whose light the change leaves as it is. `brightness` is for Reach.
std::vector<uint8_t> findUnreached(const AreaMap& map, const CellPlan& plan, const Bake& earlier,
                                   std::span<const uint> twins, float brightness) {
    Reach reach{map, earlier, brightness};
    // Rounding alone may add a few cells at an area's edge. If most are new, its grid has changed.
    const auto addIfNew = [&](size_t area, std::vector<AreaId>& rooms) {
        const LsaoGrid& grid = plan.layout->grids[area];
        int margin = 0;
        for (const LsaoBrick& brick :
             std::span{plan.layout->bricks}.subspan(grid.bricks.w, area == 0 ? 0 : brickCountOf(grid)))
            for (const uint twin : twins.subspan(brick.firstCell, cellCountOf(brick)))
                margin += twin == kLsaoNoCell ? 1 : -1;
        if (margin > 0) rooms.push_back(AreaId(area));
    };
    for (const AreaId room : parallelCollect<AreaId>(map.names().size(), 64, addIfNew)) reach.addArea(room);
    reach.spreadThroughExterior();

    std::vector<uint8_t> isUnreached(twins.size());
    const CellSampler cells = earlier.sampler();
    parallelFor(twins.size(), [&](size_t i) {
        const CellSite& site = plan.sites[i];
        if (twins[i] == kLsaoNoCell || reach.has(AreaId(site.area))) return;
        const float ambient = std::max(std::ranges::max(cells.faces(twins[i])), kDarkest);
        isUnreached[i] = site.area != 0 || reach.changeAt(site.centre, site.size, ambient) <= kNegligible * ambient;
    });
    return isUnreached;
}

}  // namespace

std::vector<uint> findTwins(const AreaMap& map, const CellPlan& plan, const Bake& earlier) {
    std::map<std::string, const LsaoGrid*> byName;
    for (size_t area = 0; area < earlier.areas->names().size(); ++area)
        byName[earlier.areas->names()[area]] = &earlier.layout->grids[area];
    std::vector<const LsaoGrid*> grids;
    grids.reserve(plan.layout->grids.size());
    for (const std::string& name : map.names()) grids.push_back(byName[name]);
    grids.push_back(&earlier.layout->grids.back());

    const SiteSampler cells{*earlier.layout, earlier.cellWords};
    std::vector<uint> twins(plan.sites.size(), kLsaoNoCell);
    parallelFor(twins.size(), [&](size_t i) {
        const CellSite& site = plan.sites[i];
        const LsaoGrid* old = grids[site.grid];
        const LsaoGrid& own = plan.layout->grids[site.grid];
        if (!old || old->cellSize != own.cellSize ||
            distance(vec3{old->axisX}, vec3{own.axisX}) + distance(vec3{old->axisY}, vec3{own.axisY}) > 0.001f)
            return;
        const vec3 at = cells.lsaoGridPosition(*old, site.centre);
        if (distance(at, round(at)) < 0.01f)
            twins[i] = cells.findPart(*old, ivec3{round(at)}, cells.partOfNeighbour(site, 13));
    });
    return twins;
}

KeptCells keepCells(const AreaMap& map, const CellPlan& plan, const Bake& earlier, std::span<const uint> twins) {
    KeptCells kept{findUnreached(map, plan, earlier, twins, kWallBrightness),
                   std::vector<uint>(cellWordCount(twins.size()))};
    parallelFor(twins.size(), [&](size_t i) {
        if (!kept.has(i)) return;
        std::memcpy(reinterpret_cast<char*>(kept.cellWords.data()) + kAmbientCellBytes * i,
                    reinterpret_cast<const char*>(earlier.cellWords.data()) + kAmbientCellBytes * twins[i],
                    kAmbientCellBytes);
    });
    return kept;
}

// An opening can show what the layer had where the ambient has changed. A lamp makes that far brighter than a night
// sky.
KeptCells keepColors(const AreaMap& map, const CellPlan& plan, const Bake& earlier, const ColorLayer& layer,
                     float skyBeside) {
    constexpr float kFaintestSky = 1e-6f;
    const std::vector<uint> twins = findTwins(map, plan, earlier);
    KeptCells kept{findUnreached(map, plan, earlier, twins, kWallBrightness),
                   colorsOfTwins(layer, *earlier.layout, twins)};
    const auto facesOf = [&](size_t cell) { return std::span{kept.cellWords}.subspan(6 * cell, 6); };
    float brightest = 0;
    for (size_t cell = 0; cell < twins.size(); ++cell)
        if (!kept.has(cell))
            for (const uint color : facesOf(cell)) brightest = std::max(brightest, maxOf(lsaoDecodeColor(color)));
    if (const float brightness = brightest / std::max(skyBeside, kFaintestSky); brightness > kWallBrightness)
        kept.isKept = findUnreached(map, plan, earlier, twins, brightness);
    parallelFor(twins.size(), [&](size_t cell) {
        if (!kept.has(cell)) std::ranges::fill(facesOf(cell), 0);
    });
    return kept;
}

std::array<std::shared_ptr<const ColorLayer>, 2> carryLayersOver(const CellPlan& plan, const Bake& earlier,
                                                                 std::span<const uint> twins) {
    std::array<std::shared_ptr<const ColorLayer>, 2> layers;
    for (size_t i = 0; i < layers.size(); ++i) {
        if (earlier.layer(i).isDark()) continue;
        auto groups = groupsOf(earlier.layers[i]);  // the sun's layer is its own one group
        for (auto& group : groups)
            group = std::make_shared<ColorLayer>(
                ColorLayer{.words = packLayer(*plan.layout, colorsOfTwins(*group, *earlier.layout, twins)),
                           .toSun = group->toSun,
                           .group = group->group});
        layers[i] = joinGroups(*plan.layout, std::move(groups));
    }
    return layers;
}

}  // namespace lt
