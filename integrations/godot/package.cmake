# The add-on as a .zip file that Godot's asset library imports. Its folder is laid out as an export writes it.
set(godot_add_on ${CMAKE_BINARY_DIR}/godot/addons/lighttight)
set(godot_zip ${CMAKE_BINARY_DIR}/lighttight-godot.zip)
file(GLOB_RECURSE godot_files CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/addons/*)
set(copy_shaders)
foreach(shader IN LISTS add_on_shaders)
    cmake_path(GET shader STEM name)
    list(APPEND copy_shaders COMMAND ${CMAKE_COMMAND} -E copy ${shader} ${godot_add_on}/${name}.gdshaderinc)
    install(FILES ${shader} DESTINATION ${add_on_dir}/godot/addons/lighttight RENAME ${name}.gdshaderinc)
endforeach()
add_custom_command(
    OUTPUT ${godot_zip}
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${godot_add_on}
    COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_CURRENT_LIST_DIR}/addons/lighttight ${godot_add_on}
    ${copy_shaders}
    COMMAND ${CMAKE_COMMAND} -E chdir ${CMAKE_BINARY_DIR} ${CMAKE_COMMAND} -E tar cf ${godot_zip} --format=zip godot
    DEPENDS ${godot_files} ${add_on_shaders}
    COMMENT "Packing the Godot add-on"
    VERBATIM)
add_custom_target(godot_addon ALL DEPENDS ${godot_zip})
add_dependencies(program godot_addon)
install(FILES ${godot_zip} DESTINATION ${add_on_dir})
install(DIRECTORY ${CMAKE_CURRENT_LIST_DIR}/addons DESTINATION ${add_on_dir}/godot)
