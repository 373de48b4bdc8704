#include "air/rooms/infer.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "air/rooms/hull_shapes.h"
#include "air/rooms/openings.h"
#include "scene/tags/tag_shapes.h"

namespace lt {
namespace {

/// By storey, then row by row: an order that neither the file's order nor a small edit changes.
auto placeInOrder(const Box& box) {
    return std::tuple{std::lround(box.min.y / 1.3f + 0.21f), std::lround(box.centre().z + 0.21f), box.centre().x};
}

class FreshNames {
public:
    FreshNames(const Scene& scene, const AreaMap& areas) : taken_{areas.names().begin(), areas.names().end()} {
        for (const Portal& portal : areas.portals()) taken_.insert(portal.name);
        for (const Node& node : scene.nodes) taken_.insert(withoutCopySuffix(node.name));
    }

    std::string next(const std::string& stem) {
        for (;;)
            if (std::string name = fmt::format("{}_{}", stem, ++numbers_[stem]); !taken_.contains(name)) return name;
    }

private:
    std::set<std::string> taken_;
    std::map<std::string, int> numbers_;
};

const char* stemOf(const Opening& opening, const Walls& walls) {
    const vec3 size = opening.box.size();
    const vec3 centre = opening.axes * opening.box.centre();
    if (walls.hasLeafIn(Box{centre, centre}.grown(size.z / 2))) return "doorway";
    if (opening.isGlazed) return "window";
    return opening.axes[1].y > 0.9f && size.y > 1.7f && size.x < 2 ? "doorway" : "opening";
}

}  // namespace

Inference inferVolumes(const Level& level, const Owners& owners, InferScope scope, const Progress& progress) {
    constexpr const char* kStage = "inferring areas";
    const AirMap& map = airMapOf(*level.geometry, progress);
    const AreaMap& areas = *level.areas;
    if (owners.newRooms.empty() && scope != InferScope::Everything) return {};

    report(progress, kStage, 0.3f);
    const size_t firstNew = areas.names().size();
    const std::vector<Handle> handles = fitHandles(map, owners, firstNew);
    std::vector<size_t> order;
    for (size_t room = 0; room < handles.size(); ++room)
        if (!handles[room].hulls.empty()) order.push_back(room);
    std::ranges::stable_sort(order, {}, [&](size_t room) { return placeInOrder(handles[room].hulls[0].box); });
    FreshNames fresh{*level.scene, areas};
    std::vector<std::string> names = areas.names();
    names.resize(firstNew + handles.size());
    Inference inference{.areas = order.size()};
    for (const size_t room : order) {
        names[firstNew + room] = fresh.next("room");
        inference.volumes.push_back({VolumeKind::Area, names[firstNew + room], shapeOf(handles[room])});
    }

    report(progress, kStage, 0.6f);
    std::vector<Opening> openings = findOpenings(map, findMeetings(map, owners, areas, *level.geometry));
    std::erase_if(openings,
                  [&](const Opening& o) { return o.between[1] < firstNew && scope != InferScope::Everything; });
    std::ranges::stable_sort(openings, {}, [&](const Opening& o) {
        const vec3 at = o.axes * o.box.centre();
        return placeInOrder({at, at});
    });
    for (const Opening& opening : openings)
        inference.volumes.push_back({VolumeKind::Portal,
                                     fresh.next(stemOf(opening, map.walls)),
                                     {opening.axes * opening.box.centre(), opening.axes, BoxShape{opening.box.size()}},
                                     {names[opening.between[0]], names[opening.between[1]]}});
    inference.portals = openings.size();
    return inference;
}

}  // namespace lt
