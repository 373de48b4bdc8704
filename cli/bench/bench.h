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

/// The most that the process has had resident.
double peakHostBytes();

struct TimedBake {
    Bake firstLight;  ///< with two bounces
    Bake finished;
};

/// The level took `openingSeconds` from its file.
TimedBake benchBake(const Level& level, const Tracer& tracer, const Settings& settings, double openingSeconds,
                    Figures& figures);
/// Against the portal reference, at points on the surfaces of rooms.
void benchError(const Level& level, const Tracer& tracer, const TimedBake& bake, const BakeSettings& settings,
                Figures& figures);
/// From opening a scene in the viewer to its first picture and its finished one, and how it then keeps up as it moves.
void benchStart(const std::filesystem::path& scene, const Settings& settings, ivec2 size, Figures& figures);
/// From closing a portal in the viewer to a picture that shows it.
void benchEdit(const std::filesystem::path& scene, const Settings& settings, ivec2 size, Figures& figures);
/// The sweep beside the trace generator, on the same cells and lines.
void benchGenerators(const Level& level, const Tracer& tracer, const BakeSettings& settings, Figures& figures);

/// Each pass of a frame, by GPU timers.
void benchFrames(const Level& level, const Tracer& tracer, const Bake& bake, const Settings& settings, ivec2 size,
                 Figures& figures);

}  // namespace lt::cli
