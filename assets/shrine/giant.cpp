// The giant: a hunched body under shaggy fur, with masonry built round its limbs and up its back.
#include "assets/shrine/rig.h"
#include "base/random.h"

namespace lt::demos::shrine {
namespace {

using glm::smoothstep;

/// A smooth closed tube through points, each with a radius in w. `lumps` is how far it swells and sinks, in radii.
Shape loft(const std::vector<vec4>& spine, int sides, float lumps = 0) {
    std::vector<vec3> points;
    vec3 across{1, 0, 0};
    for (size_t i = 0; i < spine.size(); ++i) {
        const vec3 along =
            normalize(vec3{spine[std::min(i + 1, spine.size() - 1)] - spine[std::max<size_t>(i, 1) - 1]});
        across = normalize(across - along * dot(across, along));
        for (int side = 0; side < sides; ++side) {
            const float angle = 2 * kPi * float(side) / float(sides);
            const float swell = 1 + lumps * (2 * noise(vec2{side, i} * 0.7f, uint(sides)) - 1);
            points.push_back(vec3{spine[i]} +
                             (across * std::cos(angle) + cross(along, across) * std::sin(angle)) * spine[i].w * swell);
        }
    }
    const int last = int(points.size()) - sides;
    points.insert(points.end(), {vec3{spine.front()}, vec3{spine.back()}});
    std::vector<ivec3> faces;
    for (int side = 0; side < sides; ++side) {
        const int next = (side + 1) % sides;
        for (int ring = 0; ring < last; ring += sides) {
            faces.emplace_back(ring + side, ring + next, ring + sides + next);
            faces.emplace_back(ring + side, ring + sides + next, ring + sides + side);
        }
        faces.emplace_back(last + sides, next, side);
        faces.emplace_back(last + sides + 1, last + side, last + next);
    }
    std::vector<vec3> normals(points.size(), vec3{0});
    for (const ivec3 face : faces)
        for (int k = 0; k < 3; ++k)
            normals[face[k]] += cross(points[face.y] - points[face.x], points[face.z] - points[face.x]);
    Shape shape;
    for (const ivec3 face : faces)
        for (int k = 0; k < 3; ++k) shape.vertices.push_back({points[face[k]], normalize(normals[face[k]])});
    return shape;
}

/// The bake gives what moves no shade of its own, so undersides are painted darker. Moss grows on top.
Shape weathered(Shape shape) {
    for (Vertex& vertex : shape.vertices) {
        const vec3 moss = mix(vec3{1}, vec3{0.7f, 0.82f, 0.5f}, smoothstep(0.7f, 0.95f, vertex.normal.y));
        vertex.color *= vec4{moss * glm::mix(0.4f, 1.0f, smoothstep(-0.9f, 0.2f, vertex.normal.y)), 1};
    }
    return shape;
}

/// The hide with locks of fur that hang from it. They are lit nearly as the hide is, and are paler at their tips.
Shape shaggy(const Shape& hide, int locks, float length, Random& random) {
    Shape fur = hide.tinted(vec3{0.45f});
    std::vector<float> areas{0};
    for (size_t i = 0; i < hide.vertices.size(); i += 3) {
        const Vertex* v = &hide.vertices[i];
        areas.push_back(areas.back() + Triangle{{v[0].position, v[1].position, v[2].position}}.area());
    }
    for (int lock = 0; lock < locks; ++lock) {
        const auto after = std::ranges::upper_bound(areas, areas.back() * (float(lock) + 0.5f) / float(locks));
        const Vertex* v = &hide.vertices[3 * size_t(after - areas.begin() - 1)];
        const vec3 root =
            mix(v[0].position, mix(v[1].position, v[2].position, random.unit()), std::sqrt(random.unit()));
        const vec3 out = normalize(v[0].normal + v[1].normal + v[2].normal);
        const vec3 fall{random.between(-0.3f, 0.3f), -1, random.between(-0.3f, 0.1f)};
        const vec3 down = normalize(fall - out * dot(fall, out) * 0.9f);
        const float size = length * random.between(0.6f, 1.3f);
        const vec3 aside = normalize(cross(down, out) + vec3{1e-3f, 0, 0}) * (0.3f * size);
        const vec3 tip = root + (down + 0.3f * out) * size;
        const std::array base{root + aside - 0.1f * size * out, root + (0.22f * out + 0.2f * down) * size,
                              root - aside - 0.1f * size * out};
        Shape tuft;
        tuft.add(Triangle{{base[0], tip, base[1]}}).add(Triangle{{base[1], tip, base[2]}});
        tuft.add(Triangle{{base[0], base[1], base[2]}});
        const float shade = random.between(0.6f, 1);
        for (Vertex& vertex : tuft.vertices) {
            vertex.normal = normalize(vertex.normal + 2.0f * out);
            vertex.color = {vec3{shade * (vertex.position == tip ? 1 : 0.55f)}, 1};
        }
        fur.add(tuft);
    }
    return fur;
}

/// A worn block about the origin, with a shade of its own.
Shape hewn(vec3 size, Random& random) {
    std::array<vec3, 8> corners{};
    for (int i = 0; i < 8; ++i)
        corners[i] = Box{-size / 2.0f, size / 2.0f}.corner(i) *
                     vec3{random.between(0.84f, 1), random.between(0.84f, 1), random.between(0.84f, 1)};
    Shape stone;
    for (Triangle face : boxTriangles(Box{vec3{0}, vec3{1}})) {
        for (vec3& corner : face.corners) corner = corners[int(corner.x + 2 * corner.y + 4 * corner.z)];
        stone.add(face);
    }
    return stone.tinted(vec3{random.between(0.6f, 1)});
}

/// Blocks round the y axis, whose tops lean in by `lean` radians. They span `arc` of the turn, about +z.
Shape course(float y, float radius, float height, int blocks, float lean, Random& random, float arc = 2 * kPi) {
    Shape ring;
    const float pitch = arc / float(blocks);
    for (int i = 0; i < blocks; ++i)
        ring.add(hewn({1.12f * pitch * radius, height, 0.05f}, random)
                     .turned(-lean, {1, 0, 0})
                     .moved({0, y, radius * random.between(0.96f, 1.04f)})
                     .turned(pitch * (float(i) + 0.5f) - arc / 2));
    return ring;
}

/// The three materials' shapes, each bound to its joint.
class Giant {
public:
    explicit Giant(const Rig& rig) : rig_{rig} {
        addTrunk();
        addHead();
        for (const auto& [side, arm, thigh] : {std::tuple{1.0f, ArmL, ThighL}, {-1.0f, ArmR, ThighR}}) {
            addArm(side, arm);
            addLeg(thigh);
        }
    }

