#include "editor/task.h"
#include <atomic>
#include <utility>
#include <vector>
#include "base/error.h"
#include "base/gl/context.h"
#include "base/gl/objects.h"

namespace lt::viewer {

struct Task::Run {
    Work work;
    std::atomic<bool> cancelled = false;
    std::atomic<bool> finished = false;
    std::mutex mutex;
    std::pair<std::string, float> progress{"starting", 0};
    std::vector<std::function<void()>> posted;
    std::string error;

    void perform() {
        const Progress note = [&](std::string_view stage, float fraction) {
            const std::scoped_lock lock{mutex};
            progress = {std::string{stage}, fraction};
            return !cancelled;
        };
        const Post post = [&](std::function<void()> result) {
            const std::scoped_lock lock{mutex};
            posted.push_back(std::move(result));
        };
        try {
            std::exchange(work, {})(note, post);
        } catch (const Cancelled&) {
            error.clear();
        } catch (const std::exception& thrown) {
            error = failureOf(thrown).message;
        }
        finished = true;
    }
};

Task::~Task() {
    cancel();
    {
        const std::scoped_lock lock{mutex_};
        ends_ = true;
    }
    wake_.notify_one();
    if (thread_.joinable()) thread_.join();
}

void Task::serve() {
    for (;;) {
        std::unique_lock lock{mutex_};
        wake_.wait(lock, [&] { return waiting_ || ends_; });
        if (ends_) return;
        const std::shared_ptr<Run> run = std::exchange(waiting_, nullptr);
        lock.unlock();
        if (!run->cancelled) run->perform();
    }
}

void Task::cancel() {
    if (current_) current_->cancelled = true;
    current_ = nullptr;
}

void Task::start(Work work) {
    cancel();
    current_ = std::make_shared<Run>();
    current_->work = std::move(work);
    {
        const std::scoped_lock lock{mutex_};
        waiting_ = current_;
    }
    wake_.notify_one();
    if (!thread_.joinable()) thread_ = std::thread{&Task::serve, this};
}

std::string Task::deliver() {
    const std::shared_ptr<Run> run = current_;
    if (!run) return {};
    const bool finished = run->finished;
    if (finished) current_ = nullptr;
    std::vector<std::function<void()>> posted;
    {
        const std::scoped_lock lock{run->mutex};
        posted.swap(run->posted);
    }
    for (const auto& result : posted)
        if (!run->cancelled) result();
    return finished ? run->error : "";
}

std::pair<std::string, float> Task::progress() const {
    if (!current_) return {};
    const std::scoped_lock lock{current_->mutex};
    return current_->progress;
}

void keepOpenGl() {
    thread_local const gl::HeadlessContext context;
}

}  // namespace lt::viewer
