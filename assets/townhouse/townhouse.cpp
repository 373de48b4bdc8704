// Two floors over a half-sunk cellar. Its 12 cm walls are far thinner than a cell, which is what makes plain cells
// leak.
#include "assets/demos.h"
#include "assets/kit/textures.h"

namespace lt::demos {
namespace {

using namespace kit;

constexpr float kWall = 0.12f;
constexpr float kWidth = 7;
constexpr float kDepth = 9;
constexpr float kStreet = -1.3f;
constexpr float kHallWidth = 2.4f;
constexpr float kRoomsBegin = kHallWidth + kWall;
constexpr float kPartition = 4.2f;

struct Storey {
    float floor, ceiling;
};
constexpr Storey kCellar{-2.6f, -0.16f};
constexpr Storey kGround{0, 2.8f};
constexpr Storey kUpper{2.96f, 5.5f};

class Townhouse {
public:
    GltfWriter build() {
        addOpenings();
        addShell();
        addStairs();
        addAreas();
        furnishCellar();
        furnishRooms();
        addStreet();
        out_.camera("street", {15, 1.2f, 22}, {3, 3.2f, 5}, 0.75f);
        out_.camera("cellar", {4.6f, -1.15f, 0.7f}, {4.3f, -1.4f, 7}, 1.05f);
        out_.camera("parlour", {2.9f, 1.55f, 4.7f}, {6.2f, 1.15f, 8.4f}, 1.05f);
        out_.camera("hall", {1.9f, 1.6f, 0.5f}, {0.9f, 1.1f, 7}, 1.1f);
        return std::move(out_);
    }

private:
    int paint(const char* name, float metres, const Pattern& pattern, float roughness = 0.9f) {
        return out_.material(textured(out_, {.name = name, .roughness = roughness, .mapMetres = metres}, pattern));
    }

    void opening(const std::string& name, const Box& hole, const std::string& keys = "{}") {
        holes_.push_back(hole);
        out_.portal(name, hole, keys);
    }

    /// In the wall that faces `side`: the street is +z, and the neighbours are at -x.
    void window(const std::string& name, char side, float along, float sill, vec2 size) {
        const auto placed = [&](const Shape& shape) {
            return side == 'x' ? shape.turned(kPi / 2).moved({kWidth, sill, along})
                               : shape.moved({along, sill, side == 'z' ? kDepth : -kWall});
        };
        const Box own{{-size.x / 2, 0, 0}, {size.x / 2, size.y, kWall}};
        Box hole;
        for (const Vertex& corner : placed(block(own)).vertices) hole.add(round(corner.position * 1000.0f) / 1000.0f);
        opening(name, hole);
        std::vector<Box> panes;
        const ivec2 count{2, size.y > 1 ? 3 : 1};
        const vec2 pane = (size - 0.06f) / vec2{count};
        for (int i = 0; i < count.x * count.y; ++i) {
            const vec2 corner = vec2{own.min} + 0.03f + pane * vec2{i % 2, i >> 1};
            panes.push_back({{corner + 0.015f, 0}, {corner + pane - 0.015f, kWall}});
        }
        const int frame =
            out_.part(name + " frame",
                      placed(pierced({own.min + vec3{0, 0, 0.04f}, own.max - vec3{0, 0, 0.04f}}, panes)), white_);
        out_.draw(frame, placed(block({own.min + vec3{0, 0, 0.058f}, own.max - vec3{0, 0, 0.058f}})), glass_);
        if (side != 'b')
            out_.draw(frame, placed(block({{own.min.x - 0.08f, -0.08f, kWall}, {own.max.x + 0.08f, 0, kWall + 0.07f}})),
                      white_);
    }