    Shape fur, stone, eyes;

private:
    void grow(int joint, const Shape& hide, int locks, float length, float bend = 0) {
        fur.add(bound(rig_, joint, weathered(shaggy(hide, locks, length, random_)), bend));
    }
    void build(int joint, const Shape& part) { stone.add(bound(rig_, joint, weathered(part))); }
    void place(int joint, vec3 at, vec3 size, float tilt = 0) {
        build(joint, hewn(size, random_).turned(tilt, {1, 0, 0}).moved(at));
    }

    void addTrunk() {
        grow(Hips, loft({{0, -0.14f, 0, 0.2f}, {0, -0.06f, 0, 0.3f}, {0, 0.16f, 0, 0.26f}}, 10).scaled({1, 1, 0.85f}),
             60, 0.17f);
        build(Hips, course(0.09f, 0.3f, 0.1f, 11, 0.15f, random_).scaled({1, 1, 0.88f}));
        for (int i = 0; i < 3; ++i)  // an apron of slabs
            place(Hips, {0, -0.01f - 0.1f * float(i), 0.3f + 0.012f * float(i)},
                  {0.24f - 0.05f * float(i), 0.12f, 0.04f}, -0.15f);
        grow(Chest,
             loft({{0, -0.04f, 0, 0.23f},
                   {0, 0.12f, 0.02f, 0.31f},
                   {0, 0.3f, 0.01f, 0.38f},
                   {0, 0.48f, -0.03f, 0.44f},
                   {0, 0.64f, -0.06f, 0.41f},
                   {0, 0.77f, -0.06f, 0.29f},
                   {0, 0.84f, -0.04f, 0.1f}},
                  12, 0.08f)
                 .scaled({1, 1, 0.76f}),
             260, 0.14f);
        for (int i = 0; i < 3; ++i) {  // balconies down its back, each with what is left of its posts
            const float y = 0.68f - 0.22f * float(i);
            const float radius = 0.23f - 0.035f * float(i);
            const vec3 middle{0, y, -0.27f + 0.03f * float(i * i)};
            build(Chest, lathe({{0.4f * radius, -0.1f}, {radius, -0.025f}, {radius, 0}}, 7, false).moved(middle));
            for (const float angle : {-1.1f, -0.4f, 0.4f, 1.1f}) {
                const float height = random_.between(0.04f, 0.14f);
                place(Chest,
                      middle + vec3{std::sin(angle), 0, -std::cos(angle)} * (0.82f * radius) + vec3{0, height / 2, 0},
                      {0.035f, height, 0.035f});
            }
        }
        build(Chest, course(0.17f, 0.32f, 0.09f, 5, -0.3f, random_, 2.2f).scaled({1, 1, 0.95f}));
    }

