#include "geometry/matches.h"

#include <algorithm>

namespace lt {

Matches::Matches(std::span<const uint64_t> earlier, std::span<const uint64_t> later)
    : earlierOf(later.size(), kNone), laterOf(earlier.size(), kNone) {
    const auto match = [&](size_t before, size_t after) {
        laterOf[before] = uint(after);
        earlierOf[after] = uint(before);
    };
    // Most edits change, add or remove a few single items, and leave the end of a list alone.
    size_t earlierEnd = earlier.size();
    size_t laterEnd = later.size();
    size_t i = 0;
    size_t j = 0;
    for (; i < earlierEnd && j < laterEnd && earlier[i] == later[j]; ++i, ++j) match(i, j);
    while (i < earlierEnd && j < laterEnd && earlier[earlierEnd - 1] == later[laterEnd - 1])
        match(--earlierEnd, --laterEnd);
    while (i < earlierEnd && j < laterEnd) {
        const bool isRemoved = i + 1 < earlierEnd && earlier[i + 1] == later[j];
        const bool isAdded = j + 1 < laterEnd && earlier[i] == later[j + 1];
        if (earlier[i] == later[j]) {
            match(i++, j++);
        } else {
            i += size_t(isRemoved || !isAdded);
            j += size_t(!isRemoved);
        }
    }

    const auto sortedRestOf = [&](std::span<const uint64_t> hashes, std::span<const uint> matches) {
        std::vector<std::pair<uint64_t, size_t>> rest;
        for (size_t item = 0; item < hashes.size(); ++item)
            if (matches[item] == kNone) rest.emplace_back(hashes[item], item);
        std::ranges::sort(rest);
        return rest;
    };
    const auto candidates = sortedRestOf(earlier, laterOf);
    auto next = candidates.begin();
    for (const auto& [hash, item] : sortedRestOf(later, earlierOf)) {
        while (next != candidates.end() && next->first < hash) ++next;
        if (next != candidates.end() && next->first == hash) match((next++)->second, item);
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
