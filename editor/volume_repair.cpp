#include "editor/volume_repair.h"

#include <fmt/core.h>

#include <map>
#include <set>

#include "geometry/union_find.h"
#include "scene/pieces.h"
#include "scene/tags/tag_shapes.h"

namespace lt {
namespace {

class Repair {
public:
    Repair(Inference& inference, size_t savedVolumes, const Level& level)
        : inference_{inference},
          saved_{int(savedVolumes)},
          level_{level},
          scene_{*level.scene},
          joined_{inference.volumes.size()} {
        for (const Node& node : scene_.nodes) names_.insert(node.name);
        for (const AreaTag& tag : scene_.areas)
            if (const auto entry = entryOf(tag.volume)) rooms_[tag.volume.name] = *entry;
    }

    void repair(const Finding& fault, bool joinsRooms) {
        // The faults of saved volumes are left for the user to see.
        if (std::ranges::none_of(fault.between, [&](AreaId area) { return isNewRoom(area); })) return;
        const bool canJoin = std::ranges::count_if(fault.between, [&](AreaId area) { return isNewRoom(area); }) >= 2;
        const bool isRemoval = fault.fix && !fault.fix->placement;
        if (canJoin && !isRemoval && (joinsRooms || !fault.fix))
            join(fault.between);
        else if (fault.fix)
            cover(fault);
        else
            return;
        changed_.push_back(fault.bounds.grown(1));
    }

    std::vector<Box> finish() {
        for (size_t i = 0; i < inference_.volumes.size(); ++i) {
            std::vector<std::string>& joins = inference_.volumes[i].joins;
            for (std::string& name : joins) name = leaderOf(name);
            if (!joins.empty() && joins[0] == joins[1]) removed_.insert(i);
        }
        std::map<std::string, std::vector<Polyhedron>> unions;
        for (const AreaPart& part : level_.areas->parts())
            if (isNewRoom(part.area)) unions[leaderOf(level_.areas->name(part.area))].push_back(part.shape);
        std::set<std::string> grown;
        for (const auto& [name, entry] : rooms_) {
            if (joined_.rootOf(entry) == entry) continue;
            removed_.insert(entry);
            grown.insert(leaderOf(name));
        }
        for (const std::string& name : grown)
            inference_.volumes[rooms_.at(name)].placed = {.shape = unionShape(unions[name])};
        for (auto i = removed_.rbegin(); i != removed_.rend(); ++i) {
            --(inference_.volumes[*i].kind == VolumeKind::Portal ? inference_.portals : inference_.areas);
            inference_.volumes.erase(inference_.volumes.begin() + ptrdiff_t(*i));
        }
        return std::move(changed_);
    }

private:
    /// Its place among the inference's volumes.
    std::optional<size_t> entryOf(const Volume& volume) const {
        return volume.sideIndex >= saved_ ? std::optional{size_t(volume.sideIndex - saved_)} : std::nullopt;
    }

    bool isNewRoom(AreaId area) const { return rooms_.contains(level_.areas->name(area)); }

    /// The room that this one has become part of.
    std::string leaderOf(const std::string& name) {
        return rooms_.contains(name) ? inference_.volumes[joined_.rootOf(rooms_.at(name))].name : name;
    }

    /// The first two new rooms among them. The earlier name stays.
    void join(std::vector<AreaId> areas) {
        std::erase_if(areas, [&](AreaId area) { return !isNewRoom(area); });
        joined_.joinUnderLower(rooms_.at(level_.areas->name(areas[0])), rooms_.at(level_.areas->name(areas[1])));
    }

    void cover(const Finding& fault) {
        const Finding::Fix fix = fault.fix.value_or(Finding::Fix{});
        std::optional<size_t> entry;
        if (const auto portal = fix.portal ? findVolume(scene_, *fix.portal) : std::nullopt) {
            entry = entryOf(scene_.portals[*portal].volume);
            if (!entry || !touched_.insert(*entry).second) return;  // the next round sees what is left
        }
        if (!fix.placement) {
            if (entry) absorb(*entry, fault.nodes.back());
            return;
        }

        const std::string name = entry ? inference_.volumes[*entry].name : freshName();
        inference_.portals += size_t(!entry);
        NewVolume& portal = entry ? inference_.volumes[*entry] : inference_.volumes.emplace_back();
        portal.kind = VolumeKind::Portal;
        portal.name = name;
        portal.placed = {fix.placement->centre, fix.placement->axes, BoxShape{fix.placement->size}};
        portal.joins = {level_.areas->name(fault.between[0]), level_.areas->name(fault.between[1])};
    }

    /// Removes a portal, and grows the one that it doubles over it.
    void absorb(size_t entry, const std::string& twinNode) {
        const auto twin =
            std::ranges::find(scene_.portals, twinNode, [](const PortalTag& tag) { return tag.volume.node; });
        const auto twinEntry = twin == scene_.portals.end() ? std::nullopt : entryOf(twin->volume);
        if (twinEntry && !touched_.insert(*twinEntry).second) return;
        removed_.insert(entry);
        if (!twinEntry) return;
        const mat3 axes = placementOf(twin->volume).axes;
        Box box = boundsIn(axes, twin->volume.triangles);
        for (const PortalTag& tag : scene_.portals)
            if (entryOf(tag.volume) == entry) box.add(boundsIn(axes, tag.volume.triangles));
        inference_.volumes[*twinEntry].placed = {axes * box.centre(), axes, BoxShape{box.size()}};
    }

    std::string freshName() {
        for (int number = 1;; ++number)
            if (std::string name = fmt::format("opening_{}", number); names_.insert(name).second) return name;
    }

    Inference& inference_;
    int saved_;
    const Level& level_;
    const Scene& scene_;
    std::set<std::string> names_;
    std::map<std::string, size_t> rooms_;  ///< the entry of each new room
    UnionFind joined_;                     ///< of those entries
    std::set<size_t> touched_, removed_;
    std::vector<Box> changed_;
};

}  // namespace

std::vector<Box> repairVolumes(Inference& inference, size_t savedVolumes, const Level& level,
                               const std::vector<Finding>& faults, bool joinsRooms) {
    Repair repair{inference, savedVolumes, level};
    for (const Finding& fault : faults) repair.repair(fault, joinsRooms);
    return repair.finish();
}

}  // namespace lt
