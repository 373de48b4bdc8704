#include "geometry/matches.h"

#include <algorithm>

namespace lt {

Matches::Matches(std::span<const uint64_t> earlier, std::span<const uint64_t> later)
    : earlierOf(later.size(), kNone), laterOf(earlier.size(), kNone) {
    const auto match = [&](size_t i, size_t j) {
        laterOf[i] = uint(j);
        earlierOf[j] = uint(i);
    };
    // Most edits leave the start and the end of a list alone.
    size_t first = 0;
    size_t fromEnd = 0;
    const size_t shorter = std::min(earlier.size(), later.size());
    for (; first < shorter && earlier[first] == later[first]; ++first) match(first, first);
    for (; first + fromEnd < shorter && earlier.rbegin()[ptrdiff_t(fromEnd)] == later.rbegin()[ptrdiff_t(fromEnd)];
         ++fromEnd)
        match(earlier.size() - 1 - fromEnd, later.size() - 1 - fromEnd);

    const auto sortedMiddleOf = [&](std::span<const uint64_t> hashes) {
        std::vector<std::pair<uint64_t, size_t>> middle;
        for (size_t i = first; i + fromEnd < hashes.size(); ++i) middle.emplace_back(hashes[i], i);
        std::ranges::sort(middle);
        return middle;
    };
    const auto candidates = sortedMiddleOf(earlier);
    auto next = candidates.begin();
    for (const auto& [hash, j] : sortedMiddleOf(later)) {
        while (next != candidates.end() && next->first < hash) ++next;
        if (next != candidates.end() && next->first == hash) match((next++)->second, j);
    }
}

void Matches::unmatch(size_t later) {
    laterOf[earlierOf[later]] = kNone;
    earlierOf[later] = kNone;
}

void Matches::keepOrder() {
    uint next = 0;
    for (size_t j = 0; j < earlierOf.size(); ++j) {
        if (earlierOf[j] == kNone) continue;
        if (earlierOf[j] < next)
            unmatch(j);
        else
            next = earlierOf[j] + 1;
    }
}

}  // namespace lt
