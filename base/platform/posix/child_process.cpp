#include "base/platform/child_process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <system_error>

namespace lt::platform {

ChildProcess::ChildProcess(std::vector<std::string> words) {
    const auto check = [&](bool isDone) {
        if (!isDone) throw std::system_error{errno, std::generic_category(), "cannot run " + words[0]};
    };
    /// Gives the child's end.
    const auto openPipe = [&](File& ours) {
        std::array<int, 2> ends{};
        check(pipe2(ends.data(), O_CLOEXEC) == 0);
        fcntl(ends[0], F_SETPIPE_SZ, kPipeBytes);
        ours.reset(fdopen(ends[0], "r"));
        File theirs{fdopen(ends[1], "w")};
        check(ours && theirs);
        return theirs;
    };
    check(log_ != nullptr);
    const File output = openPipe(output_);
    const File sideOutput = openPipe(sideOutput_);
    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(log_.get()), STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(output.get()), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(sideOutput.get()), 3);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    pid_t id = 0;
    const int error = posix_spawnp(&id, arguments[0], &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    errno = error;
    check(error == 0);
    id_ = id;
}

ChildProcess::Outcome ChildProcess::wait() {
    int status = 0;
    while (waitpid(pid_t(id_), &status, 0) < 0 && errno == EINTR) continue;
    return {.succeeded = status == 0, .wasKilled = WIFSIGNALED(status)};
}

void ChildProcess::kill() {
    ::kill(pid_t(id_), SIGKILL);
}

}  // namespace lt::platform
