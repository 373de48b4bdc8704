# What `cmake --install` lays out, and the .deb that `cpack` makes of it.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/lighttight)
set(header_dir ${CMAKE_INSTALL_INCLUDEDIR}/lighttight)

install(TARGETS lighttight)
install(TARGETS lighttight_library EXPORT lighttight INCLUDES DESTINATION ${header_dir})
install(FILES lsao/library/lighttight.h lsao/lsao.glsl ${CMAKE_BINARY_DIR}/lsao.hlsl DESTINATION ${header_dir})
install(DIRECTORY ${CMAKE_BINARY_DIR}/assets DESTINATION ${CMAKE_INSTALL_DATADIR}/lighttight)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY integrations/c/ DESTINATION ${CMAKE_INSTALL_DOCDIR}/example)
install(FILES README.md CONTRIBUTING.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)
include(integrations/blender/package.cmake)
include(integrations/godot/package.cmake)
set(add_on_dir ${CMAKE_INSTALL_DATADIR}/lighttight)
install(DIRECTORY integrations/three/lighttight DESTINATION ${add_on_dir}/three)
install(FILES integrations/lsao_textures.glsl integrations/look_steps.glsl DESTINATION ${add_on_dir}/three/lighttight)

install(EXPORT lighttight NAMESPACE lighttight:: FILE lighttight-targets.cmake DESTINATION ${package_dir})
configure_package_config_file(cmake/lighttight-config.cmake.in lighttight-config.cmake
                              INSTALL_DESTINATION ${package_dir} PATH_VARS header_dir)
write_basic_package_version_file(lighttight-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_BINARY_DIR}/lighttight-config.cmake ${CMAKE_BINARY_DIR}/lighttight-config-version.cmake
        DESTINATION ${package_dir})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Lighttight project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Bakes leak-free ambient light for glTF levels, shows it, and finds the leaks")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# No linker sees these: the font, and the drivers that are loaded at run time.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "fonts-dejavu-core, libgl1, libegl-mesa0, libglx-mesa0, libgl1-mesa-dri")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ffmpeg)
include(CPack)
