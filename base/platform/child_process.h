#pragma once

#include <string>
#include <vector>

#include "base/platform/file_system.h"

namespace lt::platform {

/// A program that runs beside ours, with no shell between and no input. It is ended when this goes.
class ChildProcess {
public:
    /// The first word is looked for on the PATH, and on Windows first beside our program. Throws std::system_error if
    /// it cannot start.
    explicit ChildProcess(std::vector<std::string> words);
    ~ChildProcess();
    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;

    /// The pipe from its standard output.
    std::FILE* output() const { return output_.get(); }
    /// A second pipe, from its descriptor 3.
    std::FILE* sideOutput() const { return sideOutput_.get(); }

    struct Outcome {
        bool succeeded = false;
        bool wasKilled = false;
        std::vector<std::string> log;  ///< the lines of its standard error
    };
    /// Waits for its end. Call it once, after its output has ended.
    Outcome finish();

private:
    static constexpr int kPipeBytes = 1 << 20;  // whole pictures go through a pipe

    /// Leaves the log empty.
    Outcome wait();
    void kill();

    File output_, sideOutput_;
    File log_ = temporaryFile();  // a pipe that no one reads would stall it
    intptr_t id_ = 0;             ///< the system's, until it has been waited for
};

/// Up to the next line break of either kind, without it; false at the end.
bool readLine(std::FILE* file, std::string& line);

}  // namespace lt::platform
