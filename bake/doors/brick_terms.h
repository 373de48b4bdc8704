#pragma once

#include <numeric>

#include <utility>
#include "lsao/door_terms.h"

namespace lt {

inline float sumOfChannels(float value) {
    return value;
}
inline float sumOfChannels(vec3 value) {
    return value.x + value.y + value.z;
}

/// One brick's terms while they are baked. A `Value` is a float for the ambient, and a vec3 for a colour layer.
template <class Value>
class BrickTerms {
public:
    BrickTerms() = default;
    explicit BrickTerms(size_t cells) : faces_{6 * cells} {}

    size_t size() const { return sets_.size(); }
    const DoorSet& doorsOf(size_t term) const { return sets_[term]; }
    bool dependsOnDoors() const { return !std::ranges::all_of(sets_, &DoorSet::empty); }
    /// Six for each cell.
    std::span<Value> operator[](size_t term) { return std::span{values_}.subspan(term * faces_, faces_); }
    std::span<const Value> operator[](size_t term) const { return std::span{values_}.subspan(term * faces_, faces_); }

    /// The values of the term for those doors, which is added if need be. They last until the next is added.
    std::span<Value> through(const DoorSet& doors) {
        const auto term = size_t(std::ranges::find(sets_, doors) - sets_.begin());
        if (term == sets_.size()) {
            sets_.push_back(doors);
            values_.resize(values_.size() + faces_, Value{0});
        }
        return (*this)[term];
    }

    /// A term shows most when only its own doors are open. Beside it there is then the light of those terms whose doors
    /// are among its own. If it adds under the share `negligible` to those, it is merged into the largest of them.
    /// Terms go if `isWanted(doors, values)` is false, and so do the faintest of over `most`.
    void simplify(float negligible, size_t most, const auto& isWanted) {
        std::vector<size_t> order(size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::sort(order, {}, [&](size_t term) { return std::pair{sets_[term].size(), sets_[term]}; });
        std::vector<Kept> kept;
        for (const size_t term : order) {
            if (!isWanted(sets_[term], std::as_const(*this)[term])) continue;
            const Kept own{term, totalOf(term)};
            const Kept* largest = nullptr;
            std::vector<float> beside(faces_);
            for (const Kept& other : kept) {
                if (!sets_[term].includes(sets_[other.term])) continue;
                for (size_t i = 0; i < faces_; ++i) beside[i] += sumOfChannels((*this)[other.term][i]);
                if (!largest || other.total > largest->total) largest = &other;
            }
            if (!largest || shareOf(term, beside) >= negligible) {
                kept.push_back(own);
                continue;
            }
            for (size_t i = 0; i < faces_; ++i) (*this)[largest->term][i] += (*this)[term][i];
        }
        std::ranges::stable_sort(kept, std::greater{}, &Kept::total);
        BrickTerms simple{faces_ / 6};
        for (const Kept& own : std::span{kept}.first(std::min(kept.size(), most)))
            std::ranges::copy((*this)[own.term], simple.through(sets_[own.term]).begin());
        *this = std::move(simple);
    }

private:
    struct Kept {
        size_t term;
        float total;
    };

    float totalOf(size_t term) const {
        float total = 0;
        for (const Value value : (*this)[term]) total += sumOfChannels(value);
        return total;
    }

    /// A mean over the faces, so that one which looks into a dark corner counts as much as a bright one.
    float shareOf(size_t term, std::span<const float> beside) const {
        constexpr float kMaxShare = 4;
        // This is of its cell's sum. A darker face may just have been missed by the lines.
        constexpr float kDarkestFace = 0.005f;
        float sum = 0;
        float lit = 0;
        for (size_t first = 0; first < faces_; first += 6) {
            const std::span<const float> faces = beside.subspan(first, 6);
            const float floor = kDarkestFace * std::accumulate(faces.begin(), faces.end(), 0.0f);
            for (size_t face = 0; face < 6; ++face) {
                const float own = sumOfChannels((*this)[term][first + face]);
                const float others = std::max(faces[face], floor);
                if (own + others == 0) continue;
                sum += own < kMaxShare * others ? own / others : kMaxShare;
                ++lit;
            }
        }
        return sum / std::max(lit, 1.0f);
    }

    size_t faces_ = 0;
    std::vector<DoorSet> sets_;
    std::vector<Value> values_;
};

}  // namespace lt
