#include "lsao/file/tables.h"

namespace lt::file {
namespace {

struct PortalRecord {
    uint16_t back;
    uint16_t front;
    uint open;
    mat3 axes;
    vec3 centre;
    vec3 halfSize;
    vec2 throat;
};

static_assert(sizeof(PortalRecord) == 76 && sizeof(Triangle) == 36);

std::vector<Triangle> readTriangles(Reader& in) {
    auto triangles = in.array<std::vector<Triangle>>();
    require(std::ranges::all_of(triangles, inRange<Triangle>), "a position is out of range");
    return triangles;
}

Polyhedron readPart(Reader& in) {
    Polyhedron part{readTriangles(in)};
    require(!part.triangles().empty(), "a shape is empty");
    return part;
}

PlaneTree readAir(Reader& in, size_t areaCount) {
    PlaneTree air;
    air.nodes = in.array<std::vector<PlaneTree::Node>>();
    air.root = in.value<int>();
    // A node links only to earlier ones, so every walk ends.
    const auto check = [&](int link, size_t before) {
        require(link >= 0 ? size_t(link) < before : size_t(-1 - link) < areaCount || -1 - link == kHiddenAir,
                "the tree of the air is broken");
    };
    for (size_t i = 0; i < air.nodes.size(); ++i)
        for (const int link : {air.nodes[i].above, air.nodes[i].below}) check(link, i);
    check(air.root, air.nodes.size());
    return air;
}

}  // namespace

void writeAreas(Writer& out, const AreaMap& areas) {
    out.value(uint(areas.names().size()));
    for (const std::string& name : areas.names()) out.array(name);
    out.value(uint(areas.parts().size()));
    for (const AreaPart& part : areas.parts()) {
        out.value(uint(part.area));
        out.array(part.shape.triangles());
        out.value(uint{part.isHandle});
    }
    out.value(uint(areas.portals().size()));
    for (const Portal& portal : areas.portals()) {
        out.array(portal.name);
        out.value(PortalRecord{uint16_t(portal.back), uint16_t(portal.front), portal.open, portal.axes, portal.centre,
                               portal.halfSize, portal.throat});
        out.value(portal.firstOpening.value_or(-1.0f));
        out.value(uint{portal.isInferred});
        out.value(uint(portal.parts.size()));
        for (const Polyhedron& part : portal.parts) out.array(part.triangles());
    }
    out.array(areas.fences().triangles());
    out.array(areas.air().nodes);
    out.value(areas.air().root);
}

AreaMap readAreas(Reader& in) {
    std::vector<std::string> names(in.count(sizeof(uint)));
    require(!names.empty() && names.size() <= kMaxAreas, "the number of areas is wrong");
    for (std::string& name : names) name = in.array<std::string>();

    std::vector<AreaPart> parts;
    for (uint left = in.count(sizeof(uint)); left > 0; --left) {
        const uint area = in.value<uint>();
        require(area < names.size(), "a shape has no area");
        parts.push_back({AreaId(area), readPart(in), in.version >= 3 && in.value<uint>() != 0});
    }

    std::vector<Portal> portals(in.count(sizeof(PortalRecord)));
    require(portals.size() <= kMaxPortals, "the number of portals is wrong");
    for (Portal& portal : portals) {
        auto name = in.array<std::string>();
        const auto r = in.value<PortalRecord>();
        require(r.back < names.size() && r.front < names.size(), "a portal has no area");
        require(inRange(r.axes) && inRange(r.centre) && inRange(r.halfSize) && inRange(r.throat),
                "a portal is out of range");
        portal = {std::move(name), AreaId(r.back), AreaId(r.front), r.open != 0, {},
                  r.axes,          r.centre,       r.halfSize,      r.throat};
        if (const float opening = in.version >= 2 ? in.value<float>() : -1; opening >= 0)
            portal.firstOpening = std::min(opening, 1.0f);
        portal.isInferred = in.version >= 3 && in.value<uint>() != 0;
        for (uint left = in.count(sizeof(uint)); left > 0; --left) portal.parts.push_back(readPart(in));
        require(!portal.parts.empty(), "a portal has no shape");
    }
    Fences fences{readTriangles(in)};
    AreaMap map{std::move(names), std::move(parts), std::move(portals), std::move(fences)};
    if (in.version >= 3) map.setAir(readAir(in, map.names().size()));
    return map;
}

}  // namespace lt::file
