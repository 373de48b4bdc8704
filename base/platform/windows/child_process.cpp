#include "base/platform/child_process.h"

#include <fcntl.h>
#include <io.h>

#include <array>

#include "base/platform/process.h"
#include "base/platform/windows/win32.h"

namespace lt::platform {
namespace {

/// As the C library splits a command line: backslashes are doubled only before a quote.
std::string commandWord(const std::string& word) {
    std::string text = "\"";
    size_t backslashes = 0;
    for (const char c : word) {
        if (c == '"') text.append(backslashes + 1, '\\');
        backslashes = c == '\\' ? backslashes + 1 : 0;
        text += c;
    }
    return text.append(backslashes, '\\') + '"';
}

/// Windows itself would also look in the working folder, which may have come with someone's level.
std::wstring findProgram(const std::string& name) {
    const std::wstring folders = programPath().parent_path().native() + L";" + variable(L"PATH");
    return readPath([&](wchar_t* text, DWORD size) {
        return SearchPathW(folders.c_str(), toUtf16(name).c_str(), L".exe", size, text, nullptr);
    });
}

/// The child's descriptors 0 to 3, in the form in which Microsoft's C libraries hand them to one another.
struct [[gnu::packed]] Descriptors {
    static constexpr char kOpen = 0x01, kPipe = 0x08, kDevice = 0x40;
    int count = 4;
    char kinds[4]{kOpen | kDevice, kOpen | kPipe, kOpen, kOpen | kPipe};
    HANDLE handles[4];
};

}  // namespace

ChildProcess::ChildProcess(std::vector<std::string> words) {
    const std::string failure = "cannot run " + words[0];
    const auto check = [&](bool isDone) {
        if (!isDone) throw std::system_error{lastError(), failure};
    };
    const std::wstring program = findProgram(words[0]);
    if (program.empty()) throw std::system_error{std::make_error_code(std::errc::no_such_file_or_directory), failure};

    /// Gives the child's end.
    const auto openPipe = [&](File& ours) {
        HANDLE reading = nullptr;
        HANDLE writing = nullptr;
        check(CreatePipe(&reading, &writing, nullptr, kPipeBytes));
        Handle theirs{writing};
        ours.reset(_fdopen(_open_osfhandle(intptr_t(reading), _O_RDONLY | _O_NOINHERIT), "rb"));
        check(ours != nullptr);
        return theirs;
    };
    check(log_ != nullptr);
    const Handle input = openHandle(L"NUL", GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE, OPEN_EXISTING, 0);
    const Handle output = openPipe(output_);
    const Handle sideOutput = openPipe(sideOutput_);
    std::array handles{input.get(), output.get(), HANDLE(_get_osfhandle(_fileno(log_.get()))), sideOutput.get()};
    for (HANDLE handle : handles) check(SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT));
    Descriptors descriptors{.handles = {handles[0], handles[1], handles[2], handles[3]}};

    // It inherits only these. With another child's pipe it would keep that one's output from ending.
    SIZE_T size = 0;
    InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
    std::vector<std::byte> attributes(size);
    STARTUPINFOEXW startup{.StartupInfo = {.cb = sizeof startup,
                                           .dwFlags = STARTF_USESTDHANDLES,
                                           .cbReserved2 = sizeof descriptors,
                                           .lpReserved2 = reinterpret_cast<BYTE*>(&descriptors),
                                           .hStdInput = handles[0],
                                           .hStdOutput = handles[1],
                                           .hStdError = handles[2]},
                           .lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(attributes.data())};
    check(InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &size));
    const std::unique_ptr<_PROC_THREAD_ATTRIBUTE_LIST, decltype(&DeleteProcThreadAttributeList)> list{
        startup.lpAttributeList, DeleteProcThreadAttributeList};
    check(UpdateProcThreadAttribute(list.get(), 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, handles.data(), sizeof handles,
                                    nullptr, nullptr));

    std::wstring line;
    for (const std::string& word : words) line += toUtf16(commandWord(word)) + L" ";
    PROCESS_INFORMATION child{};
    check(CreateProcessW(program.c_str(), line.data(), nullptr, nullptr, TRUE,
                         CREATE_NO_WINDOW | EXTENDED_STARTUPINFO_PRESENT, nullptr, nullptr, &startup.StartupInfo,
                         &child));
    CloseHandle(child.hThread);
    id_ = intptr_t(child.hProcess);
}

ChildProcess::Outcome ChildProcess::wait() {
    const Handle child{HANDLE(id_)};
    WaitForSingleObject(child.get(), INFINITE);
    DWORD status = 1;
    GetExitCodeProcess(child.get(), &status);
    // A crash or Ctrl+C ends it with one of the system's error codes. FFmpeg's own negative ones lie elsewhere.
    return {.succeeded = status == 0, .wasKilled = status >> 16 == 0xc000};
}

void ChildProcess::kill() {
    TerminateProcess(HANDLE(id_), 1);
}

}  // namespace lt::platform
