#pragma once

#include <cstddef>
#include <vector>

namespace lt {

/// At the highest albedo of 0.9, a thousandth of the light is left by then.
constexpr int kMaxBounces = 64;

/// Watches each area's mean rise from bounce to bounce. Each pass has its own noise, so the rise is taken over three,
/// and an area that has once converged stays so.
class Convergence {
public:
    explicit Convergence(size_t areas) : converged_(areas) {}

    /// Says whether all have converged.
    bool add(std::vector<double> means) {
        history_.push_back(std::move(means));
        constexpr size_t kSpan = 3;
        constexpr double kMaxRise = 0.01;  // of the mean, for each bounce
        if (history_.size() <= kSpan) return false;
        bool all = true;
        for (size_t area = 0; area < converged_.size(); ++area) {
            const double now = history_.back()[area];
            if (now > 0 && now - history_[history_.size() - 1 - kSpan][area] < kMaxRise * kSpan * now)
                converged_[area] = true;
            all &= converged_[area] || now == 0;
        }
        return all;
    }

private:
    std::vector<std::vector<double>> history_;
    std::vector<bool> converged_;
};

}  // namespace lt