    void addOpenings() {
        window("cellar window", 'z', 5.2f, -0.8f, {1.1f, 0.45f});
        window("parlour west window", 'z', 3.7f, 0.8f, {1.1f, 1.6f});
        window("parlour east window", 'z', 5.8f, 0.8f, {1.1f, 1.6f});
        window("parlour side window", 'x', 6.6f, 0.8f, {1.1f, 1.6f});
        window("kitchen window", 'x', 2, 1, {1.1f, 1.3f});
        window("landing window", 'z', 1.5f, 3.8f, {1.1f, 1.4f});
        window("bedroom west window", 'z', 3.7f, 3.8f, {1.1f, 1.4f});
        window("bedroom east window", 'z', 5.8f, 3.8f, {1.1f, 1.4f});
        opening("front door", {{1, 0, kDepth}, {2, 2.3f, kDepth + kWall}});
        opening("parlour door", {{kHallWidth, 0, 7.2f}, {kRoomsBegin, 2.1f, 8.2f}});
        opening("kitchen door", {{kHallWidth, 0, 1}, {kRoomsBegin, 2.1f, 2}});
        opening("kitchen arch", {{4, 0, kPartition}, {5.4f, 2.2f, kPartition + kWall}});
        opening("bedroom door", {{kHallWidth, kUpper.floor, 7.2f}, {kRoomsBegin, kUpper.floor + 2.1f, 8.2f}});
        opening("cellar stairwell", {{0, kCellar.ceiling, 3}, {1.1f, kGround.floor, 6.4f}});
        opening("stairwell", {{0, kGround.ceiling, 3}, {1.1f, kUpper.floor, 6.4f}});
        const Box closetDoor{{kHallWidth, kUpper.floor, 1}, {kRoomsBegin, kUpper.floor + 2.1f, 2}};
        opening("box room door", closetDoor, R"({"open": false})");
        out_.part("box room door leaf", block({closetDoor.min + vec3{0.04f, 0, 0}, closetDoor.max - vec3{0.04f, 0, 0}}),
                  green_);
        out_.part("front door leaf", block({{1.96f, 0.01f, kDepth - 0.98f}, {2, 2.28f, kDepth - 0.02f}}), green_);
    }

    /// Brick outside, and the storey's own finish within.
    void outerWall(const std::string& name, const Box& wall, int inside) {
        std::array<Shape, 2> faces;
        const Shape whole = pierced(wall, holes_);
        const vec3 outward = wall.centre() - vec3{kWidth / 2, wall.centre().y, kDepth / 2};
        for (size_t i = 0; i < whole.vertices.size(); ++i) {
            const Vertex& first = whole.vertices[i / 3 * 3];
            const bool isEnd =
                std::abs(first.normal.x) > 0.5f && std::abs(first.position.x - kWidth / 2) > kWidth / 2 + kWall / 2;
            faces[dot(first.normal, outward) > 1 || isEnd].vertices.push_back(whole.vertices[i]);
        }
        out_.draw(out_.part(name, faces[0], inside), faces[1], brick_);
    }

    void addShell() {
        for (const auto& [name, storey, top] : {std::tuple{"cellar", kCellar, kGround.floor},
                                                {"ground floor", kGround, kUpper.floor},
                                                {"upper floor", kUpper, kUpper.ceiling}}) {
            const std::string level = name;
            const bool isCellar = storey.floor < 0;
            const int finish = isCellar ? brick_ : plaster_;
            const float low = storey.floor;
            outerWall(level + " front wall", {{-kWall, low, kDepth}, {kWidth + kWall, top, kDepth + kWall}}, finish);
            outerWall(level + " back wall", {{-kWall, low, -kWall}, {kWidth + kWall, top, 0}}, finish);
            outerWall(level + " west wall", {{-kWall, low, 0}, {0, top, kDepth}}, finish);
            outerWall(level + " east wall", {{kWidth, low, 0}, {kWidth + kWall, top, kDepth}}, finish);
            if (isCellar) continue;
            out_.part(level + " boards", pierced({{0, low - 0.08f, 0}, {kWidth, low, kDepth}}, holes_), boards_);
            out_.part(level + " underside", pierced({{0, low - 0.16f, 0}, {kWidth, low - 0.08f, kDepth}}, holes_),
                      plaster_);
            out_.part(level + " hall wall",
                      pierced({{kHallWidth, low, 0}, {kRoomsBegin, storey.ceiling, kDepth}}, holes_), plaster_);
            out_.part(level + " partition",
                      pierced({{kRoomsBegin, low, kPartition}, {kWidth, storey.ceiling, kPartition + kWall}}, holes_),
                      plaster_);
        }
        out_.part("cellar floor",
                  block({{-kWall, kCellar.floor - 0.2f, -kWall}, {kWidth + kWall, kCellar.floor, kDepth + kWall}}),
                  flags_);
        out_.part("cornice",
                  block({{-0.3f, kUpper.ceiling, -0.3f}, {kWidth + 0.3f, kUpper.ceiling + 0.2f, kDepth + 0.3f}}),
                  white_);
        const float eaves = kUpper.ceiling + 0.2f;
        const vec3 middle{kWidth / 2, eaves, kDepth / 2};
        out_.part("gables", prism({{-4.62f, 0}, {4.62f, 0}, {0, 3}}, -3.62f, 3.62f).turned(kPi / 2).moved(middle),
                  brick_);
        out_.part("roof",
                  prism({{-4.9f, 0}, {-4.62f, 0}, {0, 3}, {4.62f, 0}, {4.9f, 0}, {0, 3.2f}}, -3.85f, 3.85f)
                      .turned(kPi / 2)
                      .moved(middle),
                  slates_);
        out_.part("chimney",
                  block({{5.6f, eaves + 1, 3.2f}, {6.5f, eaves + 4, 3.9f}})
                      .add(Box{{5.5f, eaves + 4, 3.1f}, {6.6f, eaves + 4.15f, 4}}),
                  brick_);
    }

