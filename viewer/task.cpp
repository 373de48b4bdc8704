#include "viewer/task.h"

#include <atomic>
#include <utility>

namespace lt::viewer {

struct Task::Run {
    std::atomic<bool> cancelled = false;
    std::atomic<bool> finished = false;
    std::mutex mutex;
    std::pair<std::string, float> progress;
    std::vector<std::function<void()>> posted;
    std::string error;
};

Task::~Task() {
    cancel();
    for (auto& [run, thread] : threads_) thread.join();
}

void Task::cancel() {
    if (current_) current_->cancelled = true;
    current_ = nullptr;
}

void Task::start(Work work) {
    cancel();
    current_ = std::make_shared<Run>();
    threads_.emplace_back(current_, [run = current_, job = std::move(work)] {
        const Progress progress = [&](std::string_view stage, float fraction) {
            const std::scoped_lock lock{run->mutex};
            run->progress = {std::string{stage}, fraction};
            return !run->cancelled;
        };
        const Post post = [&](std::function<void()> result) {
            const std::scoped_lock lock{run->mutex};
            run->posted.push_back(std::move(result));
        };
        try {
            job(progress, post);
        } catch (const Cancelled&) {
            run->error.clear();
        } catch (const std::exception& error) {
            run->error = error.what();
        }
        run->finished = true;
    });
}

std::string Task::deliver() {
    std::erase_if(threads_, [](auto& entry) {
        if (entry.first->finished) entry.second.join();
        return !entry.second.joinable();
    });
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

}  // namespace lt::viewer
