#include "assets/houses/furniture.h"

namespace lt::houses {

using namespace kit;

Shape openAt(const Shape& shape, float height) {
    Shape open;
    for (size_t i = 0; i < shape.vertices.size(); i += 3) {
        const auto corners = std::span{shape.vertices}.subspan(i, 3);
        if (std::ranges::any_of(corners, [&](const Vertex& v) { return v.position.y != height; }))
            open.vertices.insert(open.vertices.end(), corners.begin(), corners.end());
    }
    return open;
}

Shape tiled(const Box& slab) {
    const ivec3 count = max(ivec3{slab.size().x, 1, slab.size().z}, 1);
    const auto corner = [&](ivec3 index) { return mix(slab.min, slab.max, vec3{index} / vec3{count}); };
    Shape tiles;
    for (int z = 0; z < count.z; ++z)
        for (int x = 0; x < count.x; ++x) tiles.add(Box{corner({x, 0, z}), corner({x + 1, 1, z + 1})});
    return openAt(tiles, slab.min.y);
}

Shape stairs(const Box& flight) {
    constexpr int kSteps = 12;
    Shape steps;
    for (int i = 0; i < kSteps; ++i) {
        Box step = flight;
        step.min.z = glm::mix(flight.min.z, flight.max.z, float(i) / kSteps);
        step.max.z = glm::mix(flight.min.z, flight.max.z, float(i + 1) / kSteps);
        step.max.y = glm::mix(flight.min.y, flight.max.y, float(i + 1) / kSteps);
        steps.add(step);
    }
    return steps;
}

void addProps(GltfWriter& scene, const std::string& room, vec3 at, Random& random) {
    const int oneSided = scene.material({.name = "crate", .color = {0.45f, 0.33f, 0.2f}});
    const int twoSided = scene.material({.name = "sacking", .color = {0.5f, 0.45f, 0.3f}, .doubleSided = true});
    const Shape crate = openAt(block({{-0.35f, 0, -0.35f}, {0.35f, 0.7f, 0.35f}}), 0);
    scene.part(room + " crate", crate.turned(random.between(0, 0.2f)).moved(at), oneSided);
    scene.part(room + " upper crate",
               crate.scaled(vec3{0.6f}).turned(random.between(0, kPi)).moved(at + vec3{0, 0.69f, 0}), oneSided);
    const Shape barrel = openAt(lathe({{0.22f, 0}, {0.3f, 0.45f}, {0.22f, 0.9f}}, 10), 0);
    scene.part(room + " barrel", barrel.moved(at + vec3{0.55f, 0, random.between(-0.2f, 0.2f)}), oneSided);
    scene.part(room + " inside-out sack", block({{-0.3f, 0, 0.3f}, {0.3f, 0.4f, 0.65f}}).flipped().moved(at), twoSided);
}

}  // namespace lt::houses
