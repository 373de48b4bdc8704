# Reads a bake as another engine would. It is no part of Lighttight's build, and needs Lighttight installed.
cmake_minimum_required(VERSION 3.21)
project(read_bake C)

find_package(lighttight REQUIRED)
find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)

add_executable(read_bake read_bake.c on_gpu.c)
target_link_libraries(read_bake PRIVATE lighttight::lighttight OpenGL::OpenGL OpenGL::EGL)
target_compile_definitions(read_bake PRIVATE LSAO_GLSL="${lighttight_GLSL}")
target_compile_options(read_bake PRIVATE -Wall -Wextra -Werror)
