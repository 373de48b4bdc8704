#include <set>

#include "air/presorted_queue.h"
#include "base/random.h"
#include "tests/support/support.h"

namespace lt::test {

TEST_CASE("a presorted queue gives its items in the order of a sorted set") {
    const size_t known = GENERATE(0, 1, 512, 513, 5000);
    Random random{1};
    std::multiset<uint> expected;
    const auto anyItem = [&] { return *expected.insert(random.bits() % 3000); };
    std::vector<uint> sorted(known);
    std::ranges::generate(sorted, anyItem);
    std::ranges::sort(sorted);

    PresortedQueue<uint> queue{sorted};
    size_t wrong = 0;
    for (int step = 0; step < 4000 || !queue.empty(); ++step) {
        if (step < 4000) queue.push(anyItem());
        if (step % 3 != 0) wrong += size_t{queue.pop() != expected.extract(expected.begin()).value()};
    }
    CHECK(wrong == 0);
    CHECK(expected.empty());
}

}  // namespace lt::test
