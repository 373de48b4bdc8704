# The add-on as the one .zip file that every version of Blender installs.
file(GLOB_RECURSE addon_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_LIST_DIR}
     ${CMAKE_CURRENT_LIST_DIR}/lighttight/*.py ${CMAKE_CURRENT_LIST_DIR}/lighttight/*.toml)
list(TRANSFORM addon_files PREPEND ${CMAKE_CURRENT_LIST_DIR}/ OUTPUT_VARIABLE addon_paths)
set(addon_zip ${CMAKE_BINARY_DIR}/lighttight-blender.zip)
add_custom_command(
    OUTPUT ${addon_zip}
    COMMAND ${CMAKE_COMMAND} -E tar cf ${addon_zip} --format=zip ${addon_files}
    DEPENDS ${addon_paths}
    WORKING_DIRECTORY ${CMAKE_CURRENT_LIST_DIR}
    COMMENT "Packing the Blender add-on"
    VERBATIM)
add_custom_target(blender_addon ALL DEPENDS ${addon_zip})
add_dependencies(program blender_addon)
install(FILES ${addon_zip} DESTINATION ${add_on_dir})
