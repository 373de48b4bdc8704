#include "base/platform/child_process.h"

namespace lt::platform {

ChildProcess::~ChildProcess() {
    if (id_ == 0) return;
    kill();
    wait();
}

ChildProcess::Outcome ChildProcess::finish() {
    Outcome outcome = wait();
    id_ = 0;
    std::fseek(log_.get(), 0, SEEK_SET);
    for (std::string line; readLine(log_.get(), line);) outcome.log.push_back(line);
    return outcome;
}

bool readLine(std::FILE* file, std::string& line) {
    line.clear();
    int c = 0;
    while ((c = std::fgetc(file)) != EOF && c != '\n') line += char(c);
    if (line.ends_with('\r')) line.pop_back();
    return c != EOF || !line.empty();
}

}  // namespace lt::platform