    void addStairs() {
        constexpr int kSteps = 14;
        constexpr float kGoing = 4.0f / kSteps;
        for (const auto& [name, from, to] :
             {std::tuple{"cellar stair", kCellar.floor, kGround.floor}, {"stair", kGround.floor, kUpper.floor}}) {
            Shape stair;
            for (int i = 0; i < kSteps; ++i) {
                const vec3 nose{0.02f, glm::mix(from, to, float(i + 1) / (kSteps + 1)), 7 - kGoing * float(i)};
                stair.add(Box{nose - vec3{0, 0.05f, kGoing}, nose + vec3{1.02f, 0, 0}});
                stair.add(Box{nose + vec3{0.97f, 0, -0.16f}, nose + vec3{1, 0.86f, -0.13f}});
            }
            const float rise = (to - from) * kSteps / (kSteps + 1);
            for (const vec2 band : {vec2{0.92f, 1}, vec2{-0.05f, 0.2f}})
                stair.add(prism({{0, band.x}, {4, rise + band.x}, {4, rise + band.y}, {0, band.y}}, 0.98f, 1.05f)
                              .turned(kPi / 2)
                              .moved({0, from + 0.06f, 7}));
            out_.part(name, stair, oak_);
        }
    }

    void room(const std::string& name, Storey storey, vec2 from, vec2 to, float exposure) {
        const Box box{{from.x, storey.floor, from.y}, {to.x, storey.ceiling, to.y}};
        out_.area(name, box, R"({"cellSize": 0.5})");
        out_.sceneBox(
            name + " look", box.grown(kWall / 2),
            R"({"farDistance": 13, "bloom": 0.1, "transition": 0.7, "exposure": )" + std::to_string(exposure) + "}");
    }

    void addAreas() {
        room("cellar", kCellar, {0, 0}, {kWidth, kDepth}, 6.8f);
        room("hall", kGround, {0, 0}, {kHallWidth, kDepth}, 3.6f);
        room("parlour", kGround, {kRoomsBegin, kPartition + kWall}, {kWidth, kDepth}, 3);
        room("kitchen", kGround, {kRoomsBegin, 0}, {kWidth, kPartition}, 4);
        room("landing", kUpper, {0, 0}, {kHallWidth, kDepth}, 4.2f);
        room("bedroom", kUpper, {kRoomsBegin, kPartition + kWall}, {kWidth, kDepth}, 3.5f);
        room("box room", kUpper, {kRoomsBegin, 0}, {kWidth, kPartition}, 7.5f);
    }

    static Shape table(vec3 size, float leg = 0.06f) {
        Shape shape = block({{-size.x / 2, size.y - 0.04f, -size.z / 2}, {size.x / 2, size.y, size.z / 2}});
        for (int i = 0; i < 4; ++i) {
            const vec3 foot{(i & 1 ? 1.0f : -1.0f) * (size.x / 2 - leg), 0,
                            (i & 2 ? 1.0f : -1.0f) * (size.z / 2 - leg)};
            shape.add(Box{foot - vec3{leg, 0, leg} / 2.0f, foot + vec3{leg / 2, size.y - 0.04f, leg / 2}});
        }
        return shape;
    }

    static Shape chair() {
        return table({0.42f, 0.45f, 0.42f}, 0.04f).add(Box{{-0.21f, 0.45f, -0.21f}, {0.21f, 0.92f, -0.18f}});
    }

