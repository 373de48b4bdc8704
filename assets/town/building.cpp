#include "assets/town/building.h"

namespace lt::town {
namespace {

using namespace kit;
using Kind = FindingKind;

constexpr float kSlab = 0.2f;
constexpr float kHeadroom = 2.7f;
constexpr float kStorey = kSlab + kHeadroom;

/// Each storey has a west room, where any fault goes, and an east room with the stairs.
class Builder {
public:
    Builder(GltfWriter& scene, const Palette& palette, const Lot& lot, Random& random)
        : scene_{scene}, palette_{palette}, lot_{lot}, random_{random} {}

    Box build() {
        const int storeys = random_.unit() < 0.2f ? 3 : 2;
        const int faulty = int(random_.bits() % storeys);
        addCellar();
        for (int storey = 0; storey < storeys; ++storey)
            addStorey(storey, storey == faulty ? lot_.fault : std::nullopt);

        const float top = float(storeys) * kStorey - kSlab;
        const vec2 eaves = half_ + 0.4f;
        const Shape roof = prism({{-eaves.y, top},
                                  {eaves.y, top},
                                  {eaves.y, top + kSlab},
                                  {0, top + 0.75f * eaves.y},
                                  {-eaves.y, top + kSlab}},
                                 -eaves.x, eaves.x);
        const int node = scene_.part(lot_.name, walls_, plaster_);
        scene_.draw(node, wood_, palette_.wood);
        scene_.draw(node, stone_, palette_.stone);
        scene_.draw(node, roof.turned(kPi / 2), palette_.tiles);
        return fault_;
    }

private:
    Box outerOf(int storey) const {
        return {{-half_.x, float(storey) * kStorey, -half_.y}, {half_.x, float(storey) * kStorey + kHeadroom, half_.y}};
    }
    Box airOf(int storey) const {
        const vec3 inset{wall_, 0, wall_};
        return {outerOf(storey).min + inset, outerOf(storey).max - inset};
    }

    /// The slice of a box between two values along an axis.
    static Box slice(Box box, int axis, float from, float to) {
        box.min[axis] = std::min(from, to);
        box.max[axis] = std::max(from, to);
        return box;
    }
    Box longWall(int storey, float sign) const {
        return slice(outerOf(storey), 2, sign * half_.y, sign * (half_.y - wall_));
    }
    Box endWall(int storey, float sign) const {
        return slice(airOf(storey), 0, sign * half_.x, sign * (half_.x - wall_));
    }
    static Box holeIn(const Box& wall, int along, float centre, float width, vec2 heights) {
        return slice(slice(wall, along, centre - width / 2, centre + width / 2), 1, wall.min.y + heights.x,
                     wall.min.y + heights.y);
    }

    void addCellar() {
        for (const float sign : {-1.0f, 1.0f}) stone_.add(longWall(-1, sign)).add(endWall(-1, sign));
        stone_.add(slice(outerOf(-1), 1, -kStorey - kSlab, -kStorey));
        scene_.area(lot_.name + " cellar", airOf(-1).grown(0.05f));
    }

    /// The floor, with the stairs that come up through it.
    void addFloor(int storey, const std::string& name) {
        const Box air = airOf(storey);
        const Box slab = slice(outerOf(storey), 1, air.min.y - kSlab, air.min.y);
        const Box well =
            slice(slice(slab, 0, air.max.x - 3.1f, air.max.x - 0.5f), 2, air.min.z + 0.1f, air.min.z + 1.1f);
        stone_.add(pierced(slab, {well}));
        scene_.portal(name + " stairs", well);
        constexpr int kTreads = 12;
        for (int i = 0; i < kTreads; ++i) {
            const vec3 corner{well.max.x - 0.22f * float(kTreads - i), air.min.y - kStorey + 0.21f * float(i + 1),
                              well.min.z + 0.05f};
            wood_.add(Box{corner, corner + vec3{0.2f, 0.04f, 0.9f}});
        }
    }

