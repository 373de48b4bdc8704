# The libraries that are only headers, or a list of files. Their own rules would also build tools and tests.
set(written ${CMAKE_BINARY_DIR}/written)

library(cli11 AS CLI11::CLI11 INCLUDE cli11/include)
library(json AS nlohmann_json::nlohmann_json INCLUDE nlohmann-json3/include)
library(pugixml INCLUDE pugixml/src FILES pugixml/src/*.cpp)
library(meshoptimizer INCLUDE meshoptimizer/src FILES meshoptimizer/src/*.cpp)
library(zlib INCLUDE zlib FILES zlib/*.c WITHOUT "/zlib/(.*/|gz)[^/]*$")
library(webp INCLUDE libwebp/src libwebp FILES libwebp/src/*.c libwebp/sharpyuv/*.c WITHOUT "/(de)?mux/[^/]*$")

file(COPY /usr/include/kainjow DESTINATION ${written}) # one header, from libkainjow-mustache-dev
library(mustache INCLUDE ${written})

file(CONFIGURE OUTPUT ${written}/stb.c CONTENT "#include <stb_image.h>\n#include <stb_image_write.h>\n")
library(stb INCLUDE libstb FILES ${written}/stb.c)
target_compile_definitions(stb PRIVATE STB_IMAGE_IMPLEMENTATION STB_IMAGE_WRITE_IMPLEMENTATION)

library(imgui INCLUDE imgui imgui/misc/cpp
        FILES imgui/imgui.cpp imgui/imgui_draw.cpp imgui/imgui_tables.cpp imgui/imgui_widgets.cpp imgui/imgui_stdlib.cpp
              imgui/imgui_impl_glfw.cpp imgui/imgui_impl_opengl3.cpp)
target_link_libraries(imgui PRIVATE glfw ${CMAKE_DL_LIBS})
target_compile_definitions(imgui PRIVATE GLFW_INCLUDE_NONE)

set(features MESH_COMPRESSION NORMAL_ENCODING STANDARD_EDGEBREAKER PREDICTIVE_EDGEBREAKER BACKWARDS_COMPATIBILITY
             POINT_CLOUD_COMPRESSION ATTRIBUTE_INDICES_DEDUPLICATION ATTRIBUTE_VALUES_DEDUPLICATION)
list(TRANSFORM features REPLACE "(.+)" "#define DRACO_\\1_SUPPORTED\n")
list(JOIN features "" features)
file(CONFIGURE OUTPUT ${written}/draco/draco_features.h CONTENT "${features}")
set(draco_files attributes compression core mesh metadata point_cloud)
list(TRANSFORM draco_files REPLACE "(.+)" "draco/src/draco/\\1/*.cc")
library(draco INCLUDE draco/src ${written} FILES ${draco_files} WITHOUT "(test|encode)[^/]*$")
set(buffer ${SOURCES}/draco/src/draco/core/encoder_buffer.cc) # the entropy coder beside the decoder refers to it
target_sources(draco PRIVATE ${buffer})
set_source_files_properties(${buffer} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

library(draco_encoder FOR_TESTS INCLUDE draco/src ${written} FILES draco/src/draco/*encode*.cc
        WITHOUT "test[^/]*$|/(animation|io|javascript|tools)/[^/]*$|/emscripten/")
target_link_libraries(draco_encoder PUBLIC draco)
set_target_properties(draco draco_encoder PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
