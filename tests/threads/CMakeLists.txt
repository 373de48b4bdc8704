# The viewer's background jobs again, with ThreadSanitizer, for .ci/tsan. It sees the folders that are listed here.
set(LIGHTTIGHT_TSAN_FOLDERS "editor;pipeline" CACHE STRING "The folders that .ci/tsan instruments")
set(root ${PROJECT_SOURCE_DIR})
list(TRANSFORM LIGHTTIGHT_TSAN_FOLDERS REPLACE ".+" "${root}/\\0/*.cpp" OUTPUT_VARIABLE patterns)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns} ${root}/tests/editor/*.cpp)

add_executable(lighttight_threads EXCLUDE_FROM_ALL ${sources} ../support/support.cpp ../support/system.cpp)
unite_by_directory(lighttight_threads)
target_link_libraries(lighttight_threads PRIVATE lt_assets lt_engines lt_pipeline Catch2::Catch2WithMain)
target_compile_definitions(lighttight_threads PRIVATE LIGHTTIGHT_SOURCE="${root}" LIGHTTIGHT_JSONSCHEMA="${JSONSCHEMA}")
target_compile_options(lighttight_threads PRIVATE -fsanitize=thread -g1 -O0)
target_link_options(lighttight_threads PRIVATE -fsanitize=thread)
# clang-tidy would check each of these files twice.
set_target_properties(lighttight_threads PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
