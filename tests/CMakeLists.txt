if(NOT WIN32)
    find_package(Catch2 REQUIRED)
    find_program(XVFB_RUN xvfb-run REQUIRED)
    find_program(JSONSCHEMA jsonschema REQUIRED)
    find_program(GLSLANG glslangValidator REQUIRED)
endif()

add_executable(lighttight_child platform/child/child.cpp)
target_link_libraries(lighttight_child PRIVATE lt_base)

file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
list(FILTER sources EXCLUDE REGEX "/tests/fuzz/[^/]*$")
add_executable(lighttight_tests ${sources})
target_link_libraries(lighttight_tests PRIVATE lt_assets lt_viewer lighttight_library Catch2::Catch2WithMain)
target_compile_definitions(lighttight_tests PRIVATE LIGHTTIGHT_SOURCE="${PROJECT_SOURCE_DIR}"
                           LIGHTTIGHT_JSONSCHEMA="${JSONSCHEMA}" LIGHTTIGHT_GLSLANG="${GLSLANG}"
                           LIGHTTIGHT_HLSL="${CMAKE_BINARY_DIR}/lsao.hlsl")
target_precompile_headers(lighttight_tests PRIVATE <cmake/precompiled.h> <tests/support/catch.h>)
unite_by_directory(lighttight_tests)
add_dependencies(lighttight_tests lighttight lighttight_child hlsl)
if(WIN32)
    # packaging/test-windows runs it.
    target_link_libraries(lighttight_tests PRIVATE draco_encoder)
    target_compile_options(lighttight_tests PRIVATE -O0)
    return()
endif()

add_dependencies(lighttight_tests demos)
include(Catch)
# A test that takes over about three seconds has the tag [slow]. The others have the label quick.
catch_discover_tests(lighttight_tests TEST_SPEC "~[slow]~[.]" PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED:" LABELS quick)
catch_discover_tests(lighttight_tests TEST_SPEC "[slow]" PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED:")

# Without -noreset, Xvfb restarts as its last client leaves, and drops a viewer that is just connecting.
set(in_window ${XVFB_RUN} -a -s "-screen 0 1280x720x24 -noreset" bash)
add_test(NAME "the window answers to keys and the mouse and triages a leaky house"
         COMMAND ${in_window} ${CMAKE_CURRENT_SOURCE_DIR}/window/triage_test.sh ${CMAKE_BINARY_DIR})
add_test(NAME "the window opens a stored bake and swings a door and edits volumes"
         COMMAND ${in_window} ${CMAKE_CURRENT_SOURCE_DIR}/window/edit_test.sh ${CMAKE_BINARY_DIR})
add_test(NAME "the window lights a level for the night and walks through it and reopens it"
         COMMAND ${in_window} ${CMAKE_CURRENT_SOURCE_DIR}/window/lamps_test.sh ${CMAKE_BINARY_DIR})
add_test(NAME "the window opens on a tour with captions and a wipe"
         COMMAND ${in_window} ${CMAKE_CURRENT_SOURCE_DIR}/window/tour_test.sh ${CMAKE_BINARY_DIR})
add_test(NAME "the window scrubs two captures"
         COMMAND ${in_window} ${CMAKE_CURRENT_SOURCE_DIR}/window/captures_test.sh ${CMAKE_BINARY_DIR})
add_test(NAME "the Blender add-on checks and fixes the modular house"
         COMMAND ${in_window} ${CMAKE_CURRENT_SOURCE_DIR}/blender/addon_test.sh ${CMAKE_BINARY_DIR})
add_test(NAME "the installed program runs and the example matches probe"
         COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/install_test.sh ${CMAKE_BINARY_DIR})

add_subdirectory(fuzz)
add_subdirectory(threads)

# No test may find what an earlier run has left in the cache. The tests that Catch2 lists see to that themselves.
get_property(scripted DIRECTORY PROPERTY TESTS)
set_property(TEST ${scripted} APPEND PROPERTY ENVIRONMENT LIGHTTIGHT_CACHE=off)
