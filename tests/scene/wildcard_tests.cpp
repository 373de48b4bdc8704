#include "scene/tags/wildcards.h"
#include "tests/support/catch.h"

namespace lt::test {
namespace {

// As POSIX describes fnmatch.
TEST_CASE("wildcards match as a shell's do, in any letter case") {
    CHECK(matchesWildcards("Door_frame.001", "door_*.0?1"));
    CHECK(matchesWildcards("abcbd", "a*b?"));
    CHECK(!matchesWildcards("abcbde", "a*b?"));
    CHECK(matchesWildcards("", "**"));
    CHECK(matchesWildcards("LOD2", "lod[1-3]"));
    CHECK(!matchesWildcards("LOD2", "lod[!1-3]"));
    CHECK(matchesWildcards("]-7", "[]a][a-][[:digit:]]"));
    CHECK(matchesWildcards("a[1*", "a[1\\*"));
    CHECK(!matchesWildcards("a[1x", "a[1\\*"));
    CHECK(matchesWildcards("光の部屋", "光*屋"));
}

}  // namespace
}  // namespace lt::test
