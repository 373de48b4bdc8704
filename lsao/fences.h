#pragma once

#include "base/table.h"
#include "geometry/box_tree.h"

namespace lt {

/// The level's triangles that a question to an area map can run into. Each has a number, which orders them. A copy
/// costs nothing, and the fences after an edit share most of their memory with those before it.
class Fences {
public:
    struct Fence {
        Triangle triangle;
        uint number;
    };
    struct Hit {
        float fraction;  ///< of the way along the segment
        Fence fence;
    };

    Fences() = default;
    /// They are numbered from 0.
    explicit Fences(std::vector<Triangle> triangles);
    /// The numbers must rise.
    Fences(std::vector<Triangle> triangles, std::vector<uint> numbers);

    /// Without the fences of the `removed` numbers, and with the `added` ones.
    Fences changed(std::vector<uint> removed, std::vector<Fence> added) const;

    bool has(uint number) const { return added_.has(number) || (first_.has(number) && !isRemoved(number)); }
    /// In their order.
    std::vector<Triangle> triangles() const;
    /// The bounds of those that only one of the two has. A number must stand for the same triangle in both.
    std::vector<Box> differencesFrom(const Fences& other) const;

    /// Calls `test(triangle, number)` for those whose bounds overlap the box until it returns true, and says whether it
    /// did.
    bool any(const Box& box, const auto& test) const {
        const auto testKept = [&](const Triangle& triangle, uint number) {
            return !isRemoved(number) && test(triangle, number);
        };
        return first_.any(box, testKept) || added_.any(box, test);
    }
    void forEach(const Box& box, const auto& visit) const {
        any(box, [&](const Triangle& triangle, uint number) {
            visit(triangle, number);
            return false;
        });
    }
    /// Fastest for a short segment.
    bool blocks(vec3 from, vec3 to) const;
    /// Of two that are equally near, the later one.
    std::optional<Hit> firstHit(vec3 from, vec3 to) const;

private:
    struct List {
        TriangleSet set;
        SharedList<uint> numbers;

        Fence operator[](size_t index) const { return {set.triangles()[index], numbers[index]}; }
        bool has(uint number) const { return std::ranges::binary_search(numbers, number); }
        bool any(const Box& box, const auto& test) const {
            return set.tree().any(box, [&](uint i) { return test(set.triangles()[i], numbers[i]); });
        }
    };

    static List listOf(std::span<const Fence> fences);
    bool isRemoved(uint number) const { return std::ranges::binary_search(removed_, number); }
    /// Both lists are in order, and so is the result.
    std::vector<Fence> withAdded(std::vector<Fence> others) const;
    std::vector<Fence> inOrder() const;
    /// Those of the first list that edits have removed, and those that they have added, by their numbers.
    std::vector<Fence> changes() const;

    List first_;
    SharedList<uint> removed_;  ///< from the first list, in rising order
    List added_;
};

}  // namespace lt
