#pragma once

#include <sys/types.h>

#include <cstdio>
#include <memory>
#include <string>
#include <vector>

namespace lt {

/// A program that runs beside ours, with no shell between and no input. It is ended when this goes.
class ChildProcess {
public:
    /// The first word is looked for on the PATH. Throws std::system_error if it cannot start.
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
    using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

    File output_{nullptr, std::fclose}, sideOutput_{nullptr, std::fclose};
    File log_{std::tmpfile(), std::fclose};  // a pipe that no one reads would stall it
    pid_t id_ = 0;
};

/// Up to the next line break, without it; false at the end.
bool readLine(std::FILE* file, std::string& line);

}  // namespace lt
