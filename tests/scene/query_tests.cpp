// The structures that make queries fast, each against trying everything.
#include <set>

#include "level/trace/sampling.h"
#include "level/trace/tracer.h"
#include "tests/support/support.h"

namespace lt::test {
namespace {

vec3 pointIn(Random& random, float side) {
    return vec3{random.unit(), random.unit(), random.unit()} * side;
}

std::set<uint> overlapping(const BoxTree& tree, const Box& query) {
    std::set<uint> found;
    tree.forEach(query, [&](uint i) { CHECK(found.insert(i).second); });
    return found;
}

}  // namespace

TEST_CASE("a box tree finds just the boxes that overlap") {
    Random random{1};
    std::vector<Box> boxes(GENERATE(0, 1, 5, 33, 3000));
    for (size_t i = 0; i < boxes.size(); ++i) {
        const vec3 corner = pointIn(random, 50);
        boxes[i] = i % 7 == 3   ? Box{}
                   : i % 7 == 4 ? Box{vec3{1}, vec3{2}}
                   : i % 7 == 5 ? Box{vec3{std::pow(1.03f, float(i % 2000))}, vec3{std::pow(1.03f, float(i % 2000))}}
                                : Box{corner, corner + pointIn(random, i % 50 == 0 ? 40 : 2)};
    }
    const BoxTree tree{boxes};
    for (int i = 0; i < 40; ++i) {
        const vec3 corner = pointIn(random, 50);
        const Box query = i == 0   ? kEverywhere
                          : i == 1 ? Box{vec3{2}, vec3{2}}
                                   : Box{corner, corner + pointIn(random, 6)};
        std::set<uint> expected;
        for (uint b = 0; b < boxes.size(); ++b)
            if (!boxes[b].empty() && boxes[b].overlaps(query)) expected.insert(b);
        CHECK(overlapping(tree, query) == expected);
    }
}

TEST_CASE("a box tree that is built on several threads holds each box once") {
    std::vector<Box> boxes;
    boxes.reserve(200'000);
    for (int i = 0; i < 200'000; ++i) boxes.push_back({vec3{i % 500, 0, i / 500}, vec3{i % 500, 1, i / 500}});
    const BoxTree tree{boxes};
    size_t count = 0;
    tree.forEach(kEverywhere, [&](uint) { ++count; });
    CHECK(count == boxes.size());
    CHECK(overlapping(tree, {{498.5f, 0, 398.5f}, {600, 1, 600}}) == std::set<uint>{199'999});
}

TEST_CASE("a segment meets the first triangle on it and also along an axis") {
    Random random{2};
    std::vector<Triangle> triangles;
    for (int i = 0; i < 60; ++i) {
        const vec3 corner = round(pointIn(random, 20));
        std::ranges::copy(boxTriangles({corner, corner + round(pointIn(random, 3)) + 1.0f}),
                          std::back_inserter(triangles));
    }
    const TriangleSet set{triangles};
    int hits = 0;
    for (int i = 0; i < 300; ++i) {
        const vec3 from = i % 2 == 0 ? round(pointIn(random, 20)) : pointIn(random, 20);
        const vec3 to = i % 3 == 0 ? from + vec3{0, 0, -15} : pointIn(random, 20);
        float first = kInfinity;
        for (const Triangle& t : triangles)
            if (const float at = t.intersect(from, to - from).value_or(-1); at >= 0 && at <= 1)
                first = std::min(first, at);
        CHECK(set.firstHit(from, to).value_or(TriangleSet::Hit{kInfinity}).fraction == first);
        CHECK(set.blocks(from, to) == (first <= 1));
        hits += int(first <= 1);
    }
    CHECK((hits > 50 && hits < 290));
}

TEST_CASE("a ray is blocked just where tracing it ends on something and leaves let it by as they do that") {
    const Level level = open(fixture("forest-30.glb"));
    const Tracer tracer{level};
    Random random{3};
    int blocked = 0;
    for (int i = 0; i < 4000; ++i) {
        const vec3 from = level.bounds.min + level.bounds.size() * pointIn(random, 1);
        const vec3 direction = randomDirection(random);
        const uint chance = random.bits();
        const bool ends = tracer.trace(from, direction, chance, 6).kind != Hit::Kind::Sky;
        if (tracer.isBlocked(from, direction, 6, chance) != ends) FAIL("ray " << i);
        blocked += int(ends);
    }
    CHECK((blocked > 200 && blocked < 3800));
}

}  // namespace lt::test
