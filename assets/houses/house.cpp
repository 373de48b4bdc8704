#include "assets/houses/house.h"

#include "base/random.h"

namespace lt::houses {
namespace {

using namespace kit;
using Kind = FindingKind;

class Builder {
public:
    explicit Builder(const Plan& plan)
        : plan_{plan},
          random_{plan.seed, 1},
          half_{plan.wall / 2},
          columns_{int(plan.xs.size()) - 1},
          rows_{int(plan.zs.size()) - 1} {}

    House build() {
        GltfWriter& out = house_.scene;
        out.setRoot(plan_.placement);
        const Box all{{plan_.xs.front() - half_, 0, plan_.zs.front() - half_},
                      {plan_.xs.back() + half_, plan_.height, plan_.zs.back() + half_}};
        out.part("ground", block({all.min - vec3{6, 0.5f, 6}, {all.max.x + 6, -0.2f, all.max.z + 6}}),
                 out.material({.name = "grass", .color = {0.2f, 0.28f, 0.1f}, .doubleSided = plan_.doubleSided}));
        out.part("floor", block({all.min - vec3{0, 0.2f, 0}, {all.max.x, 0, all.max.z}}), wood_);
        out.part("roof", block({{all.min.x, plan_.height, all.min.z}, all.max + vec3{0, 0.2f, 0}}), plaster_);
        Shape posts;
        for (const float x : plan_.xs)
            for (const float z : plan_.zs)
                posts.add(Box{{x - half_, 0, z - half_}, {x + half_, plan_.height, z + half_}});
        out.part("posts", posts, plaster_);
        for (int row = 0; row < rows_; ++row) {
            for (int line = 0; line <= columns_; ++line) addSideWall(line, row);
            for (int column = 0; column < columns_; ++column) addRoom(column, row);
        }
        return std::move(house_);
    }

private:
    const Plan::Room& room(int column, int row) const { return plan_.rooms[row * columns_ + column]; }
    bool isSealed(int column, int row) const { return room(column, row).fault == Kind::ThinWall; }

    Box airOf(int column, int row) const {
        return {{plan_.xs[column] + half_, 0, plan_.zs[row] + half_},
                {plan_.xs[column + 1] - half_, plan_.height, plan_.zs[row + 1] - half_}};
    }
    Box wallAcross(int column, int line) const {
        return {{plan_.xs[column] + half_, 0, plan_.zs[line] - half_},
                {plan_.xs[column + 1] - half_, plan_.height, plan_.zs[line] + half_}};
    }
    Box portalOver(Box hole, int through) const {
        hole.min[through] -= plan_.portalSlack;
        hole.max[through] += plan_.portalSlack;
        return hole;
    }

    void addWall(const std::string& name, const Box& wall, bool hasDoor, int through) {
        std::vector<Box> holes;
        if (hasDoor) {
            const int along = 2 - through;
            Box& door = holes.emplace_back(wall);
            door.min[along] = random_.between(wall.min[along] + 0.3f, wall.max[along] - 1.3f);
            door.max[along] = door.min[along] + 0.95f;
            door.max.y = 2.1f;
            house_.scene.portal(name + " door", portalOver(door, through));
        }
        house_.scene.part(name, pierced(wall, holes), plaster_);
    }

    void addSideWall(int line, int row) {
        const Box wall{{plan_.xs[line] - half_, 0, plan_.zs[row] + half_},
                       {plan_.xs[line] + half_, plan_.height, plan_.zs[row + 1] - half_}};
        const bool between = line > 0 && line < columns_;
        addWall(line < columns_ ? room(line, row).name + " west wall" : room(line - 1, row).name + " east wall", wall,
                between && !isSealed(line - 1, row) && !isSealed(line, row), 0);
        if (between && isSealed(line - 1, row)) house_.faults.push_back({Kind::ThinWall, wall});
    }

    /// Upright, under the roof, or a short one in the middle of nowhere.
    Box crackIn(const Box& wall) {
        Box crack = wall;
        const uint shape = random_.bits() % 4;
        if (shape == 0) {
            crack.min.y = wall.max.y - plan_.crackWidth;
            return crack;
        }
        if (shape != 1) crack.min.x += random_.between(0.2f, 0.6f);
        crack.max.x = crack.min.x + plan_.crackWidth;
        if (shape == 3) {
            crack.min.y = random_.between(0.3f, 1.8f);
            crack.max.y = crack.min.y + random_.between(0.1f, 0.6f);
        }
        return crack;
    }

    void addWindow(const Plan::Room& own, const Box& window) {
        Box portal = portalOver(window, 2);
        if (own.fault == Kind::MissingPortal || own.fault == Kind::BadPortal)
            house_.faults.push_back({own.fault.value_or(Kind::BadPortal), window});
        if (own.fault == Kind::BadPortal) {
            const uint way = random_.bits() % 4;
            if (way == 0) house_.scene.portal(own.name + " window copy", portal);
            if (way == 1) portal.max.y -= random_.between(0.1f, 0.6f);
            if (way >= 2) portal.max.x -= random_.between(0.1f, 0.7f);
        }
        if (own.fault != Kind::MissingPortal) house_.scene.portal(own.name + " window", portal);
    }

