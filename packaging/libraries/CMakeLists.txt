# The libraries that a download holds, all static, from what `fetch` has unpacked into SOURCES. It is a build of its
# own, which is kept in a cache. It writes libraries.cmake, whose targets have the names of cmake/dependencies.cmake.
cmake_minimum_required(VERSION 3.25)
project(libraries LANGUAGES C CXX)

set(CMAKE_BUILD_TYPE Release)
set(CMAKE_POLICY_DEFAULT_CMP0077 NEW) # so that a variable here sets a library's option
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(BUILD_SHARED_LIBS OFF)
set(BUILD_TESTING OFF)
add_compile_options(-O2 -w -U_FORTIFY_SOURCE -ffunction-sections)

include(core.cmake)
include(small.cmake)
include(large.cmake)

add_custom_target(libraries ALL DEPENDS ${targets})
export(TARGETS ${targets} ${test_targets} FILE libraries.cmake)
