# What other engines link. It exports its C functions and nothing else.
cmake_path(SET library_folder NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../lsao/library)
add_library(lighttight_library SHARED ${library_folder}/lighttight.cpp)
target_link_libraries(lighttight_library PRIVATE lt_lsao)
set_target_properties(lighttight_library PROPERTIES OUTPUT_NAME lighttight EXPORT_NAME lighttight SOVERSION 1)
if(WIN32)
    # With no list, MinGW exports every symbol.
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${library_folder}/lighttight.h)
    file(READ ${library_folder}/lighttight.h header)
    string(REGEX MATCHALL " lighttight[A-Za-z]+\\([^)]" functions "${header}")
    list(TRANSFORM functions REPLACE "\\(.$" "")
    list(JOIN functions "\n" functions)
    file(CONFIGURE OUTPUT lighttight.def CONTENT "LIBRARY lighttight.dll\nEXPORTS\n${functions}\n")
    target_sources(lighttight_library PRIVATE ${CMAKE_BINARY_DIR}/lighttight.def)
    set_target_properties(lighttight_library PROPERTIES PREFIX "")
else()
    # Hidden visibility leaves the standard library's templates exported.
    file(CONFIGURE OUTPUT lighttight.map CONTENT "{ global: lighttight*; local: *; };\n")
    target_link_options(lighttight_library PRIVATE LINKER:--as-needed LINKER:--no-undefined
                        LINKER:--version-script=${CMAKE_BINARY_DIR}/lighttight.map)
    set_target_properties(lt_geometry lt_lsao lighttight_library PROPERTIES POSITION_INDEPENDENT_CODE ON
                          CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endif()
