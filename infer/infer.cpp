#include "infer/infer.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "infer/hull_shapes.h"
#include "infer/openings.h"
#include "infer/untagged_air.h"
#include "scene/tags/tag_shapes.h"

namespace lt {
namespace {

using namespace infer;

/// By storey, then row by row: an order that neither the file's order nor a small edit changes.
auto placeInOrder(const Box& box) {
    return std::tuple{std::lround(box.min.y / 1.3f + 0.21f), std::lround(box.centre().z + 0.21f), box.centre().x};
}

class Writer {
public:
    Writer(const Level& level, const Obstacles& obstacles, InferScope scope)
        : level_{level},
          obstacles_{obstacles},
          scope_{scope},
          taken_{level.areas->names().begin(), level.areas->names().end()} {
        for (const Portal& portal : level.areas->portals()) taken_.insert(portal.name);
        for (const Node& node : level.scene->nodes) taken_.insert(withoutCopySuffix(node.name));
    }

    void addSite(const Rooms& rooms, const std::vector<std::vector<Hull>>& hulls, std::vector<Opening> openings,
                 const mat3& axes) {
        std::vector<std::string> names(hulls.size());
        std::vector<size_t> order;
        for (size_t owner = 0; owner < hulls.size(); ++owner) {
            if (const std::optional<AreaId> tagged = rooms.tagged[owner]) names[owner] = level_.areas->name(*tagged);
            if (!hulls[owner].empty()) order.push_back(owner);
        }
        std::ranges::stable_sort(order, {}, [&](size_t owner) { return placeInOrder(hulls[owner][0].box); });
        for (const size_t owner : order) {
            const bool isNew = names[owner].empty();
            if (isNew) names[owner] = freshName("room");
            result.areas += size_t(isNew);
            // A suffix makes it a further volume of a tagged area. This one is past the scene's own copies.
            result.volumes.push_back(
                {VolumeKind::Area, isNew ? names[owner] : names[owner] + ".100", shapeOf(hulls[owner], axes)});
        }

        std::ranges::stable_sort(openings, {}, [&](const Opening& o) {
            const vec3 at = o.axes * o.box.centre() * axes;
            return placeInOrder({at, at});
        });
        for (const Opening& opening : openings) {
            const auto [first, second] = std::minmax(names[opening.between.first], names[opening.between.second]);
            const bool isTagsOwn = rooms.tagged[opening.between.first] && rooms.tagged[opening.between.second];
            if (first.empty() || (isTagsOwn && scope_ != InferScope::Everything)) continue;
            const vec3 size = opening.box.size();
            const bool isDoor = opening.axes[1].y > 0.9f && size.y > 1.7f && size.x < 2;
            const vec3 centre = opening.axes * opening.box.centre();
            const bool hasLeaf = obstacles_.hasLeafIn(Box{centre, centre}.grown(size.z / 2));
            result.volumes.push_back({VolumeKind::Portal,
                                      freshName(hasLeaf            ? "doorway"
                                                : opening.isGlazed ? "window"
                                                : isDoor           ? "doorway"
                                                                   : "opening"),
                                      {centre, opening.axes, BoxShape{size}},
                                      {first, second}});
            ++result.portals;
        }
    }

    Inference result;

private:
    std::string freshName(const std::string& stem) {
        for (;;)
            if (std::string name = fmt::format("{}_{}", stem, ++numbers_[stem]); !taken_.contains(name)) return name;
    }

    const Level& level_;
    const Obstacles& obstacles_;
    InferScope scope_;
    std::set<std::string> taken_;
    std::map<std::string, int> numbers_;
};

}  // namespace

Inference inferVolumes(const Level& level, const Tracer& tracer, InferScope scope, const Progress& progress) {
    constexpr const char* kStage = "inferring areas";
    report(progress, kStage, 0);

    // A tagged level is searched only where it has air that no volume holds, which as a rule is nowhere.
    const bool searchesAll = scope == InferScope::Everything || level.areas->parts().empty();
    const std::vector<vec3> untagged = searchesAll ? std::vector<vec3>{} : findUntaggedAir(level, tracer);
    if (!searchesAll && untagged.empty()) return {};
    const Obstacles obstacles{level, tracer};
    std::vector<Site> sites = findSites(obstacles);
    if (!searchesAll) std::erase_if(sites, [&](const Site& site) { return !holdsAny(site, untagged); });
    double work = 0;
    for (const Site& site : sites) work += double(site.size());

    Writer writer{level, obstacles, scope};
    double done = 0;
    for (const Site& site : sites) {
        const auto tell = [&](double fraction) {
            report(progress, kStage, float((done + fraction * double(site.size())) / work));
        };
        tell(0.1);
        const Space space{voxelsFor(site, obstacles), obstacles};
        tell(0.35);
        Rooms rooms = findRooms(site, space, obstacles, *level.areas);
        tell(0.75);
        std::vector<Opening> openings = findOpenings(obstacles, space, *level.areas, rooms);
        tell(0.85);
        writer.addSite(rooms, fitHulls(obstacles, space, rooms), std::move(openings), space.voxels.frame.axes);
        done += double(site.size());
    }
    return std::move(writer.result);
}

}  // namespace lt
