#pragma once

#include <vector>

#include "geometry/geometry.h"

namespace lt {

/// Which items of a list are which of an earlier one, by their hashes.
struct Matches {
    static constexpr uint kNone = ~0u;

    Matches(std::span<const uint64_t> earlier, std::span<const uint64_t> later);

    void unmatch(size_t later);
    /// Parts the pairs that have passed others.
    void keepOrder();

    /// Calls the one with each earlier item that has no match, and the other with each such later one.
    void forEachUnmatched(const auto& visitEarlier, const auto& visitLater) const {
        for (size_t i = 0; i < laterOf.size(); ++i)
            if (laterOf[i] == kNone) visitEarlier(i);
        for (size_t i = 0; i < earlierOf.size(); ++i)
            if (earlierOf[i] == kNone) visitLater(i);
    }

    std::vector<uint> earlierOf, laterOf;
};

}  // namespace lt
