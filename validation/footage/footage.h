#pragma once

#include "base/platform/file_system.h"
#include "base/progress.h"
#include "validation/footage/frame_reader.h"
#include "validation/report/report.h"

namespace lt {

/// Some seconds of a capture's tiles.
struct Clip {
    std::vector<double> times;
    std::vector<Luma> frames;

    /// Blended between the frames round it.
    Luma at(double time) const;
};

/// A capture that has been read through once. Each frame is reduced to the mean light in some two thousand tiles, which
/// takes out most grain and compression. They wait in a temporary file, so memory does not grow with its length.
class Footage {
public:
    /// Reads up to the second `until`. With no `tiles`, it chooses them. Throws InputError or MachineError.
    Footage(const std::string& argument, double until, std::optional<ivec2> tiles, const Progress& progress);

    CaptureFacts facts;
    ivec2 tiles{0};
    /// The recording's times of the frames that the game drew: those that only repeat one are left out.
    std::vector<double> times;
    std::unique_ptr<FrameReader> reader;
    /// The light that three quarters of the picture stay under, most of the time. Only HDR has more than 1.
    float brightLight = 0;
    float white = 1;  ///< the light that clip() gives as 1

    /// The frames from one time to the other, and one more at each end.
    Clip clip(double from, double to) const;
    size_t indexNear(double time) const;

private:
    struct Change {
        float mean = 0, most = 0;  ///< since the frame before, in 8-bit steps
        bool isMotion = false;     ///< some tiles brighten and others darken, as they do in no fade
    };
    std::vector<Change> readFrames(double until, const Progress& progress);
    void findRecordedRate();
    void findRates(const std::vector<Change>& changes);

    platform::File spool_ = platform::temporaryFile();
    std::vector<size_t> numbers_;  ///< in the spool, by `times`
};

/// Each tile in 8-bit steps, which are about as even as the eye and as a codec's errors.
Luma codesOf(Luma tiles);
/// Each tile in stops, where all that is near black is alike.
Luma stopsOf(Luma tiles);

}  // namespace lt
