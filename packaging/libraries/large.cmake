# The libraries that are built by their own rules, with all that the program does not use turned off.
function(add_library_rules name)
    add_subdirectory(${SOURCES}/${name} ${name} EXCLUDE_FROM_ALL)
endfunction()

# options(VALUE NAME...). Some of these libraries ask for old policies, under which only the cache sets an option.
function(options value)
    foreach(name IN LISTS ARGN)
        set(${name} ${value} CACHE STRING "" FORCE)
    endforeach()
endfunction()

options(OFF BUILD_SHARED_LIBS BUILD_TESTING TBB_TEST TBB_STRICT TBB_ENABLE_IPO TBBMALLOC_BUILD)
options(ON TBB_DISABLE_HWLOC_AUTOMATIC_SEARCH)
add_library_rules(onetbb)
set_target_properties(tbb PROPERTIES EXPORT_NAME TBB::tbb)

# Before CMake 3.26 this is empty for GCC, and Embree then takes MinGW for MSVC.
set(CMAKE_CXX_COMPILER_FRONTEND_VARIANT GNU)
set(shapes QUAD CURVE SUBDIVISION USER INSTANCE INSTANCE_ARRAY GRID POINT)
list(TRANSFORM shapes PREPEND EMBREE_GEOMETRY_)
options(OFF ${shapes} EMBREE_TUTORIALS EMBREE_RAY_PACKETS EMBREE_RAY_MASK)
# One instruction set, as MinGW's GCC does not align the stack for AVX, and each more takes as long again to build.
options(OFF EMBREE_ISA_SSE2 EMBREE_ISA_AVX EMBREE_ISA_AVX2 EMBREE_ISA_AVX512)
options(ON EMBREE_STATIC_LIB EMBREE_ISA_SSE42)
add_library_rules(embree)
# The main library holds the code for the lowest set already, and this would be a second copy of it.
foreach(property LINK_LIBRARIES INTERFACE_LINK_LIBRARIES)
    get_target_property(libraries embree ${property})
    list(FILTER libraries EXCLUDE REGEX embree_sse42)
    set_target_properties(embree PROPERTIES ${property} "${libraries}")
endforeach()
list(APPEND targets tbb embree sys math simd lexers tasking)

options(OFF GLFW_BUILD_DOCS GLFW_INSTALL GLFW_BUILD_WAYLAND)
add_library_rules(glfw3)

add_library_rules(imath)
add_library(ZLIB::ZLIB ALIAS zlib)
set(CMAKE_DISABLE_FIND_PACKAGE_Imath ON)
options(OFF OPENEXR_INSTALL OPENEXR_INSTALL_TOOLS OPENEXR_BUILD_TOOLS OPENEXR_INSTALL_EXAMPLES OPENEXR_INSTALL_PKG_CONFIG)
add_library_rules(openexr)
set_target_properties(OpenEXR PROPERTIES EXPORT_NAME openexr)
list(APPEND targets glfw Imath ImathConfig OpenEXR OpenEXRConfig Iex IexConfig IlmThread IlmThreadConfig)

if(NOT WIN32)
    set(jemalloc ${CMAKE_BINARY_DIR}/jemalloc/lib/libjemalloc_pic.a)
    file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/jemalloc)
    add_custom_command(
        OUTPUT ${jemalloc}
        COMMAND sh ${SOURCES}/jemalloc/configure --quiet --disable-cxx --disable-stats CC=${CMAKE_C_COMPILER} "CFLAGS=-O2 -g0"
        COMMAND make --quiet lib/libjemalloc_pic.a
        WORKING_DIRECTORY jemalloc
        VERBATIM)
    add_custom_target(make_jemalloc ALL DEPENDS ${jemalloc})
    add_library(jemalloc INTERFACE)
    target_link_libraries(jemalloc INTERFACE ${jemalloc} ${CMAKE_DL_LIBS} -pthread)
    target_link_options(jemalloc INTERFACE LINKER:--undefined=malloc) # or the archive might be passed over
    list(APPEND targets jemalloc)
endif()
