# The readers again, with ASan and UBSan: all that a file goes through before it is traced or drawn.
file(GLOB sources CONFIGURE_DEPENDS ../lsao/*.cpp ../scene/*.cpp)
list(FILTER sources EXCLUDE REGEX "/scene/(document|export|volume_edits).cpp$")
foreach(name base/files base/image base/json base/parallel base/settings base/text
        bake/albedo bake/areas bake/groups bake/level bake/portals bake/sides bake/surfaces)
    list(APPEND sources ../${name}.cpp)
endforeach()
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)

add_library(lt_sanitized STATIC ${sources})
target_link_libraries(lt_sanitized PUBLIC lt_options ${base_libraries} ${lsao_libraries} ${scene_libraries})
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
    foreach(name scene tags settings lsao)
        add_executable(fuzz_${name} EXCLUDE_FROM_ALL libfuzzer.cpp)
        target_link_libraries(fuzz_${name} PRIVATE lt_fuzz)
        target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    endforeach()
endif()
