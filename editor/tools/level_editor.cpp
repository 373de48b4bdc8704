#include "editor/tools/level_editor.h"

#include <fmt/core.h>

#include "base/error.h"
#include "scene/pieces.h"
#include "scene/sections.h"

namespace lt {
namespace {

/// Corners that stand within this of one upright line move together. The parts of one volume are a hair apart.
constexpr float kSameColumn = 0.02f;

float levelDistance(vec3 a, vec3 b) {
    return length((a - b) * vec3{1, 0, 1});
}

std::optional<Loop> soleFootprint(const std::vector<Polyhedron>& parts) {
    return parts.size() == 1 ? footprintOf(parts[0]) : std::nullopt;
}

/// Slabs over the sections of the parts.
std::vector<Polyhedron> slabsOver(const std::vector<Polyhedron>& parts, vec4 plane) {
    constexpr float kDepth = 0.2f;
    const vec3 normal{plane};
    std::vector<Polyhedron> slabs;
    for (const Polyhedron& part : parts) {
        for (Loop& loop : sectionOf(part, plane)) {
            for (vec3& corner : loop) corner -= normal * (kDepth / 2);
            if (const auto cap = fillLoop(loop, normal); !cap.empty())
                slabs.emplace_back(extrude(cap, normal * kDepth));
        }
    }
    return slabs;
}

}  // namespace

std::vector<size_t> volumesOf(const Level& level, AreaId area) {
    std::vector<size_t> volumes;
    for (size_t i = 0; i < level.volumeAreas.size(); ++i)
        if (level.volumeAreas[i] == area) volumes.push_back(i);
    std::ranges::stable_sort(volumes, std::greater{}, [&](size_t i) {
        const vec3 size = boundsOf(level.scene->areas[i].volume.triangles).size();
        return size.x * size.y * size.z;
    });
    return volumes;
}

std::vector<Polyhedron> partsOf(const Level& level, AreaId area) {
    std::vector<Polyhedron> parts;
    for (const AreaPart& part : level.areas->parts())
        if (part.area == area) parts.push_back(part.shape);
    return parts;
}

std::optional<AreaId> areaOf(const Level& level, const VolumeRef& volume) {
    const std::optional<size_t> index =
        volume.kind == VolumeKind::Area ? findVolume(*level.scene, volume) : std::nullopt;
    return index ? std::optional{level.volumeAreas[*index]} : std::nullopt;
}

std::vector<FootprintCorner> footprintCornersOf(const Volume& volume) {
    constexpr float kMinHeight = 0.3f;
    const std::vector<Polyhedron> parts = partsOf(volume).parts;
    std::vector<FootprintCorner> corners;
    if (const std::optional<Loop> floor = soleFootprint(parts)) {
        const vec3 rise{0, parts[0].bounds().size().y, 0};
        for (size_t i = 0; i < floor->size(); ++i) {
            const Segment wall{(*floor)[i], (*floor)[(i + 1) % floor->size()]};
            corners.push_back({{wall.from, wall.from + rise}});
            corners.push_back({{wall.at(0.5f), wall.at(0.5f) + rise}, true});
        }
        return corners;
    }
    for (const Polyhedron& part : parts) {
        for (Segment edge : creasesOf(part.triangles())) {
            if (edge.from.y > edge.to.y) std::swap(edge.from, edge.to);
            const auto buries = [&](const Polyhedron& other) {
                return other.nearestFace(edge.at(0.5f)).height < -kSameColumn;
            };
            const auto isSame = [&](const FootprintCorner& c) {
                return levelDistance(c.edge.from, edge.from) < kSameColumn;
            };
            if (levelDistance(edge.from, edge.to) < kSameColumn && edge.length() > kMinHeight &&
                std::ranges::none_of(parts, buries) && std::ranges::none_of(corners, isSame))
                corners.push_back({edge});
        }
    }
    return corners;
}

AreaId LevelEditor::existingArea(const VolumeRef& ref) const {
    return level_.volumeAreas[indexOf(ref)];
}

std::string LevelEditor::drawnName(AreaId area) const {
    const auto volume = std::ranges::find(level_.volumeAreas, area);
    return area == AreaId::Exterior || volume == level_.volumeAreas.end()
               ? level_.areas->name(area)
               : withoutCopySuffix(level_.scene->areas[volume - level_.volumeAreas.begin()].volume.name);
}

void LevelEditor::retarget(const std::vector<AreaId>& changed, const NameAt& nameAt) {
    const Scene& scene = *level_.scene;
    const auto isChanged = [&](AreaId area) { return std::ranges::count(changed, area) > 0; };
    // The number of a namesake may change too.
    const auto isTouched = [&](AreaId area) { return isChanged(area) || level_.areas->name(area) != drawnName(area); };
    const auto nameOf = [&](AreaId area, vec3 near) { return isChanged(area) ? nameAt(area, near) : drawnName(area); };
    for (size_t i = 0; i < scene.portals.size(); ++i) {
        const Portal& portal = level_.areas->portals()[i];
        if (scene.portals[i].joins.empty() || (!isTouched(portal.back) && !isTouched(portal.front))) continue;
        const std::vector joins{nameOf(portal.back, portal.centre), nameOf(portal.front, portal.centre)};
        setKeys(refTo(scene, VolumeKind::Portal, i),
                {{"joins", joins[0].empty() || joins[1].empty() ? Json{} : Json(joins)}});
    }
    const auto force = [&](int node, const std::string& name) {
        entryByName(scene.nodeName(node))["LT_object"]["visArea"] = name.empty() ? Json{} : Json(name);
    };
    // From the last to the first, so that a parent with surfaces of its own has the last word on its visArea.
    for (size_t i = scene.instances.size(); i-- > 0;) {
        const Instance& instance = scene.instances[i];
        const std::optional<AreaId> forced = level_.forcedAreas[i];
        if (!forced || !isChanged(*forced)) continue;
        const auto [first, last] = level_.geometry->surfacesOf(InstanceId(i));
        const std::string name =
            nameAt(*forced, first < last ? level_.geometry->surfaces[first].triangle.centre() : vec3{0});
        for (int node = instance.node; node >= 0; node = scene.nodes[node].parent)
            if (node == instance.node || scene.nodes[node].visArea == instance.forcedArea) force(node, name);
    }
}

void LevelEditor::setWholeKeys(const VolumeRef& ref, const Json& keys) {
    if (ref.kind != VolumeKind::Area || existingArea(ref) == AreaId::Exterior) return setKeys(ref, keys);
    for (const size_t volume : volumesOf(level_, existingArea(ref))) setKeys(refToArea(volume), keys);
}

VolumeRef LevelEditor::rename(const VolumeRef& ref, const std::string& name) {
    if (ref.kind != VolumeKind::Area || existingArea(ref) == AreaId::Exterior) {
        setKeys(ref, {{"name", name}});
        return {ref.kind, name, ref.node};
    }
    const AreaId area = existingArea(ref);
    const std::vector<std::string>& names = level_.areas->names();
    if (const auto other = std::ranges::find(names, withoutCopySuffix(name));
        other != names.end() && AreaId(other - names.begin()) != area)
        throw InputError{fmt::format("there is an area '{}' already; choose another name, or merge the two", *other)};
    setWholeKeys(ref, {{"name", name}});
    retarget({area}, [&](AreaId, vec3) { return name; });
    return {ref.kind, name, ref.node};
}

void LevelEditor::removeWhole(const VolumeRef& ref) {
    if (ref.kind != VolumeKind::Area || existingArea(ref) == AreaId::Exterior) return remove(ref);
    const AreaId area = existingArea(ref);
    for (const size_t volume : volumesOf(level_, area)) remove(refToArea(volume));
    retarget({area}, [](AreaId, vec3) { return ""; });
    hasEmptiedRoom_ = true;
}

void LevelEditor::removeForInference(const std::vector<VolumeRef>& areas) {
    for (const VolumeRef& ref : areas) {
        const AreaId area = existingArea(ref);
        for (size_t i = 0; i < level_.scene->portals.size(); ++i) {
            const Portal& portal = level_.areas->portals()[i];
            if (level_.isInferredPortal(PortalId(i)) && (portal.back == area || portal.front == area))
                remove(refTo(*level_.scene, VolumeKind::Portal, i));
        }
        removeWhole(ref);
    }
}

VolumeRef LevelEditor::merge(const std::vector<VolumeRef>& areas) {
    std::vector<AreaId> merged;
    std::vector<Polyhedron> parts;
    for (const VolumeRef& ref : areas) {
        const AreaId area = existingArea(ref);
        if (area == AreaId::Exterior || std::ranges::count(merged, area) > 0) continue;
        merged.push_back(area);
        std::ranges::move(partsOf(level_, area), std::back_inserter(parts));
    }
    if (merged.size() < 2) throw InputError{"select two or more areas to merge"};
    for (size_t i = 0; i < level_.scene->portals.size(); ++i) {
        const Portal& portal = level_.areas->portals()[i];
        if (std::ranges::count(merged, portal.back) == 0 || std::ranges::count(merged, portal.front) == 0) continue;
        std::ranges::copy(portal.parts, std::back_inserter(parts));
        remove(refTo(*level_.scene, VolumeKind::Portal, i));
    }
    const std::string name = drawnName(merged[0]);
    retarget(merged, [&](AreaId, vec3) -> const std::string& { return name; });
    const size_t kept = volumesOf(level_, merged[0]).front();
    for (const AreaId area : merged)
        for (const size_t volume : volumesOf(level_, area))
            if (volume != kept) remove(refToArea(volume));
    return reshape(refToArea(kept), plainestShape(parts, placementOf(level_.scene->areas[kept].volume).axes));
}

void LevelEditor::splitPortals(AreaId area, vec4 plane, const std::vector<std::string>& names) {
    constexpr float kAlongWall = 0.95f;  // the cosine from which the plane runs along a portal, and not across it
    for (size_t i = 0; i < level_.scene->portals.size(); ++i) {
        const Portal& portal = level_.areas->portals()[i];
        if (!portal.joinsAreas() || (portal.back != area && portal.front != area) ||
            std::abs(dot(portal.axes[2], vec3{plane})) > kAlongWall)
            continue;
        std::array<std::vector<Polyhedron>, 2> halves;
        const vec4 clear = clearOfCorners(plane, portal.parts);
        for (const Polyhedron& part : portal.parts) {
            std::ranges::move(partsUnder(part, clear), std::back_inserter(halves[0]));
            std::ranges::move(partsUnder(part, -clear), std::back_inserter(halves[1]));
        }
        if (halves[0].empty() || halves[1].empty()) continue;
        const VolumeRef ref = refTo(*level_.scene, VolumeKind::Portal, i);
        const PortalTag& tag = level_.scene->portals[i];
        const mat3 axes = placementOf(tag.volume).axes;
        const std::string beyond = drawnName(portal.back == area ? portal.front : portal.back);
        remove(ref);
        for (size_t half = 0; half < halves.size(); ++half) {
            Json keys{{"joins", Json::array({names[half], beyond})}};
            if (!tag.open) keys["open"] = false;
            if (tag.door) keys["door"] = true;
            // The halves of a door keep one name, and so still open together.
            const bool keepsName = half == 0 || portal.firstOpening;
            add(VolumeKind::Portal, keepsName ? ref.name : freshName(ref.name), plainestShape(halves[half], axes),
                keys);
        }
    }
}

VolumeRef LevelEditor::split(const VolumeRef& ref, vec4 plane) {
    const AreaId area = existingArea(ref);
    const std::vector<Polyhedron> parts = partsOf(level_, area);
    plane = clearOfCorners(plane, parts);
    std::vector<Polyhedron> under;
    std::vector<Polyhedron> above;
    for (const Polyhedron& part : parts) {
        std::ranges::move(partsUnder(part, plane), std::back_inserter(under));
        std::ranges::move(partsUnder(part, -plane), std::back_inserter(above));
    }
    if (under.empty() || above.empty())
        throw InputError{fmt::format("the plane does not cut '{}'; move it into the area", ref.name)};

    const std::vector<size_t> volumes = volumesOf(level_, area);
    const AreaTag& tag = level_.scene->areas[volumes[0]];
    const mat3 axes = placementOf(tag.volume).axes;
    const std::vector names{drawnName(area), freshName(drawnName(area))};
    retarget({area}, [&](AreaId, vec3 near) { return names[size_t(dot(plane, vec4{near, 1}) > 0)]; });
    splitPortals(area, plane, names);
    for (const size_t volume : std::span{volumes}.subspan(1)) remove(refToArea(volume));
    add(VolumeKind::Area, names[1], plainestShape(above, axes),
        tag.cellSize ? Json{{"cellSize", rounded(*tag.cellSize)}} : Json::object());
    if (const std::vector<Polyhedron> slabs = slabsOver(parts, plane); !slabs.empty())
        add(VolumeKind::Portal, freshName("cut"), plainestShape(slabs, axes), {{"joins", names}});
    return reshape(refToArea(volumes[0]), plainestShape(under, axes));
}

VolumeRef LevelEditor::moveCorner(const VolumeRef& ref, const FootprintCorner& corner, vec3 to) {
    const Volume& volume = volumeAt(*level_.scene, ref.kind, indexOf(ref));
    const vec3 from = corner.edge.from;
    const vec3 shift = (to - from) * vec3{1, 0, 1};
    std::vector<Polyhedron> parts = partsOf(volume).parts;
    if (std::optional<Loop> floor = soleFootprint(parts)) {
        const auto handleAt = [&](const vec3& at) {
            const vec3 next = (*floor)[(&at - floor->data() + 1) % floor->size()];
            return levelDistance(corner.isNew ? (at + next) / 2.0f : at, from);
        };
        const auto nearest = std::ranges::min_element(*floor, {}, handleAt);
        *(corner.isNew ? floor->insert(nearest + 1, from) : nearest) += shift;
        // A corner that is dropped on its neighbour goes.
        for (size_t i = floor->size(); i-- > 0 && floor->size() > 3;)
            if (levelDistance((*floor)[i], (*floor)[(i + 1) % floor->size()]) < kSameColumn)
                floor->erase(floor->begin() + ptrdiff_t(i));
        const std::vector<Triangle> cap = fillLoop(*floor, {0, 1, 0});
        if (cap.empty()) throw InputError{"the footprint would cross itself; move the corner less far"};
        parts = {Polyhedron{extrude(cap, {0, parts[0].bounds().size().y, 0})}};
    } else {
        for (Polyhedron& part : parts) {
            std::vector<Triangle> triangles = part.triangles();
            for (Triangle& triangle : triangles)
                for (vec3& at : triangle.corners)
                    if (levelDistance(at, from) < kSameColumn) at += shift;
            part = Polyhedron{std::move(triangles)};
            if (!(part.volume() > 0))
                throw InputError{"that would turn the shape inside out; move the corner less far"};
        }
    }
    return reshape(ref, plainestShape(parts, placementOf(volume).axes));
}

VolumeRef LevelEditor::addSceneBox(AreaId area, const Look& look) {
    const std::vector<size_t> volumes = volumesOf(level_, area);
    if (volumes.empty()) throw InputError{"the camera is in no area; add a scene box in the Edit panel"};
    const mat3 axes = placementOf(level_.scene->areas[volumes[0]].volume).axes;
    return add(VolumeKind::SceneBox, level_.areas->name(area), plainestShape(partsOf(level_, area), axes),
               keysOf(look));
}

}  // namespace lt
