#include "scene/tags/tag_shapes.h"

#include <algorithm>
#include <set>

#include "scene/pieces.h"

namespace lt {
namespace {

constexpr size_t kMaxFootprintPoints = 1000;

PrismShape prismOf(const TagValues& tag) {
    constexpr const char* kForm = "3 to 1000 points, [[x, z], ...], whose outline does not cross itself";
    const std::vector<double> xz = tag.numbers("footprint", kForm);
    std::vector<vec2> outline;
    for (size_t i = 0; i + 1 < xz.size(); i += 2) outline.emplace_back(xz[i], xz[i + 1]);
    const bool wellFormed = xz.size() % 2 == 0 && outline.size() <= kMaxFootprintPoints;
    const std::vector<Triangle> cap = wellFormed ? fillOutline(outline) : std::vector<Triangle>{};
    if (cap.empty()) tag.reject("footprint", kForm);
    const auto height = tag.number("height", 0, 1e6);
    if (!height) tag.fail("it has a footprint and no height; add one");
    return {std::move(outline), float(*height)};
}

std::vector<Triangle> listedTriangles(const TagValues& tag) {
    constexpr const char* kForm = "nine numbers for each triangle";
    const std::vector<double> numbers = tag.numbers("triangles", kForm);
    if (numbers.size() % 9 != 0) tag.reject("triangles", kForm);
    std::vector<Triangle> triangles(numbers.size() / 9);
    for (size_t i = 0; i < numbers.size(); ++i) triangles[i / 9][i / 3 % 3][int(i % 3)] = float(numbers[i]);
    return triangles;
}

Json listOf(dvec3 v) {
    return {rounded(v.x), rounded(v.y), rounded(v.z)};
}

}  // namespace

double rounded(double value, double steps) {
    return std::round(value * steps) / steps + 0.0;
}

bool hasShape(const Json& tag) {
    return std::ranges::any_of(kShapeKeys, [&](const char* key) { return tag.contains(key); });
}

void removeShape(Json& tag) {
    if (!tag.is_object()) return;
    for (const char* key : kShapeKeys) tag.erase(key);
    tag.erase("height");
}

std::vector<Triangle> centredBox(vec3 size) {
    const auto box = boxTriangles({-size / 2.0f, size / 2.0f});
    return {box.begin(), box.end()};
}

VolumeShape readShape(const TagValues& tag, std::string_view key) {
    if (key == "footprint") return prismOf(tag);
    if (key == "triangles") return MeshShape{listedTriangles(tag)};
    const auto size = tag.numbers("box", 3, "[x, y, z]");
    if (std::ranges::min(size) < 0) tag.reject("box", "sizes that are not negative");
    return BoxShape{{size[0], size[1], size[2]}};
}

Json keysOf(const VolumeShape& shape) {
    if (const auto* box = std::get_if<BoxShape>(&shape)) return {{"box", listOf(box->size)}};
    Json list = Json::array();
    if (const auto* prism = std::get_if<PrismShape>(&shape)) {
        for (const vec2 point : prism->footprint) list.push_back({rounded(point.x), rounded(point.y)});
        return {{"footprint", list}, {"height", rounded(prism->height)}};
    }
    for (const Triangle& triangle : std::get<MeshShape>(shape).triangles) {
        Json& numbers = list.emplace_back();
        for (int i = 0; i < 9; ++i) numbers.push_back(rounded(triangle[i / 3][i % 3]));
    }
    return {{"triangles", list}};
}

VolumeShape roundedShape(VolumeShape shape) {
    const auto roundAll = [](auto& vector) {
        for (int i = 0; i < vector.length(); ++i) vector[i] = float(rounded(vector[i]));
    };
    if (auto* box = std::get_if<BoxShape>(&shape)) {
        roundAll(box->size);
    } else if (auto* prism = std::get_if<PrismShape>(&shape)) {
        std::ranges::for_each(prism->footprint, roundAll);
        prism->height = float(rounded(prism->height));
    } else {
        for (Triangle& triangle : std::get<MeshShape>(shape).triangles)
            std::ranges::for_each(triangle.corners, roundAll);
    }
    return shape;
}

std::vector<Triangle> trianglesOf(const VolumeShape& shape) {
    if (const auto* box = std::get_if<BoxShape>(&shape)) return centredBox(box->size);
    if (const auto* prism = std::get_if<PrismShape>(&shape))
        return extrude(fillOutline(prism->footprint), {0, prism->height, 0});
    return std::get<MeshShape>(shape).triangles;
}

void noteShape(Volume& volume, const VolumeShape& shape) {
    volume.isBox = std::holds_alternative<BoxShape>(shape);
    if (const auto* prism = std::get_if<PrismShape>(&shape)) volume.footprint = prism->footprint;
}

MeshShape unionShape(const std::vector<Polyhedron>& parts) {
    // Parts that shared an edge would be welded into one, so each grows a hair at a time until it shares no corner.
    constexpr float kHair = 0.0003f;
    constexpr int kMaxHairs = 24;
    const auto keyOf = [](vec3 corner) { return std::array{rounded(corner.x), rounded(corner.y), rounded(corner.z)}; };
    std::set<std::array<double, 3>> taken;
    std::vector<Triangle> triangles;
    for (const Polyhedron& part : parts) {
        std::vector<Triangle> own = part.triangles();
        const auto touches = [&](const Triangle& t) {
            return std::ranges::any_of(t.corners, [&](vec3 corner) { return taken.contains(keyOf(corner)); });
        };
        for (int hairs = 1; hairs <= kMaxHairs && std::ranges::any_of(own, touches); ++hairs)
            own = part.grown(float(hairs) * kHair).triangles();
        for (const Triangle& t : own)
            for (const vec3 corner : t.corners) taken.insert(keyOf(corner));
        triangles.insert(triangles.end(), own.begin(), own.end());
    }
    return {std::move(triangles)};
}

}  // namespace lt
