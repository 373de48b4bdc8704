#pragma once

#include "bake/baker.h"

namespace lt::cli {

/// The rows that `bench` prints.
class Figures {
public:
    void add(std::string name, double value, std::string unit) {
        rows_.push_back({std::move(name), value, std::move(unit)});
    }
    std::string asTable() const;
    Json asJson() const;

private:
    struct Row {
        std::string name;
        double value;
        std::string unit;
    };
    std::vector<Row> rows_;
};

/// The sweep beside the trace generator, on the same cells and lines.
void benchGenerators(const Tracer& tracer, const BakeSettings& settings, Figures& figures);

/// Each pass of a frame, by GPU timers.
void benchFrames(const Tracer& tracer, const Bake& bake, const Settings& settings, ivec2 size, Figures& figures);

}  // namespace lt::cli