    void furnish(const Box& air, bool withVase) {
        const vec3 at{air.centre().x + random_.between(-0.4f, 0.4f), air.min.y,
                      air.centre().z + random_.between(0, 0.8f)};
        Shape table = block({{-0.6f, 0.72f, -0.4f}, {0.6f, 0.77f, 0.4f}});
        for (int i = 0; i < 4; ++i)
            table.add(block({{-0.03f, 0, -0.03f}, {0.03f, 0.72f, 0.03f}})
                          .moved({i & 1 ? 0.5f : -0.5f, 0, i & 2 ? 0.3f : -0.3f}));
        if (withVase)
            table.add(lathe({{0.06f, 0.77f}, {0.12f, 0.85f}, {0.11f, 0.95f}, {0.04f, 1.05f}, {0.06f, 1.12f}}, 12));
        wood_.add(table.turned(random_.between(0, kPi)).moved(at));
    }

    void addWestWall(int storey, const std::string& room, std::optional<Kind> fault) {
        const Box wall = endWall(storey, -1);
        if (fault == Kind::Crack) {
            fault_ = holeIn(wall, 2, random_.between(-1.5f, 1.5f), random_.between(0.01f, 0.04f),
                            {0.8f, random_.between(1.2f, 2.2f)});
            walls_.add(pierced(wall, {fault_}));
        } else if (fault == Kind::FlippedFace || fault == Kind::WrongArea) {
            fault_ = wall;
            const int node =
                scene_.part(room + " wall", fault == Kind::FlippedFace ? block(wall).flipped() : block(wall), plaster_);
            if (fault == Kind::WrongArea) scene_.tag(node, "LT_object", R"({"visArea": "exterior"})");
        } else {
            walls_.add(wall);
        }
    }

    void addStorey(int storey, std::optional<Kind> fault) {
        const std::string name = lot_.name + " floor " + std::to_string(storey);
        const Box air = airOf(storey);
        const float middle = random_.between(-0.5f, 0.2f);
        const Box partition = slice(air, 0, middle - 0.06f, middle + 0.06f);
        const std::array rooms{slice(air, 0, air.min.x, partition.min.x), slice(air, 0, partition.max.x, air.max.x)};
        const std::array names{name + " west", name + " east"};
        addFloor(storey, name);
        addWestWall(storey, names[0], fault);
        walls_.add(endWall(storey, 1));
        const Box door = holeIn(partition, 2, random_.between(-0.5f, 1.5f), 0.9f, {0, 2.1f});
        walls_.add(pierced(partition, {door}));
        scene_.portal(name + " door", door, doorwayKeys());

        for (const float sign : {1.0f, -1.0f}) {
            std::vector<Box> holes;
            for (size_t room = 0; room < 2; ++room) {
                if (sign < 0 && random_.unit() < 0.5f) continue;
                const bool isEntrance = storey == 0 && room == 1 && sign > 0;
                Box portal = holes.emplace_back(holeIn(longWall(storey, sign), 0,
                                                       rooms[room].centre().x + random_.between(-0.5f, 0.5f),
                                                       isEntrance ? 1 : 1.3f, {isEntrance ? 0 : 0.9f, 2.15f}));
                if (room == 0 && sign > 0 && (fault == Kind::MissingPortal || fault == Kind::BadPortal)) {
                    fault_ = portal;
                    portal.max.x -= random_.between(0.3f, 0.7f);
                    if (fault == Kind::MissingPortal) continue;
                }
                scene_.portal(names[room] + (sign > 0 ? " front" : " back"), portal, isEntrance ? doorwayKeys() : "{}");
            }
            walls_.add(pierced(longWall(storey, sign), holes));
        }
        for (size_t room = 0; room < 2; ++room) {
            Box volume = rooms[room].grown(0.05f);
            if (room == 0 && fault == Kind::BadVolume) {
                volume.min.x = -half_.x - random_.between(0.3f, 0.7f);
                fault_ = slice(volume, 0, volume.min.x, air.min.x);
            }
            scene_.area(names[room], volume);
            furnish(rooms[room], room == 0);
        }
    }

    GltfWriter& scene_;
    const Palette& palette_;
    const char* doorwayKeys() const { return lot_.hasDoors ? R"({"door": true})" : "{}"; }

    const Lot& lot_;
    Random& random_;
    vec2 half_ = lot_.halfSize;
    float wall_ = random_.between(0.15f, 0.3f);
    int plaster_ = palette_.plasters[random_.bits() % palette_.plasters.size()];
    Shape walls_, wood_, stone_;
    Box fault_;
};

}  // namespace

Box addBuilding(GltfWriter& scene, const Palette& palette, const Lot& lot, Random& random) {
    return Builder{scene, palette, lot, random}.build();
}

}  // namespace lt::town