    void addFrontWall(const Plan::Room& own, const Box& wall, bool hasWindow) {
        GltfWriter& out = house_.scene;
        std::vector<Box> holes;
        if (hasWindow) {
            const float x = wall.centre().x + random_.between(0, 0.3f);
            addWindow(own, holes.emplace_back(Box{{x - 0.6f, 0.9f, wall.min.z}, {x + 0.6f, 2.1f, wall.max.z}}));
        }
        if (own.fault == Kind::Crack) house_.faults.push_back({Kind::Crack, holes.emplace_back(crackIn(wall))});
        const bool flipped = own.fault == Kind::FlippedFace;
        const int node =
            out.part(own.name + " front wall", flipped ? pierced(wall, holes).flipped() : pierced(wall, holes),
                     flipped ? out.material({"one-sided plaster", kPlaster}) : plaster_);
        if (own.fault == Kind::WrongArea) out.tag(node, "LT_object", R"({"visArea": "exterior"})");
        if (flipped || own.fault == Kind::WrongArea)
            house_.faults.push_back({own.fault.value_or(Kind::WrongArea), wall});
    }

    void addRoom(int column, int row) {
        const Plan::Room& own = room(column, row);
        const bool sharesArea = column > 0 && isSealed(column - 1, row);
        const Box front = wallAcross(column, row == 0 ? 0 : 2);
        const bool needsWindow = own.fault == Kind::MissingPortal || own.fault == Kind::BadPortal || sharesArea;
        addFrontWall(own, front, (own.hasWindow || needsWindow) && !isSealed(column, row));
        if (row == 0) addWall(own.name + " back wall", wallAcross(column, 1), rows_ == 2 && column == columns_ - 1, 2);

        const Box air = airOf(column, row);
        const vec3 corner{air.max.x - 0.02f, 0, row == 0 ? air.max.z - 0.62f : air.min.z + 0.02f};
        if (column < columns_ - 1)
            house_.scene.part(own.name + " chest",
                              block({corner - vec3{1.1f, 0, 0}, corner + vec3{0, random_.between(0.5f, 1.9f), 0.25f}}),
                              wood_);
        if (sharesArea) return;

        Box volume = air.grown(-plan_.volumeGap);
        if (isSealed(column, row)) volume.max.x = airOf(column + 1, row).max.x - plan_.volumeGap;
        if (own.fault == Kind::BadVolume) {
            const float beyond = random_.between(0.2f, 0.7f);
            Box taken = front;
            (row == 0 ? taken.min.z : taken.max.z) += row == 0 ? -beyond : beyond;
            volume.min.z = std::min(volume.min.z, taken.min.z);
            volume.max.z = std::max(volume.max.z, taken.max.z);
            house_.faults.push_back({Kind::BadVolume, taken});
        }
        house_.scene.area(own.name, volume);
    }

    static constexpr vec3 kPlaster{0.66f, 0.62f, 0.54f};

    const Plan& plan_;
    Random random_;
    float half_;
    int columns_, rows_;
    House house_;
    int plaster_ = house_.scene.material({.name = "plaster", .color = kPlaster, .doubleSided = plan_.doubleSided});
    int wood_ =
        house_.scene.material({.name = "wood", .color = {0.4f, 0.27f, 0.16f}, .doubleSided = plan_.doubleSided});
};

}  // namespace

House build(const Plan& plan) {
    return Builder{plan}.build();
}

Plan randomPlan(uint seed, std::optional<FindingKind> fault) {
    Random random{seed};
    Plan plan{seed, {0}, {0}};
    const uint columns = 2 + random.bits() % 2;
    const uint rows = 1 + random.bits() % 2;
    for (uint i = 0; i < columns; ++i) plan.xs.push_back(plan.xs.back() + random.between(3.2f, 5));
    for (uint i = 0; i < rows; ++i) plan.zs.push_back(plan.zs.back() + random.between(3, 5));
    for (uint i = 0; i < columns * rows; ++i)
        plan.rooms.push_back({"room " + std::to_string(i), i == columns - 1 || random.unit() < 0.4f});
    plan.rooms[fault == Kind::ThinWall ? 0 : random.bits() % plan.rooms.size()].fault = fault;
    plan.wall = random.between(0.05f, 0.3f);
    plan.height = random.between(2.4f, 3.2f);
    plan.volumeGap = std::array{-std::min(plan.wall / 2, 0.1f), 0.0f, 0.06f}[random.bits() % 3];
    plan.portalSlack = random.unit() < 0.5f ? 0 : 0.1f;
    plan.crackWidth = 0.01f * std::exp2(random.between(0, 3));
    plan.doubleSided = random.unit() < 0.5f;
    plan.placement.rotation = glm::angleAxis(double(random.between(0, 2 * kPi)), dvec3{0, 1, 0});
    plan.placement.translation = dvec3{random.between(-1, 1), random.between(-0.1f, 0.1f), random.between(-1, 1)} *
                                 (random.unit() < 0.5f ? 10.0 : 3000.0);
    return plan;
}

}  // namespace lt::houses
