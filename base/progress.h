#pragma once

#include <chrono>
#include <functional>
#include <string_view>

namespace lt {

/// Told what is going on and the fraction done. Returning false cancels the work, which then throws Cancelled.
using Progress = std::function<bool(std::string_view stage, float fraction)>;

struct Cancelled {};

inline void report(const Progress& progress, std::string_view stage, float fraction) {
    if (progress && !progress(stage, fraction)) throw Cancelled{};
}

/// For a step that takes up part of the whole. `whole` must outlive it.
inline Progress partOf(const Progress& whole, float from, float to) {
    return [&whole, from, to](std::string_view stage, float done) {
        return !whole || whole(stage, from * (1 - done) + to * done);
    };
}

class Stopwatch {
public:
    double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

private:
    using Clock = std::chrono::steady_clock;
    Clock::time_point start_ = Clock::now();
};

}  // namespace lt
