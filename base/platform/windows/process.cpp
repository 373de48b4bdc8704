#include "base/platform/process.h"

#include <fcntl.h>
#include <io.h>

#include <array>
#include <cstdio>
#include <optional>

#include "base/platform/windows/win32.h"

#include <psapi.h>
#include <shellapi.h>

// A laptop with two GPUs gives the faster one to a program that exports these.
extern "C" {
__declspec(dllexport) DWORD NvOptimusEnablement = 1;
__declspec(dllexport) int AmdPowerXpressRequestHighPerformance = 1;
}

namespace lt::platform {
namespace {

/// Has the console show UTF-8 and heed escape codes. The shell that shares it gets it back as it was.
class ConsoleSettings {
public:
    ConsoleSettings() {
        SetConsoleOutputCP(CP_UTF8);
        if (GetConsoleMode(stream_, &mode_)) SetConsoleMode(stream_, mode_ | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    }
    ~ConsoleSettings() {
        std::fflush(nullptr);
        SetConsoleOutputCP(codePage_);
        if (mode_ != 0) SetConsoleMode(stream_, mode_);
    }

private:
    HANDLE stream_ = GetStdHandle(STD_ERROR_HANDLE);
    UINT codePage_ = GetConsoleOutputCP();
    DWORD mode_ = 0;
};

/// Empty if standard error is no console.
std::optional<DWORD> consoleMode() {
    DWORD mode = 0;
    return GetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), &mode) ? std::optional{mode} : std::nullopt;
}

}  // namespace

std::filesystem::path programPath() {
    return readPath([](wchar_t* text, DWORD size) { return GetModuleFileNameW(nullptr, text, size); });
}

size_t peakMemoryBytes() {
    PROCESS_MEMORY_COUNTERS counters{};
    K32GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters);
    return counters.PeakWorkingSetSize;
}

// main() gets its words in the system's code page, which may lack their letters.
std::vector<std::string> startProgram(int /*count*/, char** /*words*/) {
    static const ConsoleSettings kConsole;
    for (std::FILE* stream : {stdout, stderr}) _setmode(_fileno(stream), _O_BINARY);
    std::setvbuf(stderr, nullptr, _IONBF, 0);  // into a pipe it would hold the progress back
    int count = 0;
    wchar_t** wide = CommandLineToArgvW(GetCommandLineW(), &count);
    std::vector<std::string> words;
    for (int i = 1; i < count; ++i) words.push_back(toUtf8(wide[i]));
    LocalFree(wide);
    return words;
}

bool hasTerminal() {
    return (consoleMode().value_or(0) & ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

// A shell would share the console, and an add-on would read a pipe.
bool wasStartedFromDesktop() {
    std::array<DWORD, 2> sharers{};
    return consoleMode() && GetConsoleProcessList(sharers.data(), sharers.size()) == 1;
}

void leaveConsole() {
    // The console's handles would be given out again, and what is printed would go to some file.
    for (std::FILE* stream : {stdout, stderr}) std::freopen("NUL", "wb", stream);
    FreeConsole();
}

void showErrorBox(const std::string& message) {
    MessageBoxW(nullptr, toUtf16(message).c_str(), L"Lighttight", MB_OK | MB_ICONERROR);
}

}  // namespace lt::platform