    static Shape shelves(vec3 size, int count) {
        Shape shape = block({{0, 0, 0}, {0.04f, size.y, size.z}}).add(Box{{size.x - 0.04f, 0, 0}, size});
        for (int i = 0; i < count; ++i) {
            const float y = glm::mix(0.1f, size.y - 0.04f, float(i) / float(count - 1));
            shape.add(Box{{0.04f, y, 0}, {size.x - 0.04f, y + 0.03f, size.z}});
        }
        return shape;
    }

    void furnishCellar() {
        const float y = kCellar.floor;
        Shape timber;
        for (const float z : {2.6f, 6.2f}) {
            out_.part("cellar pier", block({{3.3f, y, z - 0.2f}, {3.7f, kCellar.ceiling - 0.22f, z + 0.2f}}), brick_);
            timber.add(Box{{1.2f, kCellar.ceiling - 0.22f, z - 0.1f}, {kWidth, kCellar.ceiling, z + 0.1f}});
        }
        out_.part("cellar beams", timber, oak_);
        const Shape barrel = lathe({{0.27f, 0}, {0.33f, 0.22f}, {0.35f, 0.45f}, {0.33f, 0.68f}, {0.27f, 0.9f}}, 16);
        const Shape hoops =
            lathe({{0.32f, 0.15f}, {0.335f, 0.21f}}, 16).add(lathe({{0.335f, 0.69f}, {0.32f, 0.75f}}, 16));
        for (const vec2 at : {vec2{6.4f, 8.3f}, {5.6f, 8.45f}, {6.45f, 7.5f}, {4.5f, 4.6f}})
            out_.draw(out_.part("barrel", barrel.moved({at.x, y, at.y}), oak_), hoops.moved({at.x, y, at.y}), iron_);
        const Shape crate = block({{-0.35f, 0, -0.3f}, {0.35f, 0.55f, 0.3f}});
        out_.part("crates",
                  crate.turned(0.2f)
                      .moved({3.6f, y, 8.3f})
                      .add(crate.turned(-0.3f).moved({3.65f, y + 0.55f, 8.3f}))
                      .add(crate.moved({2.7f, y, 8.5f})),
                  boards_);
        out_.part("cellar shelves", shelves({2.4f, 1.8f, 0.4f}, 4).turned(kPi / 2).moved({6.55f, y, 5.8f}), oak_);
        Shape jars;
        for (int i = 0; i < 12; ++i)
            jars.add(lathe({{0.07f, 0}, {0.1f, 0.12f}, {0.04f, 0.26f}, {0.05f, 0.3f}}, 10)
                         .moved({6.72f, y + 0.13f + 0.553f * float(1 + i % 2), 3.6f + 0.17f * float(i)}));
        out_.part("jars", jars, green_);

        const vec3 bulb{5.3f, kCellar.ceiling - 0.5f, 4.4f};
        out_.part("cellar lampshade",
                  lathe({{0.17f, 0.07f}, {0.03f, 0.16f}, {0.006f, 0.17f}, {0.006f, 0.5f}}, 16).moved(bulb), white_);
        out_.part("cellar bulb",
                  lathe({{0.005f, -0.04f}, {0.035f, -0.01f}, {0.03f, 0.03f}, {0.015f, 0.07f}}, 10).moved(bulb),
                  out_.material({.name = "bulb",
                                 .color = vec3{0},
                                 .alpha = 0.5f,
                                 .more = R"({"emissiveFactor": [0.05, 0.035, 0.018]})"}));
        out_.lamp("cellar lamp", {bulb}, 16, {1, 0.72f, 0.42f});
    }

    void furnishRooms() {
        out_.part("parlour table", table({1.3f, 0.74f, 0.85f}).moved({5.2f, 0, 7}), oak_);
        out_.part("parlour chairs",
                  chair().turned(0.2f).moved({5.1f, 0, 6.3f}).add(chair().turned(3).moved({5.4f, 0, 7.75f})), oak_);
        out_.part("vase",
                  lathe({{0.05f, 0}, {0.1f, 0.12f}, {0.035f, 0.28f}, {0.05f, 0.33f}}, 14).moved({5.3f, 0.74f, 7}),
                  green_);
        out_.part("rug", block({{3.9f, 0, 5.8f}, {6.5f, 0.012f, 8.2f}}), red_);
        out_.part("bookcase", shelves({1.2f, 2, 0.32f}, 6).turned(kPi / 2).moved({6.66f, 0, 5.7f}), oak_);
        out_.part("kitchen counter", block({{3, 0, 0.02f}, {6.4f, 0.86f, 0.6f}}), green_);
        out_.part("kitchen table",
                  table({1, 0.76f, 1.4f}).moved({5.4f, 0, 2.4f}).add(Box{{2.97f, 0.86f, 0.01f}, {6.43f, 0.9f, 0.64f}}),
                  oak_);
        const vec3 bed{5.6f, kUpper.floor, 5.5f};
        out_.part("bed", table({1.6f, 0.3f, 2.1f}).add(Box{{-0.8f, 0.3f, -1.05f}, {0.8f, 1, -1}}).moved(bed), oak_);
        out_.part("blanket", block({{-0.77f, 0.3f, -0.98f}, {0.77f, 0.52f, 1.02f}}).moved(bed), red_);
    }

