# A download is built with libraries of its own, which packaging/libraries has made. Any other build takes the system's.
find_package(Threads REQUIRED)
if(LIGHTTIGHT_LIBRARIES)
    include(${LIGHTTIGHT_LIBRARIES}/libraries.cmake)
    set(LIGHTTIGHT_FONT DejaVuSans.ttf)
else()
    include(cmake/system_libraries.cmake)
endif()
find_program(GLAD_PROGRAM glad REQUIRED)

# --reproducible takes the OpenGL registry that comes with glad, in place of a download.
set(glad_dir ${CMAKE_BINARY_DIR}/glad)
add_custom_command(
    OUTPUT ${glad_dir}/src/gl.c ${glad_dir}/include/glad/gl.h
    COMMAND ${GLAD_PROGRAM} --quiet --reproducible --api gl:core=4.5
            --extensions GL_EXT_texture_filter_anisotropic,GL_ARB_parallel_shader_compile --out-path ${glad_dir} c
    COMMENT "Generating the OpenGL loader")
add_library(glad STATIC ${glad_dir}/src/gl.c)
target_include_directories(glad SYSTEM PUBLIC ${glad_dir}/include)
