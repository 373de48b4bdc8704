#pragma once

// All that differs between Catch2 2 and Catch2 3.
#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators_all.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#else
#define CATCH_CONFIG_FAST_COMPILE
#include <catch2/catch.hpp>
#endif

/// In doubles, so that floats and doubles mix.
inline auto within(double value, double margin) {
    return Catch::Matchers::WithinAbs(value, margin);
}

inline auto withinFraction(double value, double fraction) {
    return within(value, fraction * (value < 0 ? -value : value));
}