    void addStreet() {
        const Box plot{{-kWall, -9, -kWall}, {kWidth + kWall, 9, kDepth + kWall}};
        out_.part("garden", pierced({{-16, kStreet - 0.3f, -10}, {24, kStreet, 12.5f}}, {plot}), grass_);
        out_.part("street", block({{-16, kStreet - 0.3f, 12.5f}, {24, kStreet - 0.05f, 23}}), flags_);
        Shape steps;
        for (int i = 0; i < 7; ++i)
            steps.add(Box{{0.7f, kStreet, i == 0 ? kDepth + kWall : 9.8f + 0.3f * float(i)},
                          {2.3f, kStreet * float(i) / 7, 10.1f + 0.3f * float(i)}});
        out_.part("front steps", steps, flags_);
        for (const vec3 tree : {vec3{-4, 1, 7}, {12.5f, 1.15f, 0}, {-8, 1.3f, -2}, {15, 0.8f, -5}}) {
            const vec3 foot{tree.x, kStreet, tree.z};
            const Shape crown = lathe({{0.5f, 1}, {1.15f, 2}, {1.2f, 3.4f}, {0.8f, 5.4f}, {0.05f, 7.4f}}, 9);
            out_.draw(out_.part("cypress", lathe({{0.2f, 0}, {0.14f, 1.5f}}, 8).moved(foot), oak_),
                      crown.scaled(vec3{tree.y}).tinted({0.4f, 0.55f, 0.5f}).moved(foot), grass_);
        }
    }

    GltfWriter out_;
    std::vector<Box> holes_;
    int brick_ = paint("brick", 1.2f, masonry({{5, 16}, {0.42f, 0.2f, 0.13f}, {0.45f, 0.42f, 0.37f}, 0.007f, 0.4f}));
    int flags_ =
        paint("flagstones", 2.4f, masonry({{4, 6}, {0.36f, 0.34f, 0.31f}, {0.17f, 0.16f, 0.14f}, 0.007f, 0.35f, 0.4f}));
    int boards_ =
        paint("boards", 2, masonry({{1, 14}, {0.42f, 0.27f, 0.15f}, {0.13f, 0.08f, 0.04f}, 0.003f, 0.2f, 1}), 0.6f);
    int slates_ =
        paint("slates", 2, masonry({{8, 10}, {0.11f, 0.12f, 0.14f}, {0.03f, 0.03f, 0.04f}, 0.006f, 0.4f}), 0.7f);
    int grass_ = paint("grass", 5, mottled({0.08f, 0.13f, 0.035f}, {0.2f, 0.25f, 0.07f}, 5, 0.03f));
    int plaster_ = out_.material({"plaster", {0.78f, 0.73f, 0.63f}});
    int white_ = out_.material({"white paint", {0.8f, 0.79f, 0.75f}, 0.6f});
    int green_ = out_.material({"green paint", {0.06f, 0.2f, 0.16f}, 0.35f});
    int red_ = out_.material({"red wool", {0.36f, 0.07f, 0.06f}});
    int oak_ = out_.material({"oak", {0.27f, 0.16f, 0.08f}, 0.6f});
    int iron_ = out_.material({"iron", vec3{0.25f}, 0.5f, 1});
    int glass_ = out_.material({.name = "glass", .color = {0.1f, 0.14f, 0.16f}, .roughness = 0.05f, .alpha = 0.15f});
};

}  // namespace

void writeTownhouse(const std::filesystem::path& folder) {
    Townhouse{}.build().write(folder / "townhouse.glb");
}

}  // namespace lt::demos
