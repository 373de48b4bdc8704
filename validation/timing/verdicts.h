#pragma once

#include "validation/report/report.h"

namespace lt {

/// One effect, measured at several rates.
struct EffectMeasurements {
    std::vector<Measurement> rates;
    vec3 position{0};
    std::optional<double> time;  ///< in captures, when it shows most
    vec2 pixel{0};               ///< at that time
    double slack = 0;            ///< the difference that cannot be told from none, if it is over the usual
    float stuckSteps = 0;        ///< the 8-bit steps of glow that never faded, at the worst rate
    std::string stuckRate;
    float fieldOfView = 0;  ///< degrees across the picture, if it is known
};

/// Adds the effect's measurements and its findings to the report.
void judge(const EffectMeasurements& measured, SceneReport& report);

}  // namespace lt
