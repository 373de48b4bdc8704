# What `cmake --install` lays out, and what `cpack` makes of it: a download, or else a .deb.
include(CMakePackageConfigHelpers)
if(LIGHTTIGHT_LIBRARIES)
    include(packaging/download.cmake)
else()
    include(packaging/debian.cmake)
endif()
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/lighttight)
set(header_dir ${CMAKE_INSTALL_INCLUDEDIR}/lighttight)

install(TARGETS lighttight DESTINATION ${program_dir})
install(TARGETS lighttight_library EXPORT lighttight INCLUDES DESTINATION ${header_dir})
install(FILES lsao/library/lighttight.h ${CMAKE_BINARY_DIR}/shaders/lsao.glsl ${CMAKE_BINARY_DIR}/lsao.hlsl DESTINATION ${header_dir})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY integrations/c/ DESTINATION ${example_dir})
install(FILES README.md CHANGELOG.md CONTRIBUTING.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
include(integrations/blender/package.cmake)
include(integrations/godot/package.cmake)
install(DIRECTORY integrations/three/lighttight DESTINATION ${add_on_dir}/three)
install(FILES ${add_on_shaders} DESTINATION ${add_on_dir}/three/lighttight)

install(EXPORT lighttight NAMESPACE lighttight:: FILE lighttight-targets.cmake DESTINATION ${package_dir})
configure_package_config_file(cmake/lighttight-config.cmake.in lighttight-config.cmake
                              INSTALL_DESTINATION ${package_dir} PATH_VARS header_dir)
write_basic_package_version_file(lighttight-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_BINARY_DIR}/lighttight-config.cmake ${CMAKE_BINARY_DIR}/lighttight-config-version.cmake
        DESTINATION ${package_dir})

if(LIGHTTIGHT_GCC)
    # That compiler has each program look for libraries in the compiler's own folder.
    foreach(file lighttight ${CMAKE_INSTALL_LIBDIR}/$<TARGET_FILE_NAME:lighttight_library>)
        install(CODE "file(RPATH_REMOVE FILE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${file}\")")
    endforeach()
endif()

set(CPACK_STRIP_FILES ON)
include(CPack)
