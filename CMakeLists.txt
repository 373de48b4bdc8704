cmake_minimum_required(VERSION 3.21)
project(lighttight VERSION 0.2.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
find_program(CCACHE ccache)
if(CCACHE)
    # By its manual, ccache needs this setting to keep what is compiled with a precompiled header.
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE})
endif()
option(LIGHTTIGHT_WERROR "Treat warnings as errors" OFF)
option(LIGHTTIGHT_UNITY "Compile each directory as one unit: half the time for a first build, and more for a small change" ON)
option(LIGHTTIGHT_TESTS "Build the tests" ON)

include(GNUInstallDirs)
include(cmake/dependencies.cmake)

add_library(lt_options INTERFACE)
# OpenEXR brings this flag to some targets, and a precompiled header serves only those whose flags it has.
target_compile_options(lt_options INTERFACE -pthread)
target_link_options(lt_options INTERFACE -pthread) # before glibc 2.34, threads are a library of their own
target_include_directories(lt_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(lt_options INTERFACE -Wall -Wextra -Wshadow -Wno-missing-field-initializers -fno-math-errno
                       $<$<BOOL:${LIGHTTIGHT_WERROR}>:-Werror>)

# Sampling a cell rounds down and counts bits, which older instructions cannot. They are part of x86-64-v2.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    target_compile_options(lt_options INTERFACE -msse4.1 -mpopcnt)
endif()

# The files of a directory share most of their templates, which one unit instantiates once. Their private names must differ.
function(unite_by_directory target)
    get_target_property(sources ${target} SOURCES)
    foreach(source IN LISTS sources)
        cmake_path(GET source PARENT_PATH directory)
        cmake_path(GET directory FILENAME group)
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endforeach()
    set_target_properties(${target} PROPERTIES UNITY_BUILD ${LIGHTTIGHT_UNITY} UNITY_BUILD_MODE GROUP)
endfunction()

add_library(lt_precompiled OBJECT cmake/precompiled.cpp)
target_link_libraries(lt_precompiled PRIVATE lt_options glad glm::glm fmt::fmt nlohmann_json::nlohmann_json)
target_precompile_headers(lt_precompiled PRIVATE <cmake/precompiled.h>)

# A folder is one library, named lt_FOLDER. The other arguments are what it uses. .ci/layers checks its includes.
function(add_folder folder)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    list(FILTER sources EXCLUDE REGEX "/(lsao/library/lighttight|assets/make_assets|base/platform/.*)\\.cpp$")
    add_library(lt_${folder} STATIC ${sources})
    target_link_libraries(lt_${folder} PUBLIC lt_options ${ARGN})
    unite_by_directory(lt_${folder})
endfunction()

include(cmake/platform.cmake)
set(base_libraries lt_platform fmt::fmt nlohmann_json::nlohmann_json TBB::tbb stb webp openexr)
set(lsao_libraries zstd xxhash)
set(scene_libraries draco meshoptimizer)
add_folder(base glad glm::glm ${base_libraries})
add_folder(geometry glm::glm)
add_folder(lsao lt_geometry ${lsao_libraries})
add_folder(scene lt_base lt_lsao ${scene_libraries})
add_folder(level lt_scene embree)
add_folder(air lt_level)
add_folder(bake lt_level)
add_folder(render lt_bake)
add_folder(validation lt_render lt_air pugixml mustache)
add_folder(engines lt_render)
add_folder(pipeline lt_air lt_bake)
add_folder(editor lt_validation lt_engines lt_pipeline)
add_folder(viewer lt_editor glfw imgui ${CMAKE_DL_LIBS})
add_folder(assets lt_validation)
foreach(folder base scene level air bake render validation engines pipeline editor viewer assets)
    target_precompile_headers(lt_${folder} REUSE_FROM lt_precompiled)
endforeach()
include(cmake/report_script.cmake)
target_compile_definitions(lt_viewer PRIVATE LIGHTTIGHT_FONT="${LIGHTTIGHT_FONT}")

file(RELATIVE_PATH data_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/lighttight/assets)
target_compile_definitions(lt_base PRIVATE LIGHTTIGHT_DATA_FROM_BIN="${data_from_bin}")

include(cmake/c_library.cmake)

# The demos are made by code: assets/NAME builds assets/NAME/NAME.glb, beside the program.
add_executable(make_assets assets/make_assets.cpp)
target_link_libraries(make_assets PRIVATE lt_assets)
set(demos shrine/shrine townhouse/townhouse leaky-house/leaky-house)
list(TRANSFORM demos PREPEND ${CMAKE_BINARY_DIR}/assets/)
list(TRANSFORM demos APPEND .glb OUTPUT_VARIABLE demo_scenes)
list(TRANSFORM demos APPEND .lsao OUTPUT_VARIABLE demo_bakes)
add_custom_command(
    OUTPUT ${demo_scenes}
    COMMAND make_assets ${CMAKE_BINARY_DIR}/assets
    DEPENDS make_assets
    COMMENT "Making the demo scenes")
# The viewer finds a bake beside its scene, so the demos open already lit. They are baked again when the code that a bake
# follows from changes, and not whenever the program is linked. lt_base is left out, as it holds the add-ons' files too.
set(baking_code lt_geometry lt_lsao lt_scene lt_level lt_air lt_bake lt_pipeline)
foreach(demo IN LISTS demos)
    add_custom_command(
        OUTPUT ${demo}.lsao
        COMMAND lighttight bake ${demo}.glb -o ${demo}.lsao --quiet --set bake.generator=trace --set cache.enabled=false
        DEPENDS ${demo}.glb ${baking_code})
endforeach()
add_custom_target(demos ALL DEPENDS ${demo_bakes})

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(lighttight ${cli_sources})
# A large level fills and frees gigabytes on all threads, which glibc's allocator would be slow to give back.
target_link_libraries(lighttight PRIVATE $<$<NOT:$<BOOL:${WIN32}>>:jemalloc> lt_viewer lt_assets CLI11::CLI11)
unite_by_directory(lighttight)
set_target_properties(lighttight PROPERTIES ARCHIVE_OUTPUT_NAME program) # on Windows it would take the library's
target_precompile_headers(lighttight REUSE_FROM lt_precompiled)
set_source_files_properties(cli/main.cpp PROPERTIES COMPILE_DEFINITIONS LIGHTTIGHT_VERSION="${PROJECT_VERSION}")

include(cmake/whole_shaders.cmake)
file(GLOB_RECURSE embedded CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     base/*.glsl lsao/*.glsl level/*.glsl bake/*.glsl bake/*.comp
     render/*.glsl render/*.comp render/*.vert render/*.frag validation/*.mustache validation/*.css)
file(GLOB add_ons CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} integrations/*/starter/*.*
     integrations/godot/addons/lighttight/*.* integrations/godot/addons/lighttight/*/*.* integrations/three/lighttight/*)
list(APPEND embedded ${add_ons} ${add_on_shaders})
string(REPLACE ";" "," embedded_list "${embedded}")
add_custom_command(
    OUTPUT ${CMAKE_BINARY_DIR}/embedded.cpp
    COMMAND ${CMAKE_COMMAND} -DFILES=${embedded_list} -DOUTPUT=${CMAKE_BINARY_DIR}/embedded.cpp
            -P cmake/embed_files.cmake
    DEPENDS ${embedded} cmake/embed_files.cmake
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    COMMENT "Embedding the shaders and templates"
    VERBATIM)
target_sources(lt_base PRIVATE ${CMAKE_BINARY_DIR}/embedded.cpp)

add_custom_command(
    OUTPUT ${CMAKE_BINARY_DIR}/lsao.hlsl
    COMMAND ${CMAKE_COMMAND} -DINPUT=${CMAKE_BINARY_DIR}/shaders/lsao.glsl -DOUTPUT=${CMAKE_BINARY_DIR}/lsao.hlsl
            -P ${PROJECT_SOURCE_DIR}/cmake/make_hlsl.cmake
    DEPENDS ${CMAKE_BINARY_DIR}/shaders/lsao.glsl lsao/hlsl_prelude.hlsl cmake/make_hlsl.cmake
    COMMENT "Making the shader include in HLSL"
    VERBATIM)
add_custom_target(hlsl DEPENDS ${CMAKE_BINARY_DIR}/lsao.hlsl)
add_dependencies(lighttight_library hlsl)

add_custom_target(program DEPENDS lighttight lighttight_library demos)
include(cmake/install.cmake)

if(LIGHTTIGHT_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
