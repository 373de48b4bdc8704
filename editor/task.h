#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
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
    void serve();

    std::shared_ptr<Run> current_;
    std::mutex mutex_;
    std::condition_variable wake_;
    std::shared_ptr<Run> waiting_;
    bool ends_ = false;
    std::thread thread_;
};

/// For a task's work: gives its thread an OpenGL context, which lasts with its compiled shaders for all later work.
/// Throws MachineError.
void keepOpenGl();

}  // namespace lt::viewer
