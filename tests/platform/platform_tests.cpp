// These also run on Windows with no more of the program than base/files: see windows/.
#include <array>
#include <list>
#include <thread>

#include "base/error.h"
#include "base/files.h"
#include "base/platform/child_process.h"
#include "base/platform/offscreen_context.h"
#include "base/platform/process.h"
#include "tests/platform/awkward_folder.h"
#include "tests/support/catch.h"

namespace lt::test {
namespace {

namespace fs = std::filesystem;
using platform::ChildProcess;

std::vector<std::string> childWords(std::vector<std::string> words) {
    words.insert(words.begin(), (platform::programPath().parent_path() / "lighttight_child").string());
    return words;
}

std::vector<std::string> linesOf(std::FILE* file) {
    std::vector<std::string> lines;
    for (std::string line; platform::readLine(file, line);) lines.push_back(line);
    return lines;
}

std::string everyByte() {
    std::string bytes;
    for (int byte = 0; byte < 256; ++byte) bytes += char(byte);
    return bytes;
}

TEST_CASE("a file with a name in any script is replaced byte for byte, and nothing is left beside it", "[platform]") {
    const AwkwardFolder folder;
    const fs::path file = folder.path / "新しい" / "家.lsao";
    writeFileAtomically(file, "the earlier one");
    const fs::file_time_type earlier = platform::changeTime(file);
    std::this_thread::sleep_for(std::chrono::milliseconds{50});  // more than a tick of the file system's clock
    writeFileAtomically(file, everyByte());
    CHECK(readFile(file) == everyByte());
    CHECK(platform::changeTime(file) > earlier);
    CHECK(std::distance(fs::directory_iterator{file.parent_path()}, {}) == 1);
    CHECK(fs::directory_iterator { file.parent_path() } -> path().filename().string() == "家.lsao");

    CHECK_THROWS_AS(readFile(folder.path / "absent"), InputError);
    CHECK_THROWS_AS(writeFileAtomically(file / "under a file", ""), InputError);
    CHECK(readFile(file) == everyByte());
}

TEST_CASE("a file is replaced although another has it open for a moment", "[platform]") {
    const AwkwardFolder folder;
    writeFileAtomically(folder.path / "a", "old");
    const std::jthread reader{[file = platform::openToRead(folder.path / "a")]() mutable {
        std::this_thread::sleep_for(std::chrono::milliseconds{100});
        file.reset();
    }};
    writeFileAtomically(folder.path / "a", "new");
    CHECK(readFile(folder.path / "a") == "new");
}

TEST_CASE("two ways to write a path name one file, whether it exists or not", "[platform]") {
    const AwkwardFolder folder;
    create_directories(folder.path / "sub");
    CHECK(isSameFile(folder.path / "sub/../a.glb", folder.path / "a.glb"));
    CHECK(!isSameFile(folder.path / "sub/a.glb", folder.path / "a.glb"));
    writeFileAtomically(folder.path / "a.glb", "a");
    writeFileAtomically(folder.path / "b.glb", "a");
    CHECK(isSameFile(folder.path / "sub/../a.glb", folder.path / "a.glb"));
    CHECK(!isSameFile(folder.path / "b.glb", folder.path / "a.glb"));
}

TEST_CASE("a temporary file is read from any place", "[platform]") {
    const platform::File file = platform::temporaryFile();
    REQUIRE(file != nullptr);
    REQUIRE(std::fwrite(everyByte().data(), 1, 256, file.get()) == 256);
    REQUIRE(std::fflush(file.get()) == 0);
    std::array<std::byte, 2> bytes{};
    CHECK(platform::readAt(file.get(), 200, bytes));
    CHECK(int(bytes[1]) == 201);
    CHECK(!platform::readAt(file.get(), 255, bytes));
}

TEST_CASE("the cache and the preferences have folders of their own", "[platform]") {
    if (!std::getenv("HOME") && !std::getenv("APPDATA")) return;
    CHECK(platform::cacheFolder().is_absolute());
    CHECK(platform::preferencesFolder().is_absolute());
    CHECK(platform::cacheFolder() != platform::preferencesFolder());
}

TEST_CASE("a child gets its words unchanged, and its three outputs come back apart", "[platform]") {
    const std::vector<std::string> words{"two words", "",          "\"quoted\"", "C:\\ends with\\", "\\\\\"",
                                         "*",         "%PATH% $x", "a & b",      "光 ő 🏠"};
    std::vector<std::string> command = childWords({"echo"});
    command.insert(command.end(), words.begin(), words.end());
    ChildProcess child{command};
    CHECK(linesOf(child.output()) == words);
    CHECK(linesOf(child.sideOutput()) == std::vector<std::string>{"aside"});
    const ChildProcess::Outcome outcome = child.finish();
    CHECK(outcome.succeeded);
    CHECK(outcome.log == std::vector<std::string>{"to the log"});
}

TEST_CASE("a child's bytes and its failure come back, and a missing program is told apart", "[platform]") {
    ChildProcess child{childWords({"bytes"})};
    std::string bytes(300, 0);
    bytes.resize(std::fread(bytes.data(), 1, bytes.size(), child.output()));
    CHECK(bytes == everyByte());
    const ChildProcess::Outcome outcome = child.finish();
    CHECK(!outcome.succeeded);
    CHECK(!outcome.wasKilled);
    try {
        const ChildProcess missing{{"lighttight-has-no-such-program"}};
        FAIL("it has started");
    } catch (const std::system_error& error) {
        CHECK(error.code() == std::errc::no_such_file_or_directory);
    }
}

TEST_CASE("processes that change one file take turns, also after one that held its lock is killed", "[platform]") {
    const AwkwardFolder folder;
    const std::string file = (folder.path / "count").string();
    writeFileAtomically(file, "");
    std::list<ChildProcess> children;
    {
        const ChildProcess holder{childWords({"hold", file})};
        std::string line;
        REQUIRE(platform::readLine(holder.output(), line));
        for (int i = 0; i < 6; ++i) children.emplace_back(childWords({"add", file}));
        std::this_thread::sleep_for(std::chrono::milliseconds{300});
        CHECK(readFile(file).empty());
    }
    for (ChildProcess& child : children) CHECK(child.finish().succeeded);
    CHECK(readFile(file) == "++++++");
    CHECK(std::distance(fs::directory_iterator{folder.path}, {}) == 1);
}

TEST_CASE("a thread's own objects are whole when they are destroyed, and the latest goes first", "[platform]") {
    struct Witness {
        ~Witness() { *record += name; }
        char name;
        std::string* record;
    };
    std::string record;
    std::thread{[&] {
        thread_local const Witness first{'a', &record};
        thread_local const Witness second{'b', &record};
    }}.join();
    CHECK(record == "ba");
}

TEST_CASE("each thread can have an offscreen context of OpenGL 4.5", "[platform]") {
    const auto ask = [](int& version) {
        constexpr unsigned kMajorVersion = 0x821b;
        constexpr unsigned kMinorVersion = 0x821c;
        const auto context = platform::OffscreenContext::open();
        if (!context) return;
        const auto getInteger = reinterpret_cast<void (*)(unsigned, int*)>(platform::findGlFunction("glGetIntegerv"));
        int minor = 0;
        getInteger(kMajorVersion, &version);
        getInteger(kMinorVersion, &minor);
        if (platform::findGlFunction("glDispatchCompute")) version = 10 * version + minor;
    };
    std::array<int, 2> versions{};
    {
        const std::jthread first{ask, std::ref(versions[0])};
        const std::jthread second{ask, std::ref(versions[1])};
    }
    CHECK(versions[0] >= 45);
    CHECK(versions[1] >= 45);
}

}  // namespace
}  // namespace lt::test
