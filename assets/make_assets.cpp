#include <cstdio>

#include "assets/demos.h"
#include "base/files.h"

int main(int count, char** words) {
    if (count != 2) {
        std::fputs("usage: make_assets FOLDER\n", stderr);
        return 2;
    }
    try {
        const std::filesystem::path folder{words[1]};
        const std::filesystem::path fresh = folder / "fresh";
        lt::demos::writeTownhouse(fresh / "townhouse");
        lt::demos::writeShrine(fresh / "shrine");
        lt::demos::writeLeakyHouse(fresh / "leaky-house");
        // A file that is the same keeps its time, so the build does not bake it again.
        for (const auto& entry : std::filesystem::recursive_directory_iterator{fresh}) {
            if (!entry.is_regular_file()) continue;
            const std::filesystem::path target = folder / entry.path().lexically_relative(fresh);
            const std::string bytes = lt::readFile(entry.path());
            if (!exists(target) || lt::readFile(target) != bytes) lt::writeFileAtomically(target, bytes);
        }
        remove_all(fresh);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "error: %s\n", error.what());
        return 3;
    }
}
