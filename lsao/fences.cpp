#include "lsao/fences.h"

#include <algorithm>
#include <numeric>

namespace lt {
namespace {

using Fence = Fences::Fence;

bool comesBefore(const Fence& a, const Fence& b) {
    return a.number < b.number;
}

}  // namespace

Fences::Fences(std::vector<Triangle> triangles) {
    std::vector<uint> numbers(triangles.size());
    std::iota(numbers.begin(), numbers.end(), 0);
    first_ = {TriangleSet{std::move(triangles)}, SharedList{std::move(numbers)}};
}

Fences::Fences(std::vector<Triangle> triangles, std::vector<uint> numbers)
    : first_{TriangleSet{std::move(triangles)}, SharedList{std::move(numbers)}} {}

Fences::List Fences::listOf(std::span<const Fence> fences) {
    std::vector<Triangle> triangles(fences.size());
    std::vector<uint> numbers(fences.size());
    std::ranges::transform(fences, triangles.begin(), &Fence::triangle);
    std::ranges::transform(fences, numbers.begin(), &Fence::number);
    return {TriangleSet{std::move(triangles)}, SharedList{std::move(numbers)}};
}

Fences Fences::changed(std::vector<uint> removed, std::vector<Fence> added) const {
    if (removed.empty() && added.empty()) return *this;
    std::ranges::sort(removed);
    std::ranges::sort(added, comesBefore);
    std::vector<uint> gone;
    for (const uint number : removed_)
        if (!std::ranges::binary_search(added, number, {}, &Fence::number)) gone.push_back(number);
    std::ranges::copy_if(removed, std::back_inserter(gone), [&](uint number) { return first_.has(number); });
    std::ranges::sort(gone);
    std::erase_if(added, [&](const Fence& fence) { return first_.has(fence.number); });
    for (size_t i = 0; i < added_.numbers.size(); ++i)
        if (!std::ranges::binary_search(removed, added_.numbers[i])) added.push_back(added_[i]);
    std::ranges::sort(added, comesBefore);

    Fences later = *this;
    later.removed_ = SharedList{std::move(gone)};
    later.added_ = listOf(added);
    if (later.removed_.size() + added.size() <= first_.numbers.size() / 4) return later;
    // By now the changes cost more than a new list does.
    Fences whole;
    whole.first_ = listOf(later.inOrder());
    return whole;
}

std::vector<Fence> Fences::withAdded(std::vector<Fence> others) const {
    const auto count = ptrdiff_t(others.size());
    for (size_t i = 0; i < added_.numbers.size(); ++i) others.push_back(added_[i]);
    std::ranges::inplace_merge(others, others.begin() + count, comesBefore);
    return others;
}

std::vector<Fence> Fences::inOrder() const {
    std::vector<Fence> all;
    all.reserve(first_.numbers.size() + added_.numbers.size());
    for (size_t i = 0; i < first_.numbers.size(); ++i)
        if (!isRemoved(first_.numbers[i])) all.push_back(first_[i]);
    return withAdded(std::move(all));
}

std::vector<Triangle> Fences::triangles() const {
    const std::vector<Fence> all = inOrder();
    std::vector<Triangle> triangles(all.size());
    std::ranges::transform(all, triangles.begin(), &Fence::triangle);
    return triangles;
}

std::vector<Fence> Fences::changes() const {
    std::vector<Fence> all;
    for (const uint number : removed_)
        all.push_back(first_[std::ranges::lower_bound(first_.numbers, number) - first_.numbers.begin()]);
    return withAdded(std::move(all));
}

std::vector<Box> Fences::differencesFrom(const Fences& other) const {
    const bool shareFirst = first_.numbers.isCopyOf(other.first_.numbers);
    std::vector<Fence> different;
    std::ranges::set_symmetric_difference(shareFirst ? changes() : inOrder(),
                                          shareFirst ? other.changes() : other.inOrder(), std::back_inserter(different),
                                          comesBefore);
    std::vector<Box> boxes;
    boxes.reserve(different.size());
    for (const Fence& fence : different) boxes.push_back(fence.triangle.bounds());
    return boxes;
}

bool Fences::blocks(vec3 from, vec3 to) const {
    return any({min(from, to), max(from, to)},
               [&](const Triangle& triangle, uint) { return fractionTo(triangle, from, to).has_value(); });
}

std::optional<Fences::Hit> Fences::firstHit(vec3 from, vec3 to) const {
    std::optional<Hit> first;
    for (const List* list : {&first_, &added_}) {
        list->set.tree().forEachAlong({from, to}, [&](uint i) {
            const Fence fence = (*list)[i];
            const std::optional<float> fraction = fractionTo(fence.triangle, from, to);
            if (!fraction || isRemoved(fence.number)) return;
            if (!first || std::pair{*fraction, first->fence.number} < std::pair{first->fraction, fence.number})
                first = Hit{*fraction, fence};
        });
    }
    return first;
}

}  // namespace lt
