// The program that the tests of base/platform start. Its first word says what it is to do.
#include <unistd.h>

#include <chrono>
#include <thread>

#include "base/files.h"
#include "base/platform/process.h"

int main(int count, char** arguments) try {
    using namespace std::chrono_literals;
    const std::vector<std::string> words = lt::platform::startProgram(count, arguments);
    const std::string& task = words.at(0);
    if (task == "echo") {
        for (size_t i = 1; i < words.size(); ++i) std::fputs((words[i] + "\n").c_str(), stdout);
        std::fputs("to the log\n", stderr);
        return write(3, "aside\n", 6) == 6 ? 0 : 1;
    }
    if (task == "bytes") {
        for (int byte = 0; byte < 256; ++byte) std::fputc(byte, stdout);
        return 7;
    }
    const lt::FileLock lock{words.at(1)};
    if (task == "hold") {
        dup2(STDOUT_FILENO, STDERR_FILENO);
        std::fputs("held\n", stderr);  // as progress is written, with no flush
        std::this_thread::sleep_for(1h);
    }
    const std::string before = lt::readFile(words[1]);
    std::this_thread::sleep_for(30ms);  // for another to read the same, if the lock lets it
    lt::writeFileAtomically(words[1], before + "+");
    return 0;
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 2;
}