    void addHead() {
        grow(Head, loft({{0, 0.02f, -0.05f, 0.17f}, {0, 0.04f, 0.1f, 0.17f}, {0, 0.02f, 0.22f, 0.11f}}, 8), 40, 0.15f);
        // A mask: the brow juts over the eyes, and a long nose runs down between the cheeks to the jaw.
        place(Head, {0, 0.02f, 0.235f}, {0.2f, 0.22f, 0.06f});
        place(Head, {0, 0.105f, 0.265f}, {0.3f, 0.055f, 0.13f}, 0.2f);
        place(Head, {0, 0.17f, 0.22f}, {0.17f, 0.09f, 0.1f}, -0.3f);
        place(Head, {0, 0.01f, 0.29f}, {0.05f, 0.17f, 0.06f}, -0.2f);
        place(Head, {0, -0.12f, 0.26f}, {0.15f, 0.07f, 0.1f}, 0.2f);
        for (const float side : {-1.0f, 1.0f}) {
            place(Head, {0.09f * side, -0.03f, 0.26f}, {0.08f, 0.1f, 0.07f}, -0.15f);
            build(Head, loft({{0.1f * side, 0.11f, 0.17f, 0.06f},
                              {0.21f * side, 0.17f, 0.16f, 0.055f},
                              {0.31f * side, 0.18f, 0.21f, 0.045f},
                              {0.36f * side, 0.22f, 0.3f, 0.033f},
                              {0.34f * side, 0.3f, 0.38f, 0.02f},
                              {0.28f * side, 0.38f, 0.41f, 0.003f}},
                             6, 0.1f));
            eyes.add(bound(rig_, Head, block({vec3{-0.014f}, vec3{0.014f}}).moved({0.058f * side, 0.048f, 0.265f})));
        }
    }

