#include <cstdio>

#include "assets/demos.h"

int main(int count, char** words) {
    if (count != 2) {
        std::fputs("usage: make_assets FOLDER\n", stderr);
        return 2;
    }
    try {
        const std::filesystem::path folder{words[1]};
        lt::demos::writeTownhouse(folder / "townhouse");
        lt::demos::writeShrine(folder / "shrine");
        lt::demos::writeLeakyHouse(folder / "leaky-house");
    } catch (const std::exception& error) {
        std::fprintf(stderr, "error: %s\n", error.what());
        return 3;
    }
}
