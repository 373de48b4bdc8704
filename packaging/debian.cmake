# The layout of an installation, and the .deb of it.
set(program_dir ${CMAKE_INSTALL_BINDIR})
set(add_on_dir ${CMAKE_INSTALL_DATADIR}/lighttight)
set(example_dir ${CMAKE_INSTALL_DOCDIR}/example)
install(DIRECTORY ${CMAKE_BINARY_DIR}/assets DESTINATION ${CMAKE_INSTALL_DATADIR}/lighttight)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Lighttight project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Bakes leak-free ambient light for glTF levels, shows it, and finds the leaks")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# No linker sees these: the font, and the drivers that are loaded at run time.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "fonts-dejavu-core, libgl1, libegl1, libegl-mesa0, libglx-mesa0, libgl1-mesa-dri")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ffmpeg)
