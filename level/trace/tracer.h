#pragma once

#include "level/level.h"

namespace lt {

/// What a line ends on.
struct Sight {
    enum class Kind {
        Sky,
        Front,
        Hidden,  ///< a front that faces hidden space
        SolidBack,
        OpenBack,
    };

    Kind kind = Kind::Sky;
    float distance = kInfinity;
    vec3 point{0};
    vec3 normal{0};  ///< of the side that is seen
    Place place;     ///< the sky's is the exterior; a back and a hidden front have none
    float albedo = 0;
    uint facet = 0;

    bool isBack() const { return kind == Kind::SolidBack || kind == Kind::OpenBack; }
    bool hasPlace() const { return kind == Kind::Sky || kind == Kind::Front; }
};

/// Points close together, from which parallel lines are traced faster as one than one by one.
struct Bundle {
    static constexpr size_t kSize = 16;

    std::array<vec3, kSize> points{};
    std::array<uint, kSize> randoms{};
    std::array<bool, kSize> used{};
};

/// Lines through a level, with Embree. Safe to use from many threads.
class Tracer {
public:
    explicit Tracer(Level resolved);
    ~Tracer();
    Tracer(Tracer&&) noexcept;
    Tracer& operator=(Tracer&&) noexcept;

    const Level& level() const { return level_; }

    /// `direction` is a unit vector; `random` decides where masked facets let the line through.
    Sight look(vec3 from, vec3 direction, uint random = 0, float reach = kInfinity) const;

    /// The same from each used point of a bundle, with `random` added to the point's own.
    void look(const Bundle& from, vec3 direction, uint random, std::span<Sight, Bundle::kSize> sights) const;

    /// Whether the line from a point of area `start` has a route through open portals to the area of what it sees.
    bool hasRoute(vec3 from, vec3 direction, AreaId start, const Sight& sight) const;

    /// The open portals that a line starts in or crosses, nearest first. One may come twice.
    std::vector<uint> portalsAlong(vec3 from, vec3 direction, float reach) const;
    /// Whether a point is outside every solid, going by what a few lines from it see.
    bool isAir(vec3 point) const;

private:
    struct Scenes;
    void findCrossings(vec3 from, vec3 direction, float reach) const;

    Level level_;
    std::unique_ptr<Scenes> scenes_;
};

}  // namespace lt
