# The readers again, with ASan and UBSan: all that a file goes through before it is traced or drawn.
set(root ${PROJECT_SOURCE_DIR})
file(GLOB sources CONFIGURE_DEPENDS ${root}/base/*.cpp ${root}/geometry/*.cpp ${root}/lsao/*.cpp ${root}/lsao/file/*.cpp ${root}/scene/*.cpp
     ${root}/scene/*/*.cpp ${root}/level/*.cpp ${root}/level/*/*.cpp ${root}/air/*.cpp ${root}/air/*/*.cpp
     ${root}/pipeline/infer_level.cpp ${root}/pipeline/resolve_level.cpp ${root}/pipeline/packed_zoning.cpp)
list(FILTER sources EXCLUDE REGEX "/(export|volume_edits|prober|lamplight|light|light_reference|reference|aims).cpp$")
set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)

add_library(lt_sanitized STATIC ${sources})
unite_by_directory(lt_sanitized)
target_precompile_headers(lt_sanitized PRIVATE <cmake/precompiled.h>)
target_link_libraries(lt_sanitized PUBLIC lt_options glad glm::glm embree ${base_libraries} ${lsao_libraries} ${scene_libraries})
target_compile_definitions(lt_sanitized PUBLIC _GLIBCXX_ASSERTIONS PRIVATE LIGHTTIGHT_DATA_FROM_BIN="")
target_compile_options(lt_sanitized PUBLIC ${sanitizers} -g1 $<IF:$<CXX_COMPILER_ID:Clang>,-O1,-O0>)
target_link_options(lt_sanitized PUBLIC ${sanitizers})
# clang-tidy would check each of these files twice.
set_target_properties(lt_sanitized PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_library(lt_fuzz STATIC mutate.cpp targets.cpp)
target_link_libraries(lt_fuzz PUBLIC lt_sanitized)
target_compile_definitions(lt_fuzz PRIVATE LIGHTTIGHT_SOURCE="${PROJECT_SOURCE_DIR}")

add_executable(lighttight_properties properties.cpp)
target_link_libraries(lighttight_properties PRIVATE lt_fuzz)
add_test(NAME "damaged files are read or refused under ASan and UBSan" COMMAND lighttight_properties 250)

if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    target_compile_options(lt_sanitized PUBLIC -fsanitize=fuzzer-no-link)
    foreach(name scene tags settings lsao meshopt)
        add_executable(fuzz_${name} EXCLUDE_FROM_ALL libfuzzer.cpp)
        target_link_libraries(fuzz_${name} PRIVATE lt_fuzz)
        target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    endforeach()
endif()
