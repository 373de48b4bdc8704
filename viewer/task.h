#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "base/progress.h"

namespace lt::viewer {

/// Work on another thread, which hands its results to the window's thread as closures.
class Task {
public:
    using Post = std::function<void(std::function<void()>)>;
    using Work = std::function<void(const Progress&, const Post&)>;

    Task() = default;
    Task(const Task&) = delete;
    Task& operator=(const Task&) = delete;
    ~Task();

    /// Cancels the earlier work without waiting for it. Nothing that it posted is delivered any more.
    void start(Work work);
    void cancel();

    /// Runs what has been posted. Gives the message of an error that the work threw.
    std::string deliver();

    bool isRunning() const { return current_ != nullptr; }
    /// The stage and the fraction done.
    std::pair<std::string, float> progress() const;

private:
    struct Run;
    std::shared_ptr<Run> current_;
    std::vector<std::pair<std::shared_ptr<Run>, std::thread>> threads_;
};

}  // namespace lt::viewer