    void addArm(float side, int arm) {
        grow(arm,
             loft({{0, -0.47f, 0, 0.09f}, {0, -0.3f, 0.01f, 0.135f}, {0, -0.08f, 0, 0.16f}, {0, 0.1f, 0, 0.1f}}, 8,
                  0.1f),
             60, 0.12f, 0.1f);
        const Shape shoulder = course(0.02f, 0.18f, 0.12f, 5, 0.35f, random_, 4.2f)
                                   .add(course(0.11f, 0.12f, 0.12f, 4, 0.95f, random_, 4.6f))
                                   .add(hewn({0.15f, 0.06f, 0.15f}, random_).moved({0, 0.16f, 0}));
        build(arm, shoulder.turned(side * kPi / 2).turned(-0.25f * side, {0, 0, 1}));

        const int forearm = arm + 1;
        grow(forearm, loft({{0, -0.46f, 0, 0.085f}, {0, -0.15f, 0, 0.13f}, {0, 0.05f, 0, 0.09f}}, 8), 24, 0.1f);
        build(forearm, course(-0.23f, 0.135f, 0.13f, 6, -0.1f, random_).turned(0.5f));
        build(forearm, course(-0.36f, 0.135f, 0.12f, 6, 0.2f, random_));
        place(forearm, {0.02f * side, -0.48f, 0}, {0.13f, 0.16f, 0.22f});
        for (const float z : {-0.07f, 0.0f, 0.07f})
            build(forearm, loft({{0.045f * side, -0.52f, z, 0.04f},
                                 {0.04f * side, -0.63f, z, 0.038f},
                                 {-0.05f * side, -0.67f, z, 0.025f}},
                                5)
                               .tinted(vec3{0.6f}));
        build(forearm, loft({{0, -0.46f, 0.08f, 0.04f},
                             {-0.05f * side, -0.53f, 0.13f, 0.035f},
                             {-0.07f * side, -0.6f, 0.1f, 0.022f}},
                            5)
                           .tinted(vec3{0.6f}));
    }

    void addLeg(int thigh) {
        grow(thigh,
             loft({{0, -0.37f, 0, 0.11f}, {0, -0.22f, 0.02f, 0.16f}, {0, -0.03f, 0, 0.17f}, {0, 0.08f, 0, 0.1f}}, 8,
                  0.1f),
             50, 0.12f, 0.1f);
        const int shin = thigh + 1;
        build(shin,
              loft({{0, -0.37f, 0.01f, 0.16f}, {0, -0.2f, 0, 0.115f}, {0, 0.03f, 0, 0.115f}}, 8).tinted(vec3{0.35f}));
        build(shin, course(-0.1f, 0.125f, 0.12f, 6, -0.1f, random_));
        build(shin, course(-0.21f, 0.13f, 0.11f, 6, 0.1f, random_).turned(0.5f));
        build(shin, course(-0.325f, 0.165f, 0.13f, 7, 0.3f, random_).moved({0, 0, 0.015f}));
        place(shin, {0, 0.01f, 0.13f}, {0.16f, 0.16f, 0.07f}, 0.2f);
    }

    const Rig& rig_;
    Random random_{3};
};

/// Hair that hangs: streaks, which are long down the texture.
Texel hair(vec2 uv) {
    const float strands = roughNoise({uv.x * 48, uv.y * 4}, 5, 3, 4);
    const float patches = roughNoise(uv * 3.0f, 9, 3, 3);
    return {mix(vec3{0.05f, 0.04f, 0.028f}, vec3{0.3f, 0.23f, 0.13f},
                smoothstep(0.2f, 0.8f, 0.6f * strands + 0.4f * patches)),
            0.02f * strands};
}

}  // namespace

void addGiantBody(GltfWriter& out, int node, const Rig& rig, const Stones& stones) {
    const Giant giant{rig};
    out.draw(node, giant.fur, out.material(textured(out, {.name = "fur", .roughness = 1, .mapMetres = 5}, hair)));
    out.draw(node, giant.stone, stones.rock);
    // Unlit and not emissive: a light that moves would have its bounce baked again at each pause of the tour.
    out.draw(
        node, giant.eyes,
        out.material(
            {.name = "eyes", .color = {0.25f, 0.85f, 1}, .more = R"({"extensions": {"KHR_materials_unlit": {}}})"}));
}

}  // namespace lt::demos::shrine
