#include "assets/houses/house.h"

#include "assets/houses/furniture.h"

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
        const Box floor{all.min - vec3{0, 0.2f, 0}, {all.max.x, 0, all.max.z}};
        out.part("floor", plan_.isFromKit ? tiled(floor) : block(floor), wood_);
        addRoof({{all.min.x, plan_.height, all.min.z}, all.max + vec3{0, 0.2f, 0}});
        Shape posts;
        for (const float x : plan_.xs)
            for (const float z : plan_.zs)
                posts.add(Box{{x - half_, 0, z - half_}, {x + half_, plan_.height, z + half_}});
        out.part("posts", asKitHasIt(posts), plaster_);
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

    Shape asKitHasIt(const Shape& wall) const { return plan_.isFromKit ? openAt(openAt(wall, 0), plan_.height) : wall; }

    /// Gives the stairwell, which the roof under the loft must have.
    Box addLoft() {
        GltfWriter& out = house_.scene;
        const Box below = airOf(0, 0);
        const float floor = plan_.height + 0.2f;
        const Box air{{below.min.x, floor, below.min.z}, {below.max.x, floor + 2.3f, below.max.z}};
        const vec3 wall{plan_.wall, 0, plan_.wall};
        const Box outside{air.min - wall, air.max + wall};
        const float x = air.centre().x;
        const Box window{{x - 0.5f, floor + 0.9f, outside.min.z}, {x + 0.5f, floor + 1.9f, air.min.z}};
        Shape walls = pierced({outside.min, {outside.max.x, air.max.y, air.min.z}}, {window});
        walls.add(Box{{outside.min.x, floor, air.max.z}, outside.max})
            .add(Box{{outside.min.x, floor, air.min.z}, {air.min.x, air.max.y, air.max.z}})
            .add(Box{{air.max.x, floor, air.min.z}, {outside.max.x, air.max.y, air.max.z}});
        out.part("loft walls", plan_.isFromKit ? openAt(walls, floor) : walls, plaster_);
        out.part("loft roof", block({{outside.min.x, air.max.y, outside.min.z}, outside.max + vec3{0, 0.2f, 0}}),
                 plaster_);
        const Box well{{air.min.x + 0.15f, plan_.height, air.max.z - 1.75f},
                       {air.min.x + 1.05f, floor, air.max.z - 0.15f}};
        out.part(
            "stairs",
            asKitHasIt(stairs({{well.min.x, 0, air.min.z + 0.7f}, {well.max.x, plan_.height - 0.15f, well.max.z}})),
            wood_);
        // A slab is thinner than the thickest walls, which a volume may reach right through.
        const float gap = plan_.volumeGap;
        const vec3 inset{gap, std::max(gap, -0.1f), gap};
        out.area("loft", {air.min + inset, air.max - inset});
        out.portal("loft window", portalOver(window, 2));
        out.portal("stairwell", portalOver(well, 1));
        return well;
    }

    std::optional<Kind> indoorFault(int column, int row) const {
        return column < columns_ && room(column, row).faultIsIndoors ? room(column, row).fault : std::nullopt;
    }

    void addRoof(const Box& roof) {
        std::vector<Box> holes;
        if (plan_.hasLoft) holes.push_back(addLoft());
        for (int i = 0; i < columns_ * rows_; ++i) {
            if (indoorFault(i % columns_, i / columns_) != Kind::Crack) continue;
            const vec3 start = airOf(i % columns_, i / columns_).min +
                               vec3{random_.between(0, 2), plan_.height, random_.between(0, 1)};
            house_.faults.push_back(
                {Kind::Crack,
                 holes.emplace_back(Box{start, start + vec3{plan_.crackWidth, 0.2f, random_.between(0.2f, 1.5f)}})});
        }
        house_.scene.part("roof", pierced(roof, holes), plaster_);
    }

    void addPortal(const std::string& name, const Box& hole, int through, std::optional<Kind> fault) {
        Box portal = portalOver(hole, through);
        if (fault == Kind::MissingPortal || fault == Kind::BadPortal)
            house_.faults.push_back({fault.value_or(Kind::BadPortal), hole});
        if (fault == Kind::BadPortal) {
            const uint variant = random_.bits() % 4;
            if (variant == 0) house_.scene.portal(name + " copy", portal);
            if (variant == 1) portal.max.y -= random_.between(0.2f, 0.6f);
            if (variant >= 2) portal.max[2 - through] -= random_.between(0.1f, 0.6f);
        }
        if (fault != Kind::MissingPortal) house_.scene.portal(name, portal);
    }

    /// `inward` is the way that its face in the room with the fault faces.
    void addWall(const std::string& name, const Box& wall, const std::vector<Box>& holes,
                 std::optional<Kind> fault = {}, vec3 inward = {}) {
        GltfWriter& out = house_.scene;
        Shape shape = asKitHasIt(pierced(wall, holes));
        const Shape flipped = shape.flipped();
        for (size_t i = 0; fault == Kind::FlippedFace && i < shape.vertices.size(); ++i)
            if (!plan_.flipsOneFace || dot(flipped.vertices[i].normal, inward) < -0.9f)
                shape.vertices[i] = flipped.vertices[i];
        const int node = out.part(
            name, shape, fault == Kind::FlippedFace ? out.material({"one-sided plaster", kPlaster}) : plaster_);
        if (fault == Kind::WrongArea) out.tag(node, "LT_object", R"({"visArea": "exterior"})");
        if (fault == Kind::FlippedFace || fault == Kind::WrongArea)
            house_.faults.push_back({fault.value_or(Kind::WrongArea), wall});
    }

    Box addDoor(const std::string& name, const Box& wall, int through, std::optional<Kind> fault = {}) {
        const int along = 2 - through;
        Box door = wall;
        door.min[along] = random_.between(wall.min[along] + 0.3f, wall.max[along] - 1.3f);
        door.max[along] = door.min[along] + 0.95f;
        door.max.y = 2.1f;
        addPortal(name + " door", door, through, fault);
        return door;
    }

    void addSideWall(int line, int row) {
        const Box wall{{plan_.xs[line] - half_, 0, plan_.zs[row] + half_},
                       {plan_.xs[line] + half_, plan_.height, plan_.zs[row + 1] - half_}};
        const std::string name =
            line < columns_ ? room(line, row).name + " west wall" : room(line - 1, row).name + " east wall";
        const bool between = line > 0 && line < columns_;
        std::vector<Box> holes;
        if (between && !isSealed(line - 1, row) && !isSealed(line, row))
            holes.push_back(addDoor(name, wall, 0, indoorFault(line, row)));
        addWall(name, wall, holes, indoorFault(line, row), {1, 0, 0});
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

    void addRoom(int column, int row) {
        const Plan::Room& own = room(column, row);
        const std::optional<Kind> fault = own.faultIsIndoors ? std::nullopt : own.fault;
        const bool sharesArea = column > 0 && isSealed(column - 1, row);
        const Box front = wallAcross(column, row == 0 ? 0 : 2);
        std::vector<Box> holes;
        if ((own.hasWindow || fault == Kind::MissingPortal || fault == Kind::BadPortal || sharesArea) &&
            !isSealed(column, row)) {
            const float x = front.centre().x + random_.between(0, 0.3f);
            addPortal(own.name + " window",
                      holes.emplace_back(Box{{x - 0.6f, 0.9f, front.min.z}, {x + 0.6f, 2.1f, front.max.z}}), 2, fault);
        }
        if (fault == Kind::Crack) house_.faults.push_back({Kind::Crack, holes.emplace_back(crackIn(front))});
        addWall(own.name + " front wall", front, holes, fault, {0, 0, row == 0 ? 1 : -1});
        if (row == 0) {
            const Box back = wallAcross(column, 1);
            holes.clear();
            if (rows_ == 2 && column == columns_ - 1) holes.push_back(addDoor(own.name + " back wall", back, 2));
            addWall(own.name + " back wall", back, holes);
        }

        const Box air = airOf(column, row);
        const vec3 corner{air.max.x - 0.02f, 0, row == 0 ? air.max.z - 0.62f : air.min.z + 0.02f};
        if (column < columns_ - 1)
            house_.scene.part(own.name + " chest",
                              block({corner - vec3{1.1f, 0, 0}, corner + vec3{0, random_.between(0.5f, 1.9f), 0.25f}}),
                              wood_);
        if (plan_.hasProps) {
            Random forProps{plan_.seed, uint(2 + row * columns_ + column)};
            addProps(house_.scene, own.name, {air.centre().x + 0.15f, 0, air.centre().z}, forProps);
        }
        if (sharesArea) return;

        Box volume = air.grown(-plan_.volumeGap);
        if (plan_.hasLoft) volume.max.y = std::min(volume.max.y, plan_.height + 0.1f);
        if (isSealed(column, row)) volume.max.x = airOf(column + 1, row).max.x - plan_.volumeGap;
        if (own.fault == Kind::BadVolume) {
            const float beyond = random_.between(0.2f, 0.7f);
            Box taken = front;
            if (row == 0)
                taken.min.z -= beyond;
            else
                taken.max.z += beyond;
            if (own.faultIsIndoors)
                taken = {air.min - vec3{plan_.wall + beyond, 0, 0}, {air.min.x, air.max.y, air.max.z}};
            volume.add(taken);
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
    const uint faulty = fault == Kind::ThinWall ? 0 : random.bits() % plan.rooms.size();
    plan.rooms[faulty].fault = fault;
    plan.rooms[faulty].faultIsIndoors = faulty % columns > 0 && random.unit() < 0.7f;
    plan.flipsOneFace = random.unit() < 0.5f;
    plan.wall = random.between(0.05f, 0.3f);
    plan.height = random.between(2.4f, 3.2f);
    plan.volumeGap = std::array{-plan.wall, -plan.wall / 2, -plan.wall / 2, 0.0f, 0.08f}[random.bits() % 5];
    plan.portalSlack = random.unit() < 0.5f ? 0 : 0.1f;
    plan.crackWidth = 0.01f * std::exp2(random.between(0, 3));
    plan.doubleSided = random.unit() < 0.5f;
    plan.placement.rotation = glm::angleAxis(double(random.between(0, 2 * kPi)), dvec3{0, 1, 0});
    plan.placement.translation = dvec3{random.between(-1, 1), random.between(-0.1f, 0.1f), random.between(-1, 1)} *
                                 (random.unit() < 0.5f ? 10.0 : 3000.0);
    plan.isFromKit = random.unit() < 0.5f;
    plan.hasProps = random.unit() < 0.5f;
    plan.hasLoft = random.unit() < 0.5f && fault != Kind::ThinWall;  // that room is sealed
    return plan;
}

}  // namespace lt::houses
